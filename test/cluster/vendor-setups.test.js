// The vendors' ordinary set-ups on their CRDs, in both orders of creation. The proxies do not run here.
import { beforeAll, describe, expect, test } from 'vitest';
import { standIn } from '../../src/demo/sandbox/stand-in.ts';
import { ALLOW, asking, ingressClasses, loadBalancer, PRIVATE, solver } from '../support/allowlist.js';
import { expectSameVersion } from '../support/apply-again.js';
import { allowing, ENVOY, gatewayClass, gatewayNamed, GROUP, listener, LOGIN } from '../support/gateways.js';
import { routeOn, securityPolicy, targeting } from '../support/gateways.js';
import { eventually, ingress, ingressClass, providers, useCluster } from '../support/index.js';
import { applyAll } from '../support/sandbox/index.js';
import { httpProxy, ipPolicy, kongConsumer, kongPlugin } from '../support/vendors.js';

const [OFFICE, DESK, VPN] = ['198.51.100.0/24', '198.51.100.7/32', '203.0.113.0/24'];

const cluster = useCluster({ crds: ['gateway-api', 'envoy-gateway', 'contour', 'kong'], controllerManager: false });

beforeAll(async () => {
  await applyAll(cluster.api, [
    standIn(GROUP, 'TCPRoute', ['v1alpha2']),
    standIn('configuration.konghq.com', 'KongConsumer', ['v1']),
    providers({ office: OFFICE }),
    gatewayClass('envoy', ENVOY),
    ...ingressClasses(),
    ingressClass({ name: 'contour', controller: 'projectcontour.io/ingress-controller' }),
    ingressClass({ name: 'kong', controller: 'ingress-controllers.konghq.com/kong' }),
  ]);
  // A new process finds the two CRDs at once.
  await cluster.usher.restart();
});

const privateNamespace = () => cluster.namespace({ labels: PRIVATE, annotations: { [ALLOW]: 'office' } });

async function create(...objects) {
  for (const object of objects) {
    await cluster.api.create(object);
    await cluster.idle();
  }
}

/** Makes a private Namespace with a Gateway. */
async function onEnvoy(listeners = [listener()]) {
  const namespace = await privateNamespace();
  const gateway = gatewayNamed('envoy', { namespace, spec: { listeners } });
  await create(gateway);
  const policy = (target, spec) =>
    securityPolicy({ ...targeting(target), ...spec }, { namespace, name: target.metadata.name });
  const generated = async () =>
    (await cluster.api.list('SecurityPolicy', { namespace }))
      .filter(({ metadata }) => metadata.name.startsWith('usher-'))
      .map(({ spec }) => spec);
  return { namespace, gateway, policy, generated };
}

describe.each([
  ['in one order', (a, b) => [a, b]],
  ['in the other order', (a, b) => [b, a]],
])('%s', (_, ordered) => {
  async function expectClash(a, b, message) {
    const [first, second] = ordered(a, b);
    await create(first);
    await expect(cluster.api.create(second)).rejects.toThrow(message);
  }

  test("a route under a Gateway's list admits those whom both admit, and follows that list", async () => {
    const { namespace, gateway, policy, generated } = await onEnvoy();
    await create(...ordered(routeOn(gateway, { namespace }), policy(gateway, allowing(DESK, VPN))));
    await eventually(async () => expect(await generated()).toMatchObject([allowing(DESK)]));
    await cluster.api.patch(policy(gateway), { spec: allowing(OFFICE, VPN) });
    await eventually(async () => expect(await generated()).toMatchObject([allowing(OFFICE)]));
  });

  test("a CORS policy does not open a private Namespace's route under a Gateway's list", async () => {
    const { namespace, gateway, policy } = await onEnvoy();
    const route = routeOn(gateway, { namespace });
    await create(policy(gateway, allowing(OFFICE)));
    await expectClash(route, policy(route, { cors: { allowOrigins: ['https://www.example.com'] } }), 'takes only one');
  });

  test('a TCPRoute has a list beside a login on its Gateway, and its listener to itself', async () => {
    const { namespace, gateway, policy, generated } = await onEnvoy([listener('db', { protocol: 'TCP', port: 5432 })]);
    const spec = { hostnames: undefined, rules: [{ backendRefs: [{ name: 'db', port: 5432 }] }] };
    const tcpRoute = (rest) => ({
      ...routeOn(gateway, { kind: 'TCPRoute', namespace, spec, ...rest }),
      apiVersion: `${GROUP}/v1alpha2`,
    });
    await create(...ordered(tcpRoute(), policy(gateway, LOGIN)));
    expect(await generated()).toEqual([{ ...targeting(tcpRoute()), ...allowing(OFFICE) }]);
    await expect(cluster.api.create(tcpRoute({ name: 'open', allow: '0.0.0.0/0, ::/0' }))).rejects.toThrow(
      'same listener',
    );

    await cluster.api.patch(tcpRoute(), { metadata: { annotations: { [ALLOW]: VPN } } });
    await eventually(async () => expect(await generated()).toMatchObject([allowing(VPN)]));
    await cluster.api.delete(tcpRoute());
    await eventually(async () => expect(await generated()).toEqual([]));
  });

  test("Contour's root lets a challenge through while its solver exists", async () => {
    const namespace = await privateNamespace();
    const [host, path] = [`${namespace}.test`, '/.well-known/acme-challenge/token'];
    const root = httpProxy({ namespace, virtualhost: { fqdn: host, tls: { secretName: 'tls' } } });
    const challenge = solver({ namespace, host, className: 'contour', paths: [path] });
    for (const object of ordered(root, challenge)) await cluster.api.apply(object);
    const opened = {
      conditions: [{ exact: path }],
      permitInsecure: true,
      ipAllowPolicy: [{ cidr: '0.0.0.0/0' }, { cidr: '::/0' }],
    };
    const virtualhost = { ipAllowPolicy: ipPolicy(OFFICE) };
    await eventually(async () =>
      expect((await cluster.api.get(root)).spec).toMatchObject({ virtualhost, routes: [...root.spec.routes, opened] }),
    );
    await cluster.idle();
    // The first update stores the CRD's default status, whatever else it does.
    const { object: before } = await cluster.api.apply(root);
    expect(before.spec.routes).toMatchObject([...root.spec.routes, opened]);
    await expectSameVersion(cluster.api, before, (await cluster.api.apply(root)).object);
    await cluster.api.delete(challenge);
    await eventually(async () => expect((await cluster.api.get(root)).spec.routes).toEqual(root.spec.routes));
  });

  test.each([
    { directResponsePolicy: { statusCode: 200, body: 'secret' } },
    { requestRedirectPolicy: { hostname: 'inside.test' } },
  ])('an included HTTPProxy with a list and %j does not go with a public root', async (action) => {
    const namespace = await cluster.namespace();
    const routes = [{ ...action, services: undefined }];
    const leaf = httpProxy({ name: 'admin', namespace, allow: 'office', virtualhost: false, routes });
    await expectClash(httpProxy({ namespace, includes: [leaf] }), leaf, 'Contour ignores the list');
  });

  test("a KongConsumer does not take the plugin of a private Namespace's Ingress", async () => {
    const namespace = await privateNamespace();
    await create(kongPlugin({ name: 'office', namespace, allow: 'office' }));
    const route = ingress({ namespace, className: 'kong', annotations: { 'konghq.com/plugins': 'office' } });
    await expectClash(route, kongConsumer('office', { namespace }), /CannotProtect.*KongPlugin/);
  });

  const AWS = 'service.beta.kubernetes.io/aws-load-balancer';
  test.each([
    { [`${AWS}-extra-security-groups`]: 'sg-1' },
    { [`${AWS}-inbound-sg-rules-on-private-link-traffic`]: 'off' },
    {
      [`${AWS}-disable-nlb-sg`]: 'true',
      [`${AWS}-nlb-target-type`]: 'instance',
      [`${AWS}-target-group-attributes`]: 'preserve_client_ip.enabled=false',
    },
  ])('a request does not go with %j', async (settings) => {
    const [first, second] = ordered({ [ALLOW]: 'office' }, settings);
    const { object } = await cluster.api.create(
      loadBalancer({ namespace: await cluster.namespace(), annotations: first }),
    );
    await expect(cluster.api.patch(object, { metadata: { annotations: second } })).rejects.toThrow(
      Object.keys(settings)[0],
    );
  });
});

test("the public path in a user's SecurityPolicy stays open", async () => {
  const open = {
    action: 'Allow',
    operation: { path: { type: 'PathPrefix', value: '/webhook' } },
    principal: { clientCIDRs: ['0.0.0.0/0'] },
  };
  const spec = { ...targeting(routeOn([])), authorization: { rules: [open, { action: 'Allow' }] } };
  const { object } = await cluster.api.create(
    securityPolicy(spec, { namespace: await cluster.namespace(), allow: 'office' }),
  );
  expect(object.spec.authorization.rules).toMatchObject([open, ...allowing(OFFICE).authorization.rules]);
});

test("an ALB's list is merged, and one past the quota is warned of", async () => {
  const namespace = await cluster.namespace();
  const every = (step) => Array.from({ length: 64 }, (_, i) => `10.0.0.${i * step}`).join();
  const merged = await cluster.api.create(asking(every(1), { namespace, className: 'alb' }));
  expect([merged.object.metadata.annotations['alb.ingress.kubernetes.io/inbound-cidrs'], merged.warnings]).toEqual([
    '10.0.0.0/26',
    [],
  ]);
  const { warnings } = await cluster.api.create(asking(every(2), { namespace, name: 'many', className: 'alb' }));
  expect(warnings.join()).toContain('takes 64 rules');
});
