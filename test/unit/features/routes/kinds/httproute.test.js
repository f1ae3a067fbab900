import { expect, test } from 'vitest';
import { planFor, Rehearsal } from '../../../../support/rehearsal.js';
import { gateway, routed, verdictOn } from '../../../../support/routing.js';

const specFor = (asks) => planFor({ route: 'httproute', ...asks }, '--default-gateway', 'infra/edge').route.spec;
const parent = (ref) => ({ group: 'gateway.networking.k8s.io', kind: 'Gateway', ...ref });
const to = (name, weight) => ({ group: '', kind: 'Service', name, port: 80, weight });

test('by default the route takes every host and path on the default gateway', () => {
  expect(specFor({})).toEqual({
    parentRefs: [parent({ namespace: 'infra', name: 'edge' })],
    rules: [{ matches: [{ path: { type: 'PathPrefix', value: '/' } }], backendRefs: [to('web', 100)] }],
  });
});

test('hosts, path, strip-prefix and split apply', () => {
  const spec = specFor({ host: 'A.test, *.b.test', path: '/cart', 'strip-prefix': 'true', split: 'v1=3,v2=0' });
  expect(spec.hostnames).toEqual(['a.test', '*.b.test']);
  expect(spec.rules).toEqual([
    {
      matches: [{ path: { type: 'PathPrefix', value: '/cart' } }],
      filters: [{ type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } } }],
      backendRefs: [to('v1', 3), to('v2', 0)],
    },
  ]);
});

test('two spellings of one Gateway give one parent', () => {
  const { parentRefs } = specFor({ gateway: 'a, shop/a, b' });
  expect(parentRefs).toEqual([parent({ namespace: 'shop', name: 'a' }), parent({ name: 'b' })]);
});

test('the listener is named on every parent', () => {
  expect(specFor({ gateway: 'a, b', listener: 'wss' }).parentRefs).toMatchObject([
    { sectionName: 'wss' },
    { sectionName: 'wss' },
  ]);
});

const onEdge = (asks) =>
  new Rehearsal().add(...gateway('default'), routed({ route: 'httproute', gateway: 'edge', ...asks }));
const messagesIn = ({ findings }) => findings.map(({ problem }) => `${problem.reason} ${problem.message}`);

test.each([
  [{ gateway: 'egde' }, /^RouteNotAccepted .*no Gateway "egde"/],
  [{ listener: 'wss' }, /^RouteNotAccepted .*no listener "wss"; use one of "web"/],
])('%j is reported, and the route waits', (asks, message) => {
  const cluster = onEdge(asks);
  expect([messagesIn(cluster), cluster.all('HTTPRoute').length]).toEqual([[expect.stringMatching(message)], 1]);
});

test("a Gateway's rejection is reported for as long as it is about the current route", () => {
  const cluster = onEdge();
  const route = (generation) => ({
    ...cluster.get('HTTPRoute', 'web'),
    metadata: { ...cluster.get('HTTPRoute', 'web').metadata, generation },
  });
  expect(messagesIn(cluster.put({ ...route(1), status: verdictOn(route(1), 'False') }))).toEqual([
    expect.stringMatching(/^RouteNotAccepted .*"default\/edge" rejects the route \("Test"\)/),
  ]);
  expect(messagesIn(cluster.put(route(2)))).toEqual([]);
});
