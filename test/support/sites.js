// Sites behind the sandbox's Traefik, and what clients get from them.
import { expect } from 'vitest';
import { applyAll } from './sandbox/index.js';
import { gateway, httpRoute, traefikObject } from './allowlist.js';
import { eventually } from './eventually.js';
import { ingress, providers } from './objects.js';

export const [OFFICE, HOME, STRANGER] = ['127.0.0.2', '127.0.0.3', '127.0.0.4'];

/** A Namespace with the backend `web`, a Gateway, and the provider `office`. */
export async function createSite(cluster, metadata) {
  const namespace = await cluster.namespace(metadata);
  const weighted = { services: [{ name: 'web', port: 'http' }] };
  await applyAll(cluster.api, [
    cluster.traefik.backend('web', namespace),
    traefikObject('TraefikService', { name: 'web', namespace }, { weighted }),
    ...gateway({ namespace, port: cluster.traefik.port }),
    providers({ office: OFFICE }, namespace),
  ]);
  return { namespace, host: `web.${namespace}.test` };
}

/** By Traefik's provider: a route to a site's backend for one path. */
export const ROUTES = {
  nginx: (options) => ingressAt({ className: 'nginx', ...options }),
  Ingress: (options) => ingressAt({ className: 'traefik', ...options }),
  Gateway({ host, path = '/', filters, ...metadata }) {
    const backendRefs = [{ group: 'traefik.io', kind: 'TraefikService', name: 'web' }];
    const rules = [{ matches: [{ path: { type: 'PathPrefix', value: path } }], filters, backendRefs }];
    return httpRoute({ ...metadata, spec: { hostnames: [host], rules } });
  },
};

function ingressAt({ path = '/', ...options }) {
  const object = ingress(options);
  object.spec.rules[0].http.paths[0].path = path;
  return object;
}

export async function statusOf(cluster, { host, path, forwarded }, from) {
  return (await cluster.traefik.probe({ host, path, from, forwarded })).status;
}

/** Waits until each client gets its status. */
export function answers(cluster, place, expected) {
  return eventually(async () => {
    const pairs = Object.keys(expected).map(async (from) => [from, await statusOf(cluster, place, from)]);
    expect(Object.fromEntries(await Promise.all(pairs))).toEqual(expected);
  });
}

/** Every status that a stranger gets who keeps asking while `action` runs. */
export async function strangerSees(cluster, place, action) {
  const seen = new Set();
  let isDone = false;
  const keepAsking = async () => {
    while (!isDone) seen.add(await statusOf(cluster, place, place.from ?? STRANGER));
  };
  await Promise.all([keepAsking(), action().finally(() => (isDone = true))]);
  return [...seen];
}
