import { BlockList } from 'node:net';
import fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { expect, test } from 'vitest';
import { respond } from '../../../../../src/admission/review.ts';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import { ALLOW, CLASSES, DMZ, DMZ_BOOK, LEGACY, MANAGED_KEYS, NOBODY, PRIVATE } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed } from '../../../../support/memory-cluster.js';
import { ingress, providers } from '../../../../support/objects.js';

const namespace = 'shop';
const ADDRESSES = Array.from({ length: 32 }, (_, n) => `10.0.0.${n}`);

const entry = fc.tuple(fc.constantFrom(...ADDRESSES), fc.integer({ min: 28, max: 32 })).map((parts) => parts.join('/'));
const data = fc.dictionary(
  fc.constantFrom('a', 'b', '_revoked'),
  fc.array(entry, { maxLength: 3 }).map((entries) => entries.join()),
);
const request = fc.array(fc.oneof(fc.constantFrom('a', 'b', 'c'), entry), { maxLength: 3 }).map((each) => each.join());
const how = fc.constantFrom('patch', 'replace', 'unseen');
const step = fc.oneof(
  fc.record({ set: fc.record({ cluster: data }) }),
  fc.record({ set: fc.record({ local: data }) }),
  fc.record({ set: fc.record({ inherited: fc.option(request, { nil: undefined }) }) }),
  fc.record({ how, set: fc.record({ allow: fc.option(request, { nil: undefined, freq: 3 }) }) }),
  fc.record({ how, set: fc.record({ dmz: fc.option(request, { nil: undefined, freq: 2 }) }) }),
  fc.record({ how, set: fc.record({ className: fc.constantFrom(...Object.keys(CLASSES)) }) }),
);

/** Who of ADDRESSES is in these CIDRs, by Node's reckoning. */
function admitted(cidrs) {
  const list = new BlockList();
  for (const [network, bits] of cidrs.filter(Boolean).map((cidr) => cidr.split('/'))) list.addSubnet(network, +bits);
  return ADDRESSES.filter((address) => list.check(address));
}

/** Who should get in. Nothing where no list is asked for. */
function askedFor({ cluster, local, inherited, allow, dmz }) {
  const own = [allow, dmz].filter((each) => each !== undefined);
  const names = (own.length > 0 ? own.join() : inherited)?.split(',');
  // A Namespace's request looks a name up cluster-wide first.
  const [first, second] = own.length > 0 ? [local, cluster] : [cluster, local];
  const entries = names?.flatMap((name) =>
    name.includes('/') ? name : (first[name] ?? second[name] ?? '').split(','),
  );
  const revoked = admitted((cluster._revoked ?? '').split(','));
  return entries && admitted(entries).filter((address) => !revoked.includes(address));
}

function play(cluster, state, how) {
  const { inherited, allow, dmz, className } = state;
  const metadata = inherited === undefined ? {} : { labels: PRIVATE, annotations: { [ALLOW]: inherited } };
  const surroundings = [
    providers(state.cluster),
    providers(state.local, namespace),
    namespaceNamed(namespace, metadata),
  ];
  for (const object of surroundings) cluster.view.set(object);
  if (!how) return;

  const manifest = ingress({ namespace, className });
  const base = how === 'replace' ? manifest : { ...cluster.get(manifest), spec: manifest.spec };
  const sent = withAnnotations(base, { [ALLOW]: allow, [DMZ]: dmz });
  if (how === 'unseen') return cluster.view.set(sent);

  const { object, refused } = cluster.write(sent);
  expect(refused).toBeUndefined();
  const { patch = btoa('[]') } = respond({ uid: '1', object: sent }, { object, refusals: [], warnings: [] });
  expect(jsonPatch.applyPatch(structuredClone(sent), JSON.parse(atob(patch)), true).newDocument).toEqual(object);
  cluster.reconcile();
  expect(cluster.get(object), 'the reconciler agrees with the webhook').toEqual(object);
}

function check(cluster, state) {
  const { annotations = {} } = cluster.get(ingress({ namespace })).metadata;
  const expected = askedFor(state);
  const outputs = expected ? [CLASSES[state.className][1], ...(state.dmz === undefined ? [] : [LEGACY])] : [];
  const written = Object.keys(annotations).filter((key) => ![ALLOW, DMZ, DMZ_BOOK, MANAGED_KEYS].includes(key));
  expect(written.toSorted()).toEqual(outputs.toSorted());
  expect(annotations[MANAGED_KEYS]).toBe(outputs.toSorted().join() || undefined);
  expect(DMZ_BOOK in annotations).toBe(state.dmz !== undefined);
  expect(cluster.middlewares()).toHaveLength(expected && state.className === 'traefik' ? 1 : 0);

  for (const key of outputs) {
    const list =
      key === CLASSES.traefik[1] ? cluster.middlewares()[0].spec.ipAllowList.sourceRange : annotations[key].split(',');
    if (expected.length === 0) expect(list).toEqual([NOBODY]);
    else for (const cidr of list) expect(cidr).toMatch(/^10\.0\.0\.([12]?\d|3[01])\/(2[789]|3[012])$/);
    expect(admitted(list)).toEqual(expected);
  }
}

test('after any edits to providers, requests and classes, the stored list is the set asked for, less _revoked', () => {
  const property = fc.property(fc.array(step, { minLength: 5, maxLength: 25, size: 'max' }), (steps) => {
    const cluster = new MemoryCluster([ingress({ namespace })]);
    let state = { cluster: {}, local: {}, className: 'nginx' };
    for (const { set, how } of steps) {
      state = { ...state, ...set };
      play(cluster, state, how);
      cluster.reconcile();
      check(cluster, state);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});
