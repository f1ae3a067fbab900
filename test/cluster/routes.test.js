import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { applyAll, packagePath } from '../support/sandbox/index.js';
import { banHost, BANNED } from '../support/banned-host.js';
import { eventually, hasRealCrds, providers, ref, useCluster } from '../support/index.js';
import { planFor } from '../support/rehearsal.js';
import { routeRequests } from '../support/route-requests.js';
import { CONFIG, gamePod, gateway, keys, KIND_OF, mappingsOf, routed, stepsOn, WHITELIST } from '../support/routing.js';

const cluster = useCluster({ crds: ['istio', 'gateway-api', 'traefik', 'emissary'] });
const { stored, gone, reported, annotate } = stepsOn(cluster);

let namespace;
beforeEach(async () => {
  namespace = await cluster.namespace();
});

const NGINX = { route: 'ingress', 'ingress-class': 'nginx' };
const web = (kind, name = 'web') => ref(kind, name, namespace);
const prefixesOf = (object) => mappingsOf(object).map(({ prefix }) => prefix);

/** Each test has a host of its own, so that its routes meet no other test's. */
async function ask(asks, metadata) {
  return (await cluster.api.create(routed({ host: `${namespace}.test`, ...asks }, { namespace, ...metadata }))).object;
}

describe.each(Object.entries(KIND_OF))('%s', (route, kind) => {
  const asks = { route, gateway: 'edge', path: '/cart' };

  test('the route belongs to its Service, is restored, and goes with it', async () => {
    const owner = await ask(asks);
    const marks = {
      labels: { 'app.kubernetes.io/managed-by': 'kube-usher' },
      annotations: keys({ source: 'Service/web' }),
      ownerReferences: [{ kind: 'Service', uid: owner.metadata.uid, controller: true }],
    };
    const made = await stored(web(kind), { metadata: marks });
    const spec = JSON.parse(JSON.stringify(made.spec).replaceAll('/cart', '/edited'));
    await cluster.api.patch(made, { metadata: { labels: { team: 'red' }, ownerReferences: null }, spec });
    await stored(made, { metadata: { ...marks, labels: { team: 'red' } }, spec: made.spec });

    await cluster.api.delete(made);
    await stored(made, {
      metadata: { ...marks, uid: expect.not.stringContaining(made.metadata.uid) },
      spec: made.spec,
    });
    await cluster.api.delete(owner);
    await gone(made);
  });

  test('a second claim waits until the first Service has gone, and not just its route', async () => {
    const older = await ask({ ...asks, path: '/elsewhere' }, { name: 'a' });
    const holder = await ask(asks, { name: 'b' });
    const held = await stored(web(kind, 'b'));
    await stored(web(kind, 'a'));
    await cluster.idle();
    expect((await annotate(older, { path: '/cart' })).warnings).toEqual([expect.stringContaining('RouteConflict')]);
    await reported(older, 'RouteConflict');
    await gone(web(kind, 'a'));
    expect(await cluster.api.get(held)).toEqual(held);
    const recorder = await cluster.record(kind, { namespace });
    await cluster.api.delete(held);
    await stored(held, { metadata: { uid: expect.not.stringContaining(held.metadata.uid) } });
    await cluster.idle();
    expect((await recorder.versions()).map(({ metadata }) => metadata.name)).not.toContain('a');
    await cluster.api.delete(holder);
    await stored(web(kind, 'a'));
  });
});

test('changing the kind removes the old route, and so does removing the request', async () => {
  const object = await ask({ route: 'emissary', gateway: 'edge' });
  expect(prefixesOf(object)).toEqual(['/']);
  let last;
  for (const [route, kind] of Object.entries(KIND_OF)) {
    expect(prefixesOf((await annotate(object, { route })).object)).toEqual([]);
    if (last) await gone(last);
    last = await stored(web(kind));
  }
  await annotate(object, { route: null });
  await gone(last);
});

test("Mappings stand beside the user's documents, and return after an edit that bypasses admission", async () => {
  const own = 'kind: Module\nname: mine\n';
  const object = await ask({ route: 'emissary', path: '/cart', [CONFIG]: own });
  expect(prefixesOf(object)).toEqual([undefined, '/cart/', '/cart']);
  await cluster.asUsher.patch(object, { metadata: { annotations: { [CONFIG]: own } } });
  await stored(object, { metadata: { annotations: object.metadata.annotations } });
});

test('invalid annotations warn, and the last good route stays and follows its allowlist', async () => {
  await cluster.api.apply(providers({ office: '192.0.2.1' }, namespace));
  const object = await ask({ ...NGINX, allow: 'office' });
  const listed = (list) => ({ metadata: { annotations: { [WHITELIST]: list } } });
  const { spec } = await stored(web('Ingress'), listed('192.0.2.1/32'));
  const { warnings } = await annotate(object, { path: 'cart', allow: 'office, 192.0.2.9' });
  expect(warnings).toEqual([expect.stringMatching(/InvalidRoute.*kube-usher.io\/path: "cart"/)]);
  await reported(object, 'InvalidRoute');
  await cluster.api.apply(providers({ office: '192.0.2.2' }, namespace));
  await stored(web('Ingress'), { ...listed('192.0.2.2/32,192.0.2.9/32'), spec });
});

test('a VirtualService that Flagger has taken over is never written', async () => {
  const object = await ask({ route: 'istio' });
  const made = await stored(web('VirtualService'));
  const { object: theirs } = await annotate(made, { 'flagger.kubernetes.io/original-configuration': '{}' });
  await reported(object, 'NameConflict');
  const writes = await cluster.writesDuring(async () => {
    await annotate(object, { path: '/new' });
    await annotate(object, { route: null });
  });
  expect([writes, await cluster.api.get(made)]).toEqual([[], theirs]);
});

describe('allowlists', () => {
  const listsIn = async (recorder) =>
    (await recorder.versions()).map(({ metadata }) => metadata.annotations[WHITELIST]);

  test('the Ingresses of a Service and of a pod have their list from the first stored version', async () => {
    const recorder = await cluster.record('Ingress', { namespace });
    await ask({ ...NGINX, allow: '192.0.2.1' });
    await cluster.api.create(
      gamePod('abc', { host: `${namespace}.test`, ...NGINX, allow: '192.0.2.1' }, { namespace }),
    );
    for (const name of ['web', 'game-abc']) await stored(web('Ingress', name));
    expect(await listsIn(recorder)).toEqual(['192.0.2.1/32', '192.0.2.1/32']);
  });

  test('so has an HTTPRoute on Traefik, which is deleted when its Gateway passes to another controller', async () => {
    const recorder = await cluster.record('HTTPRoute', { namespace });
    await applyAll(cluster.api, gateway(namespace));
    const object = await ask({ route: 'httproute', gateway: 'edge', allow: '192.0.2.1' });
    await stored(web('HTTPRoute'));
    const [{ extensionRef }] = (await recorder.versions())[0].spec.rules[0].filters;
    await stored(web('Middleware', extensionRef.name), { spec: { ipAllowList: { sourceRange: ['192.0.2.1/32'] } } });
    await applyAll(cluster.api, gateway(namespace, { controllerName: 'example.com/other' }));
    await gone(web('HTTPRoute'));
    await reported(object, 'CannotProtect');
  });

  test.each(['istio', 'httproute', 'ingress', 'emissary'])('%s: no route without the list', async (route) => {
    const recorder = await cluster.record(KIND_OF[route] ?? 'Service', { namespace });
    const object = await ask({ route, gateway: 'missing', 'ingress-class': 'unknown', allow: '192.0.2.1' });
    await reported(object, 'CannotProtect');
    const routes = await recorder.versions();
    expect(route === 'emissary' ? routes.flatMap(mappingsOf) : routes).toEqual([]);
  });

  test('a Namespace that was made private a moment ago passes its request on', async () => {
    const recorder = await cluster.record('Ingress', { fieldSelector: 'metadata.name=inner' });
    namespace = await cluster.namespace({
      labels: keys({ private: 'true' }),
      annotations: keys({ allow: '192.0.2.7' }),
    });
    await ask(NGINX, { name: 'inner' });
    await stored(web('Ingress', 'inner'));
    expect(await listsIn(recorder)).toEqual(['192.0.2.7/32']);
  });

  test('a Namespace that turns private closes or loses its routes, except inside the mesh', async () => {
    await ask(NGINX);
    await ask({ route: 'istio' }, { name: 'mesh' });
    await ask({ route: 'istio', gateway: 'edge' }, { name: 'edge' });
    const inline = await ask({ route: 'emissary' }, { name: 'inline' });
    const mesh = await stored(web('VirtualService', 'mesh'));
    await stored(web('VirtualService', 'edge'));
    await cluster.api.patch(ref('Namespace', namespace), { metadata: { labels: keys({ private: 'true' }) } });
    await stored(web('Ingress'), { metadata: { annotations: { [WHITELIST]: '192.0.2.0/32' } } });
    await gone(web('VirtualService', 'edge'));
    await eventually(async () => expect(mappingsOf(await cluster.api.get(inline))).toEqual([]));
    await cluster.idle();
    expect(await cluster.api.get(mesh)).toEqual(mesh);
  });

  test('a route gets a stricter list even if the cluster rejects what changes with it', async () => {
    const object = await ask(NGINX);
    const open = await stored(web('Ingress'));
    await banHost(cluster, open);
    for (const allow of ['192.0.2.0/24', '192.0.2.1/32', '198.51.100.1/32']) {
      await annotate(object, { host: BANNED, allow });
      await stored(open, { metadata: { annotations: { [WHITELIST]: allow } }, spec: open.spec });
    }
    await reported(object, 'WriteFailed');
    await cluster.api.delete(object);
    await gone(open);
  });
});

test('the examples apply without a warning', async () => {
  const examples = ['-n', namespace, '-f', packagePath('examples/routes')];
  expect((await cluster.kubectl(['apply', ...examples])).code).toBe(0);
  // A split's backends were created an instant before it, so Usher may not have seen them the first time.
  await cluster.idle();
  expect(await cluster.kubectl(['replace', '--dry-run=server', ...examples])).toMatchObject({ code: 0, stderr: '' });
  await stored(web('Ingress', 'storefront'), { metadata: { annotations: { [WHITELIST]: '203.0.113.0/24' } } });
  await stored(web('HTTPRoute', 'cart'), { spec: { hostnames: ['shop.example.com'] } });
  await stored(web('VirtualService', 'search'), { spec: { http: [{ route: [{ weight: 90 }, { weight: 10 }] }] } });
});

test('the real schemas take a sample of accepted routes as they are', async ({ skip }) => {
  skip(!['istio', 'gateway-api', 'emissary'].every(hasRealCrds), 'the stand-in CRDs accept anything');
  const asResource = ({ apiVersion, kind, name, ...spec }) => ({ apiVersion, kind, metadata: { name }, spec });
  const objects = fc.sample(routeRequests, { seed: 6, numRuns: 400 }).flatMap((asks) => {
    const { route, object } = planFor(asks, '--ambassador-id', 'games');
    return route ?? mappingsOf(object).map(asResource);
  });
  for (const kind of ['Mapping', ...Object.values(KIND_OF)]) {
    expect(objects.filter((each) => each.kind === kind).length, kind).toBeGreaterThan(20);
  }
  for (const { metadata, ...body } of objects) {
    const { object } = await cluster.api.create({ ...body, metadata: { ...metadata, namespace } }, { dryRun: true });
    // A field that is pruned or defaulted would make Usher write again and again.
    expect(object.spec).toEqual(body.spec);
    expect(object.metadata.annotations).toEqual(metadata.annotations);
  }
});

test('a host is kept from other Namespaces, until both reserve it', async () => {
  const host = `${namespace}.test`;
  const other = await cluster.namespace();
  await ask(NGINX);
  await stored(web('Ingress'));
  await cluster.idle();
  const { object: second, warnings } = await cluster.api.create(
    routed({ ...NGINX, host, path: '/checkout' }, { namespace: other }),
  );
  expect(warnings).toEqual([expect.stringContaining('HostNotAllowed')]);
  await reported(second, 'HostNotAllowed');

  await annotate(ref('Namespace', namespace), { 'reserved-hosts': host });
  await cluster.idle();
  await gone(ref('Ingress', 'web', other));
  await stored(web('Ingress'));
  await annotate(ref('Namespace', other), { 'reserved-hosts': host });
  await stored(ref('Ingress', 'web', other));
});

test('of the Namespaces that ask for a free host at the same moment, one gets it', async () => {
  const host = `${namespace}.test`;
  const names = [namespace, await cluster.namespace(), await cluster.namespace()];
  // Usher finds all of the requests when it starts, and plans them side by side.
  await cluster.whileUsherIsDown(async () => {
    for (const each of names)
      await cluster.api.create(routed({ ...NGINX, host, path: `/${each}` }, { namespace: each }));
  });
  await cluster.idle();
  const routes = (await cluster.api.list('Ingress')).filter(({ spec }) => spec.rules[0].host === host);
  expect(routes).toHaveLength(1);
  for (const each of names.filter((name) => name !== routes[0].metadata.namespace))
    await reported(ref('Service', 'web', each), 'HostNotAllowed');
});

test('a label on one of many Services, each with its own gateway and no host, is one plan', async () => {
  await annotate(ref('Namespace', namespace), { 'reserved-hosts': '*' });
  for (let i = 0; i < 30; i++) await ask({ route: 'istio', gateway: `g${i}`, host: '' }, { name: `s${i}` });
  const plans = async () => {
    await cluster.idle();
    const series = (await cluster.usher.metrics()).matchAll(
      /^controller_runtime_reconcile_total\{controller="service".* (\d+)$/gm,
    );
    return [...series].reduce((sum, [, count]) => sum + Number(count), 0);
  };
  const before = await plans();
  await cluster.api.patch(web('Service', 's7'), { metadata: { labels: { team: 'red' } } });
  expect((await plans()) - before).toBe(1);
});

test('a restart writes nothing, with a route of each kind and a conflict for each', async () => {
  for (const route of ['emissary', ...Object.keys(KIND_OF)]) {
    for (const name of [route, `${route}-rival`]) await ask({ route, gateway: 'edge' }, { name });
    await reported(web('Service', `${route}-rival`), 'RouteConflict');
  }
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
});

test.each([
  ['istio', 'istio'],
  ['httproute', 'gateway-api'],
])('the API for %s may vanish and appear while Usher runs', async (route, crds) => {
  const object = await ask({ route, gateway: 'edge' });
  await stored(web(KIND_OF[route]));
  await cluster.removeCrds(crds);
  await reported(object, 'MissingApi');
  await ask(NGINX, { name: 'other' });
  await stored(web('Ingress', 'other'));
  await cluster.installCrds(crds);
  await stored(web(KIND_OF[route]));
});
