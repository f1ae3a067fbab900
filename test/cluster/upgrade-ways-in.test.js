// What an upgrade from 0.1.0 does to the kinds that it left open in private Namespaces.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { applyAll, packagePath, readManifests } from '../support/sandbox/index.js';
import { ALLOW, EVERYONE, MANAGED_KEYS, PRIVATE } from '../support/allowlist.js';
import { ENVOY, gatewayClass, gatewayNamed, routeOn } from '../support/gateways.js';
import { eventually, providers, useCluster, usher } from '../support/index.js';
import { httpProxy, ingressRoute, ingressRouteTcp, kongPlugin, networkPolicy } from '../support/vendors.js';
import { openShiftRoute, ROUTER_KEYS } from '../support/vendors.js';

const [{ webhookPaths }] = readManifests(packagePath('test/releases/0.1.0/offered.yaml'));
const crds = ['traefik', 'gateway-api', 'envoy-gateway', 'contour', 'openshift', 'kong'];
const cluster = useCluster({ crds, controllerManager: false, usher: false });

const [traefik, envoy] = [gatewayNamed('traefik'), gatewayNamed('envoy')];
const CLOSED = [
  ingressRoute(),
  ingressRouteTcp(),
  httpProxy(),
  openShiftRoute(),
  routeOn(traefik, { kind: 'GRPCRoute' }),
  routeOn(envoy, { kind: 'GRPCRoute', name: 'envoy' }),
];
const LEFT = {
  unprotectable: httpProxy({
    name: 'tcp',
    virtualhost: { fqdn: 'tcp.test' },
    spec: { tcpproxy: { services: [{ name: 'web', port: 443 }] } },
  }),
  protected: openShiftRoute({
    name: 'by-hand',
    spec: { host: 'by-hand.test' },
    annotations: { [ROUTER_KEYS[1]]: '203.0.113.0/24' },
  }),
};
const OPEN_ON_PURPOSE = ingressRoute({ name: 'public', host: 'public.test', allow: EVERYONE });

const idOf = ({ kind, name, metadata }) => `${kind}/${name ?? metadata.name}`;

async function statesInAudit() {
  const { stdout } = await usher(['audit', '-o', 'json', '--kubeconfig', cluster.sandbox.kubeconfig]);
  return Object.fromEntries(JSON.parse(stdout).objects.map((row) => [idOf(row), row.state]));
}

const expectedStates = (closed, onPurpose) => ({
  ...Object.fromEntries(CLOSED.map((each) => [idOf(each), closed])),
  ...Object.fromEntries(Object.entries(LEFT).map(([state, each]) => [idOf(each), state])),
  [idOf(OPEN_ON_PURPOSE)]: onPurpose,
});

// No webhook entry of 0.1.0 names these kinds, so it stores them as they are.
beforeAll(async () => {
  for (const name of ['kube-usher', 'edge']) await cluster.namespace({ name });
  await cluster.namespace({ name: 'shop', labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
  const classes = [gatewayClass('traefik', 'traefik.io/gateway-controller'), gatewayClass('envoy', ENVOY)];
  const given = [providers({ office: '198.51.100.0/24' }), ...classes, traefik, envoy];
  await applyAll(cluster.api, [...given, ...CLOSED, ...Object.values(LEFT), OPEN_ON_PURPOSE]);
});

async function auditShowsWhatWillBeClosed() {
  expect(await statesInAudit()).toEqual(expectedStates('out-of-step', 'out-of-step'));
}

async function oldReplicaStoresNothingOpen() {
  await cluster.installUsher({ start: false });
  // Like 0.1.0, it has no objection to a kind that it does not know, and answers 404 at a path that it does not know.
  const [key, cert] = ['tls.key', 'tls.crt'].map((file) => readFileSync(`${cluster.installation.certPath}/${file}`));
  const old = createServer({ key, cert }, async (request, response) => {
    const { apiVersion, kind, request: review } = await json(request);
    response.writeHead(webhookPaths.includes(request.url.split('?')[0]) ? 200 : 404, {
      'content-type': 'application/json',
    });
    response.end(JSON.stringify({ apiVersion, kind, response: { uid: review.uid, allowed: true } }));
  });
  await once(old.listen(cluster.usher.ports.webhook, '127.0.0.1'), 'listening');
  const stopOld = () => old.close().closeAllConnections();
  onTestFinished(stopOld);

  const create = (object, namespace, annotations) =>
    cluster.api.create({ ...object, metadata: { name: 'new', namespace, annotations } }, { dryRun: true });
  const notFound = /failed calling webhook.*could not find the requested resource/;
  await eventually(() => expect(create(CLOSED[0], 'shop')).rejects.toThrow(notFound));
  for (const object of CLOSED) {
    await expect(create(object, 'shop'), idOf(object)).rejects.toThrow(notFound);
    await create(object, 'default');
  }
  for (const object of [...CLOSED, networkPolicy(), kongPlugin()])
    await expect(create(object, 'default', { [ALLOW]: 'office' }), idOf(object)).rejects.toThrow(notFound);
  stopOld();
}

async function newReplicaClosesJustThat() {
  await cluster.usher.start();
  await cluster.idle();
  expect(await statesInAudit()).toEqual(expectedStates('protected', 'public'));
  for (const object of Object.values(LEFT))
    expect((await cluster.api.get(object)).metadata.annotations?.[MANAGED_KEYS]).toBeUndefined();
}

test('an upgrade closes what the audit foretold, and stores nothing open meanwhile', { timeout: 240_000 }, async () => {
  await auditShowsWhatWillBeClosed();
  await oldReplicaStoresNothingOpen();
  await newReplicaClosesJustThat();
});
