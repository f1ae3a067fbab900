// The end of the scenario: writes that are rejected after admission has stored their policy objects.
import assert from 'node:assert/strict';
import { ALLOW, asking } from '../support/allowlist.js';
import { envoy, istio, routeOn } from './scenario-ways-in.js';
import { within } from './within.js';

export const PENDING_WRITE = 'kube-usher.io/pending-write';
/** The stored routes admit both. The rejected edit would have kept only the first. */
export const [KEPT, DROPPED] = ['192.0.2.10/32', '192.0.2.20/32'];

/** Validation comes after admission, and rejects this label. */
const INVALID = { typo: 'not a label value' };

export function pendingWriteOn({ metadata }) {
  const note = metadata.annotations?.[PENDING_WRITE];
  return note && JSON.parse(note);
}

/** One route for each kind of policy object. */
const routes = (name, allow) =>
  within('pending', {}, [
    asking(allow, { name: `${name}-traefik`, className: 'traefik' }),
    routeOn(envoy, `${name}-envoy`, { allow }),
    routeOn(istio, `${name}-istio`, { allow }),
  ]);

/** What this leaves lasts for 40 s, so the objects must be read at once. */
export async function leavePendingWrites(api, idle) {
  const [namespace, ...edited] = routes('edited', `${KEPT}, ${DROPPED}`);
  const [, ...neverStored] = routes('never', KEPT);
  for (const manifest of [namespace, ...edited]) await api.create(manifest);
  await idle();

  const edit = { metadata: { labels: INVALID, annotations: { [ALLOW]: `${KEPT}, 192.0.2.30` } } };
  for (const route of edited) await assert.rejects(api.patch(route, edit), /metadata\.labels/);
  for (const route of neverStored) {
    await assert.rejects(
      api.create({ ...route, metadata: { ...route.metadata, labels: INVALID } }),
      /metadata\.labels/,
    );
  }
  await idle();
}
