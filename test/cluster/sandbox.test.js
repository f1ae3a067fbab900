import { text } from 'node:stream/consumers';
import { describe, expect, inject, test } from 'vitest';
import { Api, Connection } from '../support/sandbox/index.js';
import { eventually, ingress, ingressClass, pod, ref, service, useCluster } from '../support/index.js';

const binaries = inject('binaries');
const cluster = useCluster({
  usher: false,
  crds: ['traefik', 'gateway-api'],
  traefik: ['nginx', 'ingress', 'crd', 'gateway'],
});

const configMap = (namespace, data) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'settings', namespace },
  data,
});

describe('the admin client', () => {
  test('writes and reads in every way', async () => {
    const { api } = cluster;
    const namespace = await cluster.namespace();
    const settings = ref('ConfigMap', 'settings', namespace);
    await api.create(configMap(namespace, { a: '1' }), { dryRun: true });
    expect(await api.get(settings)).toBeUndefined();

    await api.apply(configMap(namespace, { a: '1', b: '2' }));
    await expect(api.create(configMap(namespace))).rejects.toMatchObject({ code: 409 });
    await expect(api.apply(configMap(namespace, { a: '9' }), { fieldManager: 'other' })).rejects.toThrow('conflict');
    expect((await api.patch(settings, { data: { a: null } })).object.data).toEqual({ b: '2' });
    await api.replace(configMap(namespace, { c: '3' }));
    expect(await api.list('ConfigMap', { namespace })).toMatchObject([configMap(namespace, { c: '3' })]);

    await api.delete(settings);
    expect(await api.get(settings)).toBeUndefined();
  });

  test('writes a status, and never takes a misspelt kind or a missing name for an absent object', async () => {
    const { object } = await cluster.api.create(pod({ namespace: await cluster.namespace() }));
    await cluster.api.status(object, { phase: 'Succeeded' });
    expect((await cluster.api.get(object)).status.phase).toBe('Succeeded');
    await expect(cluster.api.get(ref('Pood', 'game'))).rejects.toThrow('does not serve the kind Pood');
    await expect(cluster.api.delete(ref('Pod'))).rejects.toThrow('has no name');
  });

  test('gives the warnings that kubectl prints', async () => {
    const manifest = { ...configMap(await cluster.namespace()), größe: 1, colour: 2 };
    const { warnings } = await cluster.api.create(manifest, { dryRun: true });
    expect(warnings.toSorted()).toEqual(['unknown field "colour"', 'unknown field "größe"']);
    const { stderr } = await cluster.kubectl(['create', '--validate=warn', '-f', '-'], JSON.stringify(manifest));
    for (const warning of warnings) expect(stderr).toContain(`Warning: ${warning}`);
  });
});

describe('the control plane', () => {
  test('is dual-stack', async () => {
    const spec = { ipFamilyPolicy: 'RequireDualStack' };
    const { object } = await cluster.api.create(service({ namespace: await cluster.namespace(), spec }));
    expect(object.spec.ipFamilies).toEqual(['IPv4', 'IPv6']);
  });

  test.skipIf(!binaries.controllerManager)('collects garbage', async () => {
    const namespace = await cluster.namespace();
    const { object: owner } = await cluster.api.create(pod({ namespace }));
    const ownerReferences = [{ apiVersion: 'v1', kind: 'Pod', name: 'game', uid: owner.metadata.uid }];
    const { object: child } = await cluster.api.create(service({ namespace, ownerReferences }));
    await cluster.api.delete(owner);
    await eventually(async () => expect(await cluster.api.get(child)).toBeUndefined());
  });

  test('serves CRDs when they are installed, and not when they are removed', async () => {
    const names = ['istio', 'agones', 'emissary', 'cert-manager', 'usher'];
    await cluster.installCrds(...names);
    const kinds = ['VirtualService', 'GameServer', 'Mapping', 'Certificate', 'AppEnvConfigTemplateV2'];
    for (const kind of kinds) expect(await cluster.api.list(kind)).toEqual([]);
    await cluster.removeCrds(...names);
    for (const kind of kinds) await eventually(() => expect(cluster.api.list(kind)).rejects.toThrow());
  });
});

describe('the harness', () => {
  test('records every stored version', async () => {
    const namespace = await cluster.namespace();
    const recorder = await cluster.record('ConfigMap', { namespace });
    for (const step of ['1', '2', '3']) await cluster.api.apply(configMap(namespace, { step }));
    expect((await recorder.versions('settings')).map(({ data }) => data.step)).toEqual(['1', '2', '3']);
    await cluster.api.delete(configMap(namespace));
    expect((await recorder.changes()).map(({ type }) => type)).toEqual(['ADDED', 'MODIFIED', 'MODIFIED', 'DELETED']);
  });

  test("finds an object's Events by reason", async () => {
    const namespace = await cluster.namespace();
    const report = (name, reason) =>
      cluster.api.create({
        apiVersion: 'v1',
        kind: 'Event',
        metadata: { generateName: 'event-', namespace },
        involvedObject: { kind: 'Ingress', name, namespace },
        reason,
      });
    await Promise.all([report('web', 'One'), report('web', 'Two'), report('other', 'One')]);
    expect(await cluster.events(ingress({ namespace }))).toHaveLength(2);
    expect(await cluster.events(ingress({ namespace }), 'One')).toMatchObject([{ reason: 'One' }]);
  });
});

describe.skipIf(!binaries.traefik)('Traefik tells clients apart', () => {
  const traefikObject = (kind, metadata, spec) => ({ apiVersion: 'traefik.io/v1alpha1', kind, metadata, spec });
  const gatewayObject = (kind, metadata, spec) => ({
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind,
    metadata,
    spec,
  });
  const office = (namespace) =>
    traefikObject('Middleware', { name: 'office', namespace }, { ipAllowList: { sourceRange: ['127.0.0.2/32'] } });

  const routes = {
    nginx: (namespace, host) => [
      ingressClass(),
      ingress({ namespace, host, annotations: { 'nginx.ingress.kubernetes.io/whitelist-source-range': '127.0.0.2' } }),
    ],
    ingress: (namespace, host) => {
      const annotations = { 'traefik.ingress.kubernetes.io/router.middlewares': `${namespace}-office@kubernetescrd` };
      return [
        ingressClass({ name: 'traefik', controller: 'traefik.io/ingress-controller' }),
        office(namespace),
        ingress({ namespace, host, className: 'traefik', annotations }),
      ];
    },
    gateway: (namespace, host) => {
      const metadata = { name: 'web', namespace };
      const listeners = [{ name: 'web', protocol: 'HTTP', port: cluster.traefik.port }];
      const rule = {
        filters: [{ type: 'ExtensionRef', extensionRef: { group: 'traefik.io', kind: 'Middleware', name: 'office' } }],
        backendRefs: [{ group: 'traefik.io', kind: 'TraefikService', name: 'web' }],
      };
      return [
        office(namespace),
        traefikObject('TraefikService', metadata, { weighted: { services: [{ name: 'web', port: 'http' }] } }),
        gatewayObject('GatewayClass', { name: 'traefik' }, { controllerName: 'traefik.io/gateway-controller' }),
        gatewayObject('Gateway', metadata, { gatewayClassName: 'traefik', listeners }),
        gatewayObject('HTTPRoute', metadata, { parentRefs: [{ name: 'web' }], hostnames: [host], rules: [rule] }),
      ];
    },
  };

  test.each(Object.keys(routes))('with its %s provider', async (provider) => {
    const { api, traefik } = cluster;
    const namespace = await cluster.namespace();
    const host = `${provider}.test`;
    for (const manifest of [traefik.backend('web', namespace), ...routes[provider](namespace, host)]) {
      await api.apply(manifest);
    }
    const probe = (from) => traefik.probe({ host, path: '/cart', from });
    await eventually(async () => expect(await probe('127.0.0.2')).toEqual({ status: 200, body: '/cart' }));
    expect((await probe('127.0.0.3')).status).toBe(403);
  });
});

test('the API server comes back on its port with its data', async () => {
  const { object } = await cluster.api.create(configMap(await cluster.namespace(), { a: '1' }));
  await cluster.sandbox.restartApiServer(() => expect(cluster.api.get(object)).rejects.toThrow());
  expect(await cluster.api.get(object)).toEqual(object);
});

describe('an installation', () => {
  // It leaves a webhook that nothing serves.
  const cluster = useCluster({ usher: false, controllerManager: false });

  test('has the shipped rights, is audited, and fails closed until Usher starts', async () => {
    await cluster.installUsher({ start: false });
    const asUsher = new Api(new Connection(cluster.installation.credentials));
    const namespace = await cluster.namespace();
    await eventually(() => asUsher.list('Ingress'));
    await expect(asUsher.list('Secret')).rejects.toMatchObject({ code: 403 });
    const watch = { query: { watch: 'true', resourceVersion: '0', timeoutSeconds: '1' } };
    await text(await asUsher.connection.open('/api/v1/services', watch));
    await asUsher.delete(service({ namespace }));
    asUsher.connection.close();
    const user = 'system:serviceaccount:kube-usher:kube-usher';
    await eventually(() => expect(cluster.writes()).toMatchObject([{ user, verb: 'delete', namespace, name: 'web' }]));
    expect(cluster.requests().filter(({ verb }) => verb === 'watch')).toHaveLength(1);

    const guarded = ingress({ namespace, annotations: { 'kube-usher.io/allow': 'office' } });
    await eventually(() => expect(cluster.api.create(guarded, { dryRun: true })).rejects.toThrow('connection refused'));
  });
});
