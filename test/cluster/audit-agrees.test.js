// `usher audit --ip` beside real traffic, for random objects, lists and clients.
import fc from 'fast-check';
import { describe, expect, inject, test } from 'vitest';
import { applyAll } from '../support/sandbox/index.js';
import {
  ALLOW,
  ingressClasses,
  loadBalancer,
  middlewareFilter,
  NGINX,
  PRIVATE,
  TRAEFIK,
  traefikObject,
} from '../support/allowlist.js';
import { eventually, providers, useCluster, usher } from '../support/index.js';
import { useNode } from '../support/node/index.js';
import { createSite, ROUTES, statusOf } from '../support/sites.js';

const SEED = Number(process.env.USHER_TEST_SEED ?? 1);

// Traefik's clients are on loopback, and kube-proxy's in a network of the test's own.
const NETWORKS = [
  { prefix: '127.0.1.', bits: 32 },
  { prefix: '198.51.100.', bits: 32 },
  { prefix: '2001:db8:1::', bits: 128 },
];
const CLIENTS = NETWORKS.flatMap(({ prefix }) => [1, 2, 5, 7].map((host) => prefix + host));

const range = fc
  .tuple(fc.constantFrom(...NETWORKS), fc.integer({ min: 0, max: 7 }), fc.integer({ min: 0, max: 2 }))
  .map(([{ prefix, bits }, host, hostBits]) => `${prefix}${(host >> hostBits) << hostBits}/${bits - hostBits}`);
const ranges = fc.uniqueArray(range, { minLength: 1, maxLength: 6, size: 'max' });
const word = fc.oneof(
  { arbitrary: range, weight: 3 },
  fc.constantFrom('a', 'b', 'missing', '0.0.0.0/0', '0.0.0.0/0, ::/0'),
);
const request = fc.array(word, { maxLength: 4 }).map((words) => words.join(', '));
const often = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const subject = fc.record({
  way: fc.constantFrom('nginx', 'Ingress', 'Gateway', 'LoadBalancer', 'LoadBalancer'),
  isPrivate: fc.boolean(),
  request: often(request),
  handWritten: fc.oneof(fc.constant(undefined), ranges),
  inChain: fc.boolean(),
  families: fc.constantFrom({}, { ipFamilies: ['IPv6'] }, { ipFamilyPolicy: 'RequireDualStack' }),
});
const sources = fc.record({ a: ranges, b: ranges, _revoked: fc.uniqueArray(range, { maxLength: 2 }) });

describe.skipIf(!inject('binaries').traefik)('through Traefik and kube-proxy', () => {
  const cluster = useCluster({ crds: ['traefik', 'gateway-api'], traefik: ['nginx', 'ingress', 'crd', 'gateway'] });
  const node = useNode(cluster);

  /** Creates the object, and returns it with the function that tells whether a client gets in. */
  async function create({ way, request, handWritten, inChain, families }, namespace, name) {
    const annotations = request === undefined ? {} : { [ALLOW]: request };
    if (way === 'LoadBalancer') {
      const spec = { ...families, loadBalancerSourceRanges: handWritten };
      const { object } = await cluster.api.create(loadBalancer({ namespace, name, annotations, spec }));
      await node.setEndpoints(object, [await node.backend(name)]);
      const to = await node.assignAddresses(object);
      const clients = CLIENTS.filter((from) => !from.startsWith('127.') && to[from.includes(':') ? 'IPv6' : 'IPv4']);
      return { name, clients, admits: async (from) => (await node.probe({ from, to })) === name };
    }

    const options = { namespace, name, host: `${name}.test`, annotations };
    if (handWritten && way === 'nginx') annotations[NGINX] = handWritten.join();
    else if (handWritten) {
      await applyAll(cluster.api, [
        traefikObject('Middleware', { name: `${name}-list`, namespace }, { ipAllowList: { sourceRange: handWritten } }),
        traefikObject(
          'Middleware',
          { name: `${name}-chain`, namespace },
          { chain: { middlewares: [{ name: `${name}-list` }] } },
        ),
      ]);
      const own = `${name}-${inChain ? 'chain' : 'list'}`;
      if (way === 'Ingress') annotations[TRAEFIK] = `${namespace}-${own}@kubernetescrd`;
      else options.filters = [middlewareFilter(own)];
    }
    await cluster.api.create(ROUTES[way](options));
    const admits = async (from) => ({ 200: true, 403: false })[await statusOf(cluster, options, from)];
    return { name, clients: CLIENTS.filter((from) => from.startsWith('127.')), admits };
  }

  async function audit(client) {
    const { stdout } = await usher(['audit', '--kubeconfig', cluster.sandbox.kubeconfig, '--ip', client, '-o', 'json']);
    return Object.fromEntries(JSON.parse(stdout).objects.map(({ name, admits }) => [name, admits]));
  }

  test('audit --ip and real traffic agree, also after the providers change', async () => {
    const [first, second] = fc.sample(sources, { seed: SEED, numRuns: 2 });
    const provide = (lists) =>
      cluster.api.apply(providers(Object.fromEntries(Object.entries(lists).map(([key, list]) => [key, list.join()]))));
    await applyAll(cluster.api, ingressClasses());
    await provide(first);
    const open = await createSite(cluster);
    const closed = await createSite(cluster, { labels: PRIVATE, annotations: { [ALLOW]: 'b' } });
    const objects = [];
    for (const [i, each] of fc.sample(subject, { seed: SEED, numRuns: 40 }).entries())
      objects.push(await create(each, (each.isPrivate ? closed : open).namespace, `object-${i}`));

    for (const lists of [first, second]) {
      await provide(lists);
      await cluster.idle();
      await node.synced();
      const verdicts = [];
      for (const client of CLIENTS) {
        const said = await audit(client);
        const reachable = objects.filter(({ clients }) => clients.includes(client));
        await eventually(async () => {
          const seen = await Promise.all(
            reachable.map(async ({ name, admits }) => [name, client, await admits(client)]),
          );
          expect(seen).toEqual(reachable.map(({ name }) => [name, client, said[name]]));
        });
        verdicts.push(...reachable.map(({ name }) => said[name]));
      }
      for (const verdict of [true, false])
        expect(verdicts.filter((each) => each === verdict).length).toBeGreaterThan(20);
    }
  });
});
