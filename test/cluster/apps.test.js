import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, inject, test } from 'vitest';
import { packagePath, readManifests } from '../support/sandbox/index.js';
import { appConfig, clients, entry, readyOf } from '../support/app-configs.js';
import { banHost, BANNED } from '../support/banned-host.js';
import { eventually, ingress, providers, ref, service, useCluster } from '../support/index.js';

const cluster = useCluster({ crds: ['usher', 'istio'] });
/** Permits rules with no host beside the other tests' rules. */
const ANY_HOST = { annotations: { 'kube-usher.io/reserved-hosts': '*' } };
const MESH = { labels: { 'istio-injection': 'enabled' } };
const LIST = 'nginx.ingress.kubernetes.io/whitelist-source-range';
const KINDS = ['Service', 'Ingress', 'NetworkPolicy', 'VirtualService'];

const create = async (manifest) => (await cluster.api.create(manifest)).object;
const get = (kind, name, namespace) => cluster.api.get(ref(kind, name, namespace));
const isTold = (config, reason) =>
  eventually(async () => expect((await cluster.events(config, reason))[0]).toMatchObject({ type: 'Warning' }));

/** Waits until the status describes the config's current generation, with this verdict. */
function reaches(config, verdict = { status: 'True' }) {
  return eventually(async () => {
    const stored = await cluster.api.get(config);
    expect(stored.status?.observedGeneration).toBe(stored.metadata.generation);
    expect(readyOf(stored)).toMatchObject(verdict);
    return stored;
  });
}

async function edit(config, spec) {
  await cluster.api.patch(config, { spec });
  return reaches(config);
}

async function objectsIn(namespace) {
  const lists = await Promise.all(KINDS.map((kind) => cluster.api.list(kind, { namespace })));
  return lists.flat();
}
const namesIn = async (namespace) =>
  (await objectsIn(namespace)).map(({ kind, metadata }) => `${kind}/${metadata.name}`);
const holds = (namespace, names) => eventually(async () => expect(await namesIn(namespace)).toEqual(names));

/** Each test has a host of its own, so that its rules conflict with no other test's. */
const exposedIn = (namespace) => ({ ingress: { host: `${namespace}.test` } });

const rule = (host, path, name, number = 80) => ({
  host,
  http: { paths: [{ path, pathType: 'Prefix', backend: { service: { name, port: { number } } } }] },
});

describe('the objects of a config', () => {
  test('the example makes Services, an Ingress and a NetworkPolicy', async () => {
    const namespace = await cluster.namespace();
    const file = packagePath('examples/app-configs/shop.yaml');
    const { stderr } = await cluster.kubectl(['apply', '-n', namespace, '-f', file]);
    expect(stderr).toBe('');
    const config = await reaches(ref('AppEnvConfigTemplateV2', 'shop', namespace));

    const objects = await objectsIn(namespace);
    const port = { name: 'http-default', protocol: 'TCP', port: 80 };
    expect(objects).toMatchObject([
      {
        metadata: { name: 'shop-orders' },
        spec: { type: 'ClusterIP', selector: { app: 'orders' }, ports: [{ ...port, targetPort: 9000 }] },
      },
      {
        metadata: { name: 'shop-web' },
        spec: { type: 'ClusterIP', selector: { app: 'storefront' }, ports: [{ ...port, targetPort: 8080 }] },
      },
      { kind: 'Ingress', metadata: { name: 'shop', annotations: { [LIST]: '203.0.113.0/24' } } },
      { kind: 'NetworkPolicy', metadata: { name: 'shop-service--orders' } },
    ]);
    expect(objects[2].spec).toEqual({
      ingressClassName: 'nginx',
      tls: [{ secretName: 'shop-tls' }],
      rules: [rule('shop.example.com', '/', 'shop-web')],
    });
    const app = (name) => ({ podSelector: { matchLabels: { app: name } } });
    const finance = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'finance' } } };
    expect(objects[3].spec).toEqual({
      ...app('orders'),
      policyTypes: ['Ingress'],
      ingress: [{ from: [app('storefront'), { ...finance, ...app('invoices') }] }],
    });
    for (const { metadata } of objects) {
      expect(metadata).toMatchObject({
        labels: { 'app.kubernetes.io/managed-by': 'kube-usher' },
        annotations: { 'kube-usher.io/source': 'AppEnvConfigTemplateV2/shop' },
        ownerReferences: [{ uid: config.metadata.uid, controller: true }],
      });
    }
    const { stdout } = await cluster.kubectl(['get', 'appenvconfigtemplatev2s', '-n', namespace]);
    expect(stdout).toMatch(/^shop +True +Reconciled /m);
  });

  test('an edit changes the Service and the Ingress, and what others set survives', async () => {
    const namespace = await cluster.namespace(ANY_HOST);
    const tls = { ingress: { tls: { certSecrets: ['tls'] } } };
    const config = await reaches(await create(appConfig([entry('web', { ingress: {} })], { namespace, spec: tls })));
    expect((await get('Ingress', 'shop', namespace)).spec.rules).toEqual([rule(undefined, '/', 'shop-web')]);
    const added = { labels: { team: 'edge' }, annotations: { note: 'mine' } };
    const { object: before } = await cluster.api.patch(ref('Service', 'shop-web', namespace), { metadata: added });
    const {
      clusterIP,
      ports: [{ nodePort }],
    } = before.spec;

    const moved = { deploymentApp: 'next', servicePort: 81, deploymentPort: 9090 };
    await edit(config, {
      ingress: null,
      services: [entry('web', { ...moved, ingress: { host: 'a.test', path: '/a' } })],
    });
    expect(await cluster.api.get(before)).toMatchObject({
      metadata: added,
      spec: { clusterIP, selector: { app: 'next' }, ports: [{ port: 81, targetPort: 9090, nodePort }] },
    });
    expect((await get('Ingress', 'shop', namespace)).spec).toEqual({ rules: [rule('a.test', '/a', 'shop-web', 81)] });

    await edit(config, { services: [entry('web', { deploymentPortProtocol: 'UDP' })] });
    const { spec } = await cluster.api.get(before);
    expect(spec).toMatchObject({ type: 'ClusterIP', clusterIP });
    expect(spec.ports).toEqual([{ name: 'http-default', protocol: 'UDP', port: 80, targetPort: 8080 }]);
    expect(await namesIn(namespace)).toEqual(['Service/shop-web']);
  });

  test("a removed entry's objects go, and all go with the config", async () => {
    const namespace = await cluster.namespace(ANY_HOST);
    const [web, api] = ['web', 'api'].map((name) => entry(name, { ingress: { path: `/${name}` }, ...clients('x') }));
    const config = await reaches(await create(appConfig([web, api], { namespace })));
    await isTold(config, 'CheckAllowedClients');
    expect(await namesIn(namespace)).toHaveLength(5);

    await edit(config, { services: [web] });
    expect(await namesIn(namespace)).toEqual(['Service/shop-web', 'Ingress/shop', 'NetworkPolicy/shop-service--web']);
    expect((await get('Ingress', 'shop', namespace)).spec.rules).toEqual([rule(undefined, '/web', 'shop-web')]);

    await cluster.api.delete(config);
    await holds(namespace, []);
  });

  test('hand edits are undone, and deleted objects come back', async () => {
    const { api } = cluster;
    const namespace = await cluster.namespace();
    await reaches(await create(appConfig([entry('web', { ...exposedIn(namespace), ...clients('x') })], { namespace })));
    const [before, names] = [await objectsIn(namespace), await namesIn(namespace)];
    const essence = (objects) => objects.map(({ spec, metadata }) => [spec, metadata.labels, metadata.ownerReferences]);

    await api.patch(before[0], { spec: { type: 'LoadBalancer', selector: { extra: 'x' } } });
    await api.patch(before[1], {
      metadata: { ownerReferences: null },
      spec: { rules: [rule('x.test', '/', 'other')] },
    });
    await api.patch(before[2], { metadata: { labels: null }, spec: { ingress: [{}], policyTypes: ['Egress'] } });
    await eventually(async () => expect(essence(await objectsIn(namespace))).toEqual(essence(before)));

    for (const each of before) await api.delete(each);
    await holds(namespace, names);
  });

  test("a stranger's objects of the same names are untouched, and hold up no other entry", async () => {
    const { api } = cluster;
    const namespace = await cluster.namespace();
    const policy = { apiVersion: 'networking.k8s.io/v1', ...ref('NetworkPolicy', 'shop-service--db', namespace) };
    const manifests = [
      service({ namespace, name: 'shop-web' }),
      ingress({ namespace, name: 'shop' }),
      { ...policy, spec: { podSelector: {} } },
    ];
    const strangers = await Promise.all(manifests.map(create));
    const stored = () => Promise.all(strangers.map((each) => api.get(each)));
    const services = [entry('web'), entry('db', clients('x')), entry('api', exposedIn(namespace))];

    const config = await create(appConfig(services, { namespace }));
    await reaches(config, { status: 'False', reason: 'NameConflict' });
    await eventually(async () => expect(await cluster.events(config, 'NameConflict')).toHaveLength(3));
    expect(await get('Service', 'shop-api', namespace)).toBeDefined();
    await edit(config, { services: [] });
    expect(await stored()).toEqual(strangers);

    await api.patch(config, { spec: { services } });
    for (const each of strangers) await api.delete(each);
    await reaches(config);
  });

  test('a bad entry keeps its Service, and holds up no other', async () => {
    const namespace = await cluster.namespace();
    const config = await reaches(await create(appConfig([entry('web')], { namespace })));
    const before = await get('Service', 'shop-web', namespace);

    const services = [entry('web', { deploymentPortProtocol: 'HTTP' }), entry('api')];
    const { warnings } = await cluster.api.patch(config, { spec: { services } });

    expect(warnings).toEqual([expect.stringMatching(/InvalidApp.*deploymentPortProtocol.*HTTP.*write TCP/)]);
    await reaches(config, { status: 'False', reason: 'InvalidApp' });
    expect(await objectsIn(namespace)).toMatchObject([
      { metadata: { name: 'shop-api' } },
      { metadata: before.metadata },
    ]);
  });

  test('names that Kubernetes would refuse are made to fit', async () => {
    const namespace = await cluster.namespace();
    const services = ['Web_1', 'web-1', 'x'.repeat(300)].map((name) =>
      entry(name, { deploymentApp: 'web', ...exposedIn(namespace), ...clients('x') }),
    );
    await reaches(await create(appConfig(services, { namespace, name: '1.shop' })));
    expect(await namesIn(namespace)).toHaveLength(7);
  });
});

describe('allowlists', () => {
  test('the Ingress has its list in every version, and goes when it cannot carry one', async () => {
    const { api } = cluster;
    const namespace = await cluster.namespace();
    const recorder = await cluster.record('Ingress', { namespace });
    const list = async () => (await get('Ingress', 'shop', namespace)).metadata.annotations[LIST];
    await create(providers({ office: '192.0.2.1' }, namespace));
    const annotations = { 'kube-usher.io/allow': 'office', 'kube-usher.io/ingress-class': 'nginx' };
    const config = await reaches(
      await create(appConfig([entry('web', exposedIn(namespace))], { namespace, annotations })),
    );
    expect((await get('Service', 'shop-web', namespace)).spec.type).toBe('ClusterIP');

    await api.replace(providers({ office: '192.0.2.2' }, namespace));
    await eventually(async () => expect(await list()).toBe('192.0.2.2/32'));
    await api.patch(config, { metadata: { annotations: { 'kube-usher.io/ingress-class': 'unknown' } } });
    await reaches(config, { status: 'False', reason: 'CannotProtect' });

    expect(await namesIn(namespace)).toEqual(['Service/shop-web']);
    const versions = await recorder.versions('shop');
    const seen = versions.map(({ metadata, spec }) => `${spec.ingressClassName} ${metadata.annotations[LIST]}`);
    expect([...new Set(seen)]).toEqual(['nginx 192.0.2.1/32', 'nginx 192.0.2.2/32']);
  });

  test('the Ingress gets a stricter list even if the cluster rejects what changes with it', async () => {
    const namespace = await cluster.namespace();
    const annotations = { 'kube-usher.io/allow': '198.51.100.1', 'kube-usher.io/ingress-class': 'nginx' };
    const config = await reaches(
      await create(appConfig([entry('web', exposedIn(namespace))], { namespace, annotations })),
    );
    const ask = (allow, spec) =>
      cluster.api.patch(config, { metadata: { annotations: { 'kube-usher.io/allow': allow } }, spec });
    const listIs = (list) =>
      eventually(async () => expect((await get('Ingress', 'shop', namespace)).metadata.annotations[LIST]).toBe(list));
    await ask(null);
    await listIs(undefined);
    await banHost(cluster, ref('Ingress', 'shop', namespace));
    for (const allow of ['192.0.2.0/24', '192.0.2.1/32']) {
      await ask(allow, { services: [{ ...config.spec.services[0], ingress: { host: BANNED } }] });
      await listIs(allow);
    }
    await isTold(config, 'WriteFailed');
    await edit(config, config.spec);
  });

  test("a private Namespace's list goes to the Ingress, and not to the mesh route", async () => {
    const namespace = await cluster.namespace({
      labels: { ...MESH.labels, 'kube-usher.io/private': 'true' },
      annotations: { 'kube-usher.io/allow': '192.0.2.7' },
    });
    const recorder = await cluster.record('Ingress', { namespace });
    const annotations = { 'kube-usher.io/ingress-class': 'nginx' };
    await reaches(await create(appConfig([entry('web', exposedIn(namespace))], { namespace, annotations })));
    expect((await recorder.versions('shop'))[0].metadata.annotations[LIST]).toBe('192.0.2.7/32');
    expect(await namesIn(namespace)).toContain('VirtualService/shop-web');
  });
});

test('while its NetworkPolicy is rejected, an entry gets no Service and no Ingress', async () => {
  const namespace = await cluster.namespace();
  const hard = { 'count/networkpolicies.networking.k8s.io': '0' };
  const quota = await create({
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'none', namespace },
    spec: { hard },
  });
  await cluster.api.status(quota, { hard, used: hard });
  const policy = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { name: 'probe', namespace },
    spec: { podSelector: {} },
  };
  await eventually(() => expect(cluster.api.create(policy, { dryRun: true })).rejects.toThrow('quota'));

  const config = await create(appConfig([entry('web', { ...exposedIn(namespace), ...clients('x') })], { namespace }));
  await isTold(config, 'WriteFailed');
  await reaches(config, { status: 'False', reason: 'Progressing' });
  expect(await namesIn(namespace)).toEqual([]);
  await cluster.api.delete(quota);
  await reaches(config);
  expect(await namesIn(namespace)).toEqual(['Service/shop-web', 'Ingress/shop', 'NetworkPolicy/shop-service--web']);
});

describe('Istio', () => {
  test('a mesh route follows the injection label, and the NetworkPolicy is there with or without it', async () => {
    const namespace = await cluster.namespace(MESH);
    const setInjection = (value) =>
      cluster.api.patch(ref('Namespace', namespace), { metadata: { labels: { 'istio-injection': value } } });
    const config = await reaches(await create(appConfig([entry('web', clients('x'))], { namespace })));
    expect(await namesIn(namespace)).toEqual([
      'Service/shop-web',
      'NetworkPolicy/shop-service--web',
      'VirtualService/shop-web',
    ]);
    const host = `shop-web.${namespace}.svc.cluster.local`;
    expect((await get('VirtualService', 'shop-web', namespace)).spec).toMatchObject({
      hosts: [host],
      gateways: ['mesh'],
      http: [{ route: [{ destination: { host, port: { number: 80 } }, weight: 100 }] }],
    });

    await setInjection(null);
    await holds(namespace, ['Service/shop-web', 'NetworkPolicy/shop-service--web']);
    await setInjection('enabled');
    await holds(namespace, ['Service/shop-web', 'NetworkPolicy/shop-service--web', 'VirtualService/shop-web']);
    await edit(config, { services: [] });
    await holds(namespace, []);
  });
});

describe('coming from anthos-appconfig', () => {
  /** The objects that it makes: no labels, and the config as their controller. */
  function operatorsObjects({ apiVersion, kind, metadata: { name, namespace, uid } }, inMesh) {
    const ownerReferences = [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
    const meta = (childName) => ({ name: childName, namespace, ownerReferences });
    const ports = [{ name: 'http-default', port: 80, targetPort: 8080 }];
    const guard = (entryName) => ({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: meta(`shop-service--${entryName}`),
      spec: { podSelector: { matchLabels: { app: 'old' } }, ingress: [{ from: [{ podSelector: {} }] }] },
    });
    const route = (entryName) => ({
      apiVersion: 'networking.istio.io/v1beta1',
      kind: 'VirtualService',
      metadata: meta(`shop-${entryName}`),
      spec: { hosts: [`shop-${entryName}`], http: [{ route: [{ destination: { host: `shop-${entryName}` } }] }] },
    });
    const forEntry = (entryName) => [
      service({ ...meta(`shop-${entryName}`), spec: { type: 'NodePort', selector: { app: 'web-pods' }, ports } }),
      (inMesh ? route : guard)(entryName),
    ];
    return [ingress({ ...meta('shop'), className: null }), ...forEntry('web'), ...forEntry('removed')];
  }

  test.for([false, true])('its objects are adopted where they stand (Istio: %s)', async (inMesh) => {
    const namespace = await cluster.namespace(inMesh ? MESH : {});
    await cluster.usher.stop();
    const config = await create(appConfig([entry('web', { ...exposedIn(namespace), ...clients('x') })], { namespace }));
    const [oldIngress, oldService, oldThird] = await Promise.all(operatorsObjects(config, inMesh).map(create));
    await cluster.usher.start();
    await reaches(config);

    const adopted = ({ metadata: { uid } }, spec) => ({
      metadata: { uid, labels: { 'app.kubernetes.io/managed-by': 'kube-usher' } },
      spec,
    });
    expect(await objectsIn(namespace)).toMatchObject([
      adopted(oldService, oldService.spec),
      adopted(oldIngress, { rules: [{ http: rule(undefined, '/', 'shop-web').http }] }),
      ...(inMesh ? [{ kind: 'NetworkPolicy' }] : []),
      adopted(oldThird, inMesh ? { gateways: ['mesh'] } : { podSelector: { matchLabels: { app: 'web-pods' } } }),
    ]);
  });

  const folder = packagePath('../shared/data/appconfig');
  test.for([false, true])('each of its sample manifests becomes Ready (Istio: %s)', async (inMesh, { skip }) => {
    skip(!existsSync(folder), "anthos-appconfig's manifests are not at hand");
    const samples = readdirSync(folder).flatMap((file) => readManifests(`${folder}/${file}`));
    expect(samples).not.toEqual([]);
    const check = async ({ metadata, ...sample }) => {
      const namespace = await cluster.namespace({ ...ANY_HOST, ...(inMesh && MESH) });
      const config = await reaches(await create({ ...sample, metadata: { ...metadata, namespace } }));
      const { services, auth, allowedEgress } = sample.spec;
      const guarded = services.filter((each) => each.allowedClients);
      const expected = [
        ...services.map(({ name }) => `Service/${metadata.name}-${name}`),
        ...(services.some((each) => each.ingress) ? [`Ingress/${metadata.name}`] : []),
        ...(inMesh ? services.map(({ name }) => `VirtualService/${metadata.name}-${name}`) : []),
        ...guarded.map(({ name }) => `NetworkPolicy/${metadata.name}-service--${name}`),
      ];
      expect((await namesIn(namespace)).sort()).toEqual(expected.sort());
      if (auth || allowedEgress) await isTold(config, 'NotEnforced');
      // The other run of this test asks for the same hosts.
      if (services.some((each) => each.ingress)) await edit(config, { services: [] });
    };
    await Promise.all(samples.map(check));
  });
});

test.skipIf(!inject('binaries').controllerManager)(
  'objects that were orphaned stay, and go to the next config of that name',
  async () => {
    const namespace = await cluster.namespace();
    const manifest = appConfig([entry('web')], { namespace });
    await reaches(await create(manifest));
    const { uid } = (await get('Service', 'shop-web', namespace)).metadata;
    await cluster.api.delete(manifest, { propagationPolicy: 'Orphan' });
    await eventually(async () => expect(await cluster.api.get(manifest)).toBeUndefined());
    await cluster.idle();

    const next = await reaches(await create(manifest));

    const { metadata } = await get('Service', 'shop-web', namespace);
    expect(metadata).toMatchObject({ uid, ownerReferences: [{ uid: next.metadata.uid }] });
  },
);

test('a second pass and a restart write nothing, for any config in this file', async () => {
  const namespace = await cluster.namespace();
  const config = await reaches(
    await create(appConfig([entry('web', { ...exposedIn(namespace), ...clients('x') })], { namespace })),
  );
  const touch = () => cluster.api.patch(config, { metadata: { labels: { touched: 'yes' } } });
  expect(await cluster.writesDuring(touch)).toEqual([]);
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
});

test("without Istio's CRD a mesh app gets its Services and says what is missing, until the CRD comes", async () => {
  await cluster.removeCrds('istio');
  const namespace = await cluster.namespace(MESH);
  const config = await create(appConfig([entry('web')], { namespace }));
  await reaches(config, { status: 'False', reason: 'MissingApi' });
  expect(await get('Service', 'shop-web', namespace)).toBeDefined();

  await cluster.installCrds('istio');
  await reaches(config);
  expect(await get('VirtualService', 'shop-web', namespace)).toBeDefined();
});

test("under a Namespace's limit an exposed entry has a ClusterIP, also if it had a node port", async () => {
  const { api } = cluster;
  const namespace = await cluster.namespace({
    labels: { 'kube-usher.io/private': 'true' },
    annotations: { 'kube-usher.io/allow': '192.0.2.1' },
  });
  const apply = (...names) =>
    api.apply(
      appConfig(
        names.map((name) => entry(name, { ingress: { host: `${name}.${namespace}.test` } })),
        // This class needs node ports, so only the limit takes them away.
        { namespace, annotations: { 'kube-usher.io/ingress-class': 'alb' } },
      ),
    );
  const hasTypes = (...types) =>
    eventually(async () =>
      expect((await api.list('Service', { namespace })).map(({ spec }) => spec.type)).toEqual(types),
    );
  await apply('old');
  await hasTypes('NodePort');
  await api.patch(ref('Namespace', namespace), {
    metadata: { annotations: { 'kube-usher.io/allow-at-most': '192.0.2.0/24' } },
  });
  await hasTypes('ClusterIP');

  const { object, warnings } = await apply('old', 'new');
  expect(warnings).toEqual([]);
  await hasTypes('ClusterIP', 'ClusterIP');
  await cluster.idle();
  expect(readyOf(await api.get(object)).status).toBe('True');
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
});
