import { existsSync, readFileSync } from 'node:fs';
import { BlockList } from 'node:net';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { applyAll, packagePath } from '../support/sandbox/index.js';
import { ALLOW, asking, CLASSES, DMZ, DMZ_BOOK, EVERYONE, ingressClasses, LEGACY } from '../support/allowlist.js';
import { loadBalancer, MANAGED_KEYS, manyAddresses, NGINX, NOBODY, PRIVATE } from '../support/allowlist.js';
import { reasonsIn, solver, TRAEFIK, gateway, httpRoute, middlewareFilter } from '../support/allowlist.js';
import { eventually, ingress, ingressClass, providers, ref, service, useCluster } from '../support/index.js';

const [OFFICE, VPN] = ['198.51.100.0/24', '203.0.113.0/24'];
const cluster = useCluster({ crds: ['traefik', 'gateway-api'] });

beforeAll(async () => {
  await applyAll(cluster.api, [...ingressClasses(), providers({ office: OFFICE, vpn: VPN })]);
  await cluster.idle();
});

const annotationsOf = async (object) => (await cluster.api.get(object)).metadata.annotations ?? {};
const annotate = (object, annotations) => cluster.api.patch(object, { metadata: { annotations } });
const holds = (object, list, key = NGINX) =>
  eventually(async () => expect((await annotationsOf(object))[key]).toBe(list));
const reports = (object, reason) =>
  eventually(async () => expect((await cluster.events(object, reason))[0]).toMatchObject({ type: 'Warning' }));
const middlewaresIn = (namespace) => cluster.api.list('Middleware', { namespace });

async function kubectl(args, manifest) {
  const result = await cluster.kubectl([...args, '-f', '-', '-o', 'json'], JSON.stringify(manifest));
  expect(result.code, result.stderr).toBe(0);
  return { ...result, object: JSON.parse(result.stdout) };
}

/** Stores Ingresses as if they were older than Usher: Usher's own writes skip admission. */
async function storeUnseen(manifest) {
  const { annotations, ...metadata } = manifest.metadata;
  const { object } = await cluster.api.create({ ...manifest, metadata });
  return (await cluster.asUsher.patch(object, { metadata: { annotations } })).object;
}

describe('the first stored version has the list', () => {
  test.each([
    ['create', 'replace'],
    ['apply', 'apply'],
    ['apply --server-side', 'apply --server-side'],
  ])('through %s, and %s after it changes nothing', async (first, second) => {
    const namespace = await cluster.namespace();
    const recorder = await cluster.record('Ingress', { namespace });
    const manifest = asking('office', { namespace });
    const writes = await cluster.writesDuring(async () => {
      await kubectl(first.split(' '), manifest);
      expect((await kubectl(second.split(' '), manifest)).stderr).toBe('');
    });
    const versions = await recorder.versions('web');
    for (const { metadata } of versions) {
      expect(metadata.annotations).toMatchObject({ [NGINX]: OFFICE, [MANAGED_KEYS]: NGINX });
    }
    expect([versions.length, writes]).toEqual([1, []]);

    const { object, stderr } = await kubectl(second.split(' '), asking('vpn', { namespace }));
    expect([object.metadata.annotations[NGINX], stderr]).toEqual([VPN, '']);
  });

  test('and a dry run shows it, and stores nothing', async () => {
    const namespace = await cluster.namespace();
    const writes = await cluster.writesDuring(async () => {
      const { object } = await kubectl(['apply', '--dry-run=server'], asking('office', { namespace }));
      expect(object.metadata.annotations[NGINX]).toBe(OFFICE);
      await kubectl(['apply', '--dry-run=server'], asking('office', { namespace, className: 'traefik' }));
    });
    expect([await cluster.api.list('Ingress', { namespace }), await middlewaresIn(namespace), writes]).toEqual([
      [],
      [],
      [],
    ]);
  });
});

describe('a list follows', () => {
  test('a provider that is created late, edited and deleted', async () => {
    const namespace = await cluster.namespace();
    const { object, warnings } = await cluster.api.create(asking('lab', { namespace }));
    expect([object.metadata.annotations[NGINX], reasonsIn(warnings)]).toEqual([
      NOBODY,
      ['UnknownProvider', 'NobodyAllowed'],
    ]);
    await reports(object, 'UnknownProvider');
    for (const [data, list] of [
      [{ lab: '10.0.0.1' }, '10.0.0.1/32'],
      [{ other: '10.0.0.1' }, NOBODY],
      [{ lab: '10.0.0.2\r\n10.0.0.1' }, '10.0.0.2/32,10.0.0.1/32'],
    ]) {
      await cluster.api.apply(providers(data, namespace));
      await holds(object, list);
    }
    await cluster.api.delete(providers({}, namespace));
    await holds(object, NOBODY);
  });

  test('its request out, with a warning and an Event', async () => {
    const { object } = await cluster.api.create(asking('office', { namespace: await cluster.namespace() }));
    const { warnings } = await annotate(object, { [ALLOW]: null });
    expect([await annotationsOf(object), reasonsIn(warnings)]).toEqual([{}, ['NowPublic']]);
    await reports(object, 'NowPublic');
  });

  test('no hand edit, whether admission sees it or not', async () => {
    const { object } = await cluster.api.create(asking('office', { namespace: await cluster.namespace() }));
    const edited = await annotate(object, { [NGINX]: `${OFFICE},10.0.0.1` });
    expect(edited.object.metadata.annotations[NGINX]).toBe(OFFICE);
    expect(edited.warnings).toEqual([
      expect.stringMatching(/^EntriesReplaced: .*10\.0\.0\.1\/32.*kube-usher.io\/allow/),
    ]);

    const unseen = await cluster.asUsher.patch(object, { metadata: { annotations: { [NGINX]: '' } } });
    expect(unseen.object.metadata.annotations[NGINX]).toBe('');
    await holds(object, OFFICE);
  });

  test('the class through every dialect, and leaves nothing behind', async () => {
    const namespace = await cluster.namespace();
    const { object } = await cluster.api.create(asking('office', { namespace, className: 'apisix' }));
    for (const [ingressClassName, [, key]] of Object.entries(CLASSES)) {
      const moved = await cluster.api.patch(object, { spec: { ingressClassName } });
      const value = key === TRAEFIK ? expect.stringMatching(/@kubernetescrd$/) : OFFICE;
      expect(moved.object.metadata.annotations).toEqual({ [ALLOW]: 'office', [key]: value, [MANAGED_KEYS]: key });
      await eventually(async () => expect(await middlewaresIn(namespace)).toHaveLength(key === TRAEFIK ? 1 : 0));
    }
  });

  test('the default IngressClass, and then the class annotation', async () => {
    const metadata = { annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' } };
    const namespace = await cluster.namespace();
    const object = await storeUnseen(asking('office', { namespace, className: '' }));
    await reports(object, 'CannotProtect');
    const { object: usual } = await cluster.api.create(ingressClass({ name: 'usual', ...metadata }));
    onTestFinished(() => cluster.api.delete(usual));
    await holds(object, OFFICE);
    const { object: moved } = await annotate(object, { 'kubernetes.io/ingress.class': 'alb' });
    expect(moved.metadata.annotations).toMatchObject({ [CLASSES.alb[1]]: OFFICE, [MANAGED_KEYS]: CLASSES.alb[1] });
  });

  test("an IngressClass's dialect, also one created a moment before", async () => {
    const namespace = await cluster.namespace();
    const { object: edge } = await cluster.api.create(ingressClass({ name: 'edge' }));
    const { object } = await cluster.api.create(asking('office', { namespace, className: 'edge' }));
    expect(object.metadata.annotations[NGINX]).toBe(OFFICE);
    await annotate(edge, { 'kube-usher.io/dialect': 'legacy' });
    await holds(object, OFFICE, LEGACY);
    await holds(object, OFFICE);
    await annotate(edge, { 'kube-usher.io/dialect': null });
    await holds(object, undefined, LEGACY);
  });
});

test("a Middleware is marked as Usher's, and restored after an edit or a deletion that gets past the lock", async () => {
  const namespace = await cluster.namespace();
  const { object } = await cluster.api.create(asking('office', { namespace, className: 'traefik' }));
  const restored = () =>
    eventually(async () => {
      const [middleware] = await middlewaresIn(namespace);
      expect(middleware.spec).toEqual({ ipAllowList: { sourceRange: [OFFICE] } });
      return middleware;
    });
  await cluster.idle();
  const middleware = await restored();
  expect(middleware.metadata).toMatchObject({
    labels: { 'app.kubernetes.io/managed-by': 'kube-usher' },
    ownerReferences: [{ uid: object.metadata.uid }],
  });
  expect(middleware.metadata.annotations).toEqual({ 'kube-usher.io/source': 'Ingress/web' });
  await cluster.asUsher.patch(middleware, { spec: { ipAllowList: { sourceRange: [VPN], ipStrategy: { depth: 1 } } } });
  await restored();
  await cluster.asUsher.delete(middleware);
  await restored();
});

test('a server-side apply of a field that the reconciler wrote conflicts, and forcing it keeps the list', async () => {
  const namespace = await cluster.namespace();
  const manifest = ingress({ namespace, className: 'traefik', annotations: { [TRAEFIK]: 'login@file' } });
  await cluster.api.apply(manifest);
  await cluster.api.patch(ref('Namespace', namespace), {
    metadata: { labels: PRIVATE, annotations: { [ALLOW]: 'office' } },
  });
  const both = expect.stringMatching(/-usher-allow-web-\w+@kubernetescrd,login@file$/);
  await eventually(async () => expect((await annotationsOf(manifest))[TRAEFIK]).toEqual(both));
  await expect(cluster.api.apply(manifest)).rejects.toThrow('conflict with "kube-usher"');
  expect((await cluster.api.apply(manifest, { force: true })).object.metadata.annotations[TRAEFIK]).toEqual(both);
});

test('a misspelt request is refused, and one that is stored is reported', async () => {
  const namespace = await cluster.namespace();
  const manifest = ingress({ namespace, annotations: { 'kube-usher.io/alow': 'office' } });
  const others = [
    ingress({ namespace, labels: { [ALLOW]: 'office' } }),
    loadBalancer({ namespace, annotations: { 'usher.io/allow': 'office' } }),
  ];
  for (const each of [manifest, ...others])
    await expect(cluster.api.create(each)).rejects.toThrow(/UnknownKey: .*kube-usher.io\/allow\?/);
  const { object } = await cluster.asUsher.create(manifest);
  await reports(object, 'UnknownKey');
});

test("dmz-controller's Ingress keeps its manual entries, and its old managed ones can be revoked", async () => {
  const namespace = await cluster.namespace();
  await cluster.api.apply(providers({ lab: '10.1.0.0/16,10.2.0.0/16' }, namespace));
  await cluster.idle();
  const managed = '10.1.0.0/16,10.2.0.0/16';
  const annotations = { [DMZ]: 'lab', [DMZ_BOOK]: managed, [LEGACY]: `${managed},10.9.9.9/32` };
  const object = await storeUnseen(ingress({ namespace, annotations }));
  await holds(object, managed);
  expect(await annotationsOf(object)).toMatchObject(annotations);

  await cluster.api.apply(providers({ lab: '10.2.0.0/16' }, namespace));
  await holds(object, '10.2.0.0/16,10.9.9.9/32', LEGACY);
  expect(await annotationsOf(object)).toMatchObject({ [DMZ_BOOK]: '10.2.0.0/16', [NGINX]: '10.2.0.0/16' });
});

test("dmz-controller's older key is only warned of without a dialect, and has its own record", async () => {
  const annotations = { 'armesto.net/ingress': 'office', [LEGACY]: '10.9.9.9' };
  const namespace = await cluster.namespace();
  const { object, warnings } = await cluster.api.create(ingress({ namespace, className: 'f5', annotations }));
  expect(reasonsIn(warnings)).toEqual(['CannotProtect']);
  expect(object.metadata.annotations).toMatchObject({ [LEGACY]: `${OFFICE},10.9.9.9/32`, 'dmz-controller': OFFICE });
});

describe('what cannot be protected', () => {
  test('includes a canary, until its main Ingress has the same request', async () => {
    const place = { namespace: await cluster.namespace(), host: 'shop.test' };
    const annotations = { 'nginx.ingress.kubernetes.io/canary': 'true' };
    const canary = asking('office', { ...place, name: 'canary', annotations });
    await expect(cluster.api.create(canary)).rejects.toThrow(/CannotProtect: .*canary/);
    const { object: main } = await cluster.api.create(asking('office', place));
    await cluster.idle();
    const { object } = await cluster.api.create(canary);
    await annotate(main, { [ALLOW]: 'vpn' });
    await reports(object, 'CannotProtect');
  });

  test('is refused, unless it is public', async () => {
    const namespace = await cluster.namespace();
    await applyAll(cluster.api, gateway({ namespace, name: 'envoy', controllerName: 'example.com/envoy' }));
    for (const manifest of [
      asking('office', { namespace, className: 'f5' }),
      asking('office', { namespace, annotations: { 'nginx.ingress.kubernetes.io/satisfy': 'any' } }),
      httpRoute({ namespace, annotations: { [ALLOW]: 'office' }, spec: { parentRefs: [{ name: 'envoy' }] } }),
    ]) {
      await expect(cluster.api.create(manifest)).rejects.toThrow('CannotProtect');
    }
    expect((await cluster.api.create(asking(EVERYONE, { namespace, className: 'f5' }))).warnings).toEqual([]);
  });

  test('and exists already is reported, and can still be updated and deleted', async () => {
    const object = await storeUnseen(asking('office', { namespace: await cluster.namespace(), className: 'f5' }));
    await reports(object, 'CannotProtect');
    expect(reasonsIn((await annotate(object, { note: 'edited' })).warnings)).toEqual(['CannotProtect']);
    await cluster.api.delete(object);
    expect(await cluster.api.get(object)).toBeUndefined();
  });
});

test('a LoadBalancer Service has the list until its type changes', async () => {
  const namespace = await cluster.namespace();
  const { object } = await cluster.api.create(loadBalancer({ namespace, annotations: { [ALLOW]: 'office, lab' } }));
  expect(object.spec.loadBalancerSourceRanges).toEqual([OFFICE]);
  await cluster.api.apply(providers({ lab: '2001:DB8::1' }, namespace));
  await eventually(async () =>
    expect((await cluster.api.get(object)).spec.loadBalancerSourceRanges).toEqual([OFFICE, '2001:db8::1/128']),
  );
  const changed = await cluster.api.patch(object, { spec: { type: 'ClusterIP' } });
  expect(changed.object.spec).not.toHaveProperty('loadBalancerSourceRanges');
  expect(reasonsIn(changed.warnings)).toEqual(['NothingToProtect']);
});

describe('a private Namespace', () => {
  const closed = { labels: PRIVATE, annotations: { [ALLOW]: 'office' } };

  test('and its Ingress, created back to back many times over, are never stored open', async () => {
    const pair = async () => cluster.api.create(ingress({ namespace: await cluster.namespace(closed) }));
    for (let round = 0; round < 15; round++) {
      for (const { object } of await Promise.all([pair(), pair(), pair(), pair()])) {
        expect(object.metadata.annotations[NGINX]).toBe(OFFICE);
      }
    }
  });

  test('closes what exists when it is labelled, and opens it when the label goes', async () => {
    const namespace = await cluster.namespace();
    const home = ref('Namespace', namespace);
    const { object } = await cluster.api.create(ingress({ namespace }));
    await cluster.api.patch(home, { metadata: { labels: { 'kube-usher.io/private': 'True' } } });
    await holds(object, NOBODY);
    await annotate(home, { [ALLOW]: 'vpn' });
    await holds(object, VPN);
    await cluster.api.patch(home, { metadata: { labels: { 'kube-usher.io/private': null } } });
    await eventually(async () => expect(await annotationsOf(object)).toEqual({}));
    await reports(object, 'NowPublic');
  });

  test('reports a hand-written list that a setting switches off, and leaves it as it is', async () => {
    const namespace = await cluster.namespace();
    const annotations = { [NGINX]: VPN, 'nginx.ingress.kubernetes.io/satisfy': 'any' };
    const { object } = await cluster.api.create(ingress({ namespace, annotations }));
    await cluster.api.patch(ref('Namespace', namespace), { metadata: closed });
    await reports(object, 'CannotProtect');
    await cluster.idle();
    expect(await annotationsOf(object)).toEqual(annotations);
  });

  test('closes LoadBalancer Services and HTTPRoutes too', async () => {
    const namespace = await cluster.namespace(closed);
    await applyAll(cluster.api, gateway({ namespace }));
    const { object: inner } = await cluster.api.create(service({ namespace }));
    const { object: outer } = await cluster.api.patch(inner, { spec: { type: 'LoadBalancer' } });
    expect(outer.spec.loadBalancerSourceRanges).toEqual([OFFICE]);
    const { object: route } = await cluster.api.create(httpRoute({ namespace }));
    await eventually(async () => {
      const [{ metadata, spec }] = await middlewaresIn(namespace);
      expect(route.spec.rules).toMatchObject([{ filters: [middlewareFilter(metadata.name)] }]);
      expect(spec.ipAllowList.sourceRange).toEqual([OFFICE]);
    });
  });

  test('exempts hand-written lists, solvers and the endpoint pair', async () => {
    const home = ref('Namespace', 'default');
    await cluster.api.patch(home, { metadata: closed });
    onTestFinished(() => cluster.api.patch(home, { metadata: { labels: { 'kube-usher.io/private': null } } }));
    const namespace = 'default';
    const { object: witness } = await cluster.api.create(ingress({ namespace, name: 'witness' }));
    await holds(witness, OFFICE);
    const exempt = [
      ingress({ namespace, name: 'by-hand', annotations: { [NGINX]: '10.0.0.0/8' } }),
      solver({ namespace, name: 'solver' }),
      loadBalancer({ namespace, name: 'kubernetes-vip' }),
    ];
    await applyAll(cluster.api, exempt);
    await cluster.idle();
    for (const manifest of exempt) expect(await annotationsOf(manifest)).toEqual(manifest.metadata.annotations ?? {});
  });
});

describe('the providers ConfigMap', () => {
  test('is refused with a typo', async () => {
    await expect(cluster.api.apply(providers({ office: '198.51.100' }))).rejects.toThrow(
      /InvalidRange: office .*"198.51.100"/,
    );
  });

  test('previews an edit in a dry run, and changes nothing', async () => {
    const namespace = await cluster.namespace();
    const lab = providers({ lab: '10.0.0.1' }, namespace);
    await kubectl(['apply'], lab);
    await applyAll(cluster.api, [
      asking('lab', { namespace, name: 'a' }),
      asking('lab, vpn', { namespace, name: 'b' }),
      asking('vpn', { namespace, name: 'c' }),
    ]);
    const writes = await cluster.writesDuring(async () => {
      const { stderr } = await kubectl(['apply', '--dry-run=server'], providers({ office: VPN }, namespace));
      expect(stderr).toContain('changes the list of 2 objects');
      expect(stderr).toContain(`NobodyAllowed: Ingress ${namespace}/a would then admit nobody`);
      expect(stderr).toContain('ProviderShadowed');
    });
    expect(writes).toEqual([]);
  });
});

describe('a large list', () => {
  test('is refused, or cut to what was stored if it grows later', async () => {
    const namespace = await cluster.namespace();
    await cluster.api.apply(providers({ lab: '10.0.0.2, 10.0.0.3' }, namespace));
    const { object } = await cluster.api.create(asking('lab', { namespace }));
    await holds(object, '10.0.0.2/32,10.0.0.3/32');
    await cluster.api.apply(providers({ lab: manyAddresses(20_000, 2) }, namespace));
    await holds(object, '10.0.0.2/32');
    await reports(object, 'ListTooLarge');
    await expect(cluster.api.create(asking('lab', { namespace, name: 'new' }))).rejects.toThrow('ListTooLarge');
  });

  const folder = packagePath('../shared/data/ip-ranges');
  test.skipIf(!existsSync(folder))("of GitHub's and AWS's ranges fits on one Ingress", async () => {
    const read = (name) => ['ipv4', 'ipv6'].map((family) => readFileSync(`${folder}/${name}-${family}.txt`)).join('\n');
    const data = { github: read('github'), aws: read('amazon') };
    const namespace = await cluster.namespace();
    await cluster.api.create(providers(data, namespace));
    await cluster.idle();
    const { object, warnings } = await cluster.api.create(asking('github, aws', { namespace }));
    expect(warnings).toEqual([]);

    const family = (address) => (address.includes(':') ? 'ipv6' : 'ipv4');
    const ranges = (text) => text.match(/[\da-f.:]+\/\d+/gi).map((cidr) => cidr.split('/'));
    const stored = new BlockList();
    for (const [network, bits] of ranges(object.metadata.annotations[NGINX]))
      stored.addSubnet(network, +bits, family(network));
    const sample = ranges(`${data.github}\n${data.aws}`).filter((_, i) => i % 10 === 0);
    expect(sample.filter(([network]) => !stored.check(network, family(network)))).toEqual([]);
    expect(stored.check('198.51.100.1')).toBe(false);
  });
});

test('with Usher down, only what needs a list is refused, and a provider edit applies on its return', async () => {
  const namespace = await cluster.namespace();
  const inner = await cluster.namespace({ labels: PRIVATE });
  const { object } = await cluster.api.create(asking('lab', { namespace }));
  await cluster.whileUsherIsDown(async () => {
    for (const manifest of [asking('office', { namespace, name: 'new' }), ingress({ namespace: inner })]) {
      await expect(cluster.api.create(manifest)).rejects.toThrow('failed calling webhook');
    }
    await expect(annotate(object, { [ALLOW]: null, [MANAGED_KEYS]: null })).rejects.toThrow('failed calling webhook');
    await cluster.api.create(ingress({ namespace, name: 'public' }));
    await cluster.api.apply(providers({ lab: '10.0.0.1, oops' }, namespace));
  });
  await holds(object, '10.0.0.1/32');
  await reports(providers({}, namespace), 'InvalidRange');
});

test('the examples give the lists that the manual shows', async () => {
  const files = ['providers', 'ingress', 'load-balancer', 'private-namespace', 'httproute'];
  for (const file of files) {
    const { code, stderr } = await cluster.kubectl(['apply', '-f', packagePath(`examples/allowlist/${file}.yaml`)]);
    expect(code, stderr).toBe(0);
  }
  const [office, vpn] = ['198.51.100.0/25,2001:db8:1::/48', '203.0.113.8/31,203.0.113.10/32'];
  await holds(ref('Ingress', 'admin', 'default'), `${office},${vpn}`);
  await holds(ref('Ingress', 'preview', 'staging'), office);
  await eventually(async () => {
    const { spec } = await cluster.api.get(ref('Service', 'database', 'default'));
    expect(spec.loadBalancerSourceRanges.join()).toBe(`${vpn},192.0.2.44/32`);
    expect((await middlewaresIn('default'))[0].spec.ipAllowList.sourceRange.join()).toBe(office);
  });
});

// Last, so that it covers every object that the other tests left.
test('a restart writes nothing', async () => {
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
});
