import { once } from 'node:events';
import { beforeAll, expect, inject, test } from 'vitest';
import { WebSocket } from 'ws';
import { createAuthority, issueCertificate } from '../../src/certs/issue.ts';
import { applyAll, startTraefik } from '../support/sandbox/index.js';
import { slicesOf } from '../support/copies.js';
import { eventually, ingress, ingressClass, ref, useCluster } from '../support/index.js';
import { startPodServer, whyNoPodNetwork } from '../support/pod-network.js';
import { gamePod, gateway, keys, marksOf, stepsOn } from '../support/routing.js';
import { answers, OFFICE, STRANGER } from '../support/sites.js';

const { traefik, controllerManager } = inject('binaries');
const obstacle = traefik && controllerManager ? await whyNoPodNetwork() : 'needs Traefik and the controller manager';
const cluster = obstacle ?? useCluster({ crds: ['traefik', 'gateway-api'] });
const { stored, gone, marked, reported, annotate } = stepsOn(cluster);
const TRAEFIK = ingressClass({ name: 'traefik', controller: 'traefik.io/ingress-controller' });

let securePort;
beforeAll(async () => {
  if (obstacle) return;
  securePort = await cluster.sandbox.workspace.port();
  const args = [`--entrypoints.secure.address=127.0.0.1:${securePort}`];
  cluster.traefik = await startTraefik(cluster.sandbox, ['ingress', 'crd', 'gateway'], args);
});

/** Creates the pod, and does the kubelet's part: starts its server and reports its address. */
async function runPod(manifest) {
  const podIP = await startPodServer(cluster.sandbox.workspace, manifest.metadata.labels.synth, 7654);
  // Only a pod on a known Node becomes an endpoint.
  await cluster.api.apply({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'node' } });
  const { object } = await cluster.api.create({ ...manifest, spec: { ...manifest.spec, nodeName: 'node' } });
  const conditions = [{ type: 'Ready', status: 'True' }];
  await cluster.api.status(object, { phase: 'Running', podIP, podIPs: [{ ip: podIP }], conditions });
  return object;
}

/** Connects to Traefik on loopback, whatever the URL's host is. A certificate is checked against that host. */
async function connect(url, options) {
  const { protocol, hostname, port, pathname } = new URL(url);
  const socket = new WebSocket(`${protocol}//127.0.0.1:${port}${pathname}`, {
    headers: { host: hostname },
    servername: hostname,
    handshakeTimeout: 10_000,
    ...options,
  });
  await once(socket, 'open');
  return socket;
}

async function ask(socket) {
  socket.send('hello');
  return String((await once(socket, 'message'))[0]);
}

async function talk(host, path, localAddress) {
  const socket = await connect(`ws://${host}:${cluster.traefik.port}${path}`, { localAddress });
  return ask(socket).finally(() => socket.close());
}

test.for([
  ['httproute', { gateway: 'edge' }, (path) => path.slice('/game/abc'.length) || '/'],
  ['ingress', { 'ingress-class': 'traefik' }, (path) => path],
])('a WebSocket reaches its own pod, and no other, by an %s', async ([route, asks, seen], { skip }) => {
  skip(obstacle !== undefined, obstacle);
  const { api } = cluster;
  const namespace = await cluster.namespace();
  const host = `${route}.test`;
  await api.apply(TRAEFIK);
  await applyAll(api, gateway(namespace, { port: cluster.traefik.port }));
  const start = (id) => runPod(gamePod(id, { route, host, ...asks }, { name: id, namespace }));

  const abc = await start('abc');
  await eventually(async () => expect(marksOf(await api.get(abc))).toEqual({ ready: 'abc', url: `${host}/game/abc` }));
  for (const path of ['/game/abc', '/game/abc/room']) {
    await eventually(async () => expect(await talk(host, path)).toBe(`abc ${seen(path)} hello`));
  }
  await expect(talk(host, '/game/abcd')).rejects.toThrow('404');

  await start('abcd');
  await eventually(async () => expect(await talk(host, '/game/abcd')).toMatch(/^abcd /));

  await api.patch(abc, { metadata: { annotations: { 'kube-usher.io/allow': '127.0.0.2' } } });
  await eventually(() => expect(talk(host, '/game/abc', '127.0.0.3')).rejects.toThrow('403'));
  expect(await talk(host, '/game/abc', '127.0.0.2')).toMatch(/^abc /);
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);

  await api.delete(abc, { gracePeriodSeconds: 0 });
  await eventually(() => expect(talk(host, '/game/abc', '127.0.0.2')).rejects.toThrow('404'));
  expect(await talk(host, '/game/abcd')).toMatch(/^abcd /);
});

test.for([
  ['httproute', { gateway: 'edge' }, '/checkout'],
  // Among Ingresses, Traefik prefers the longer rule, in which the host counts too.
  ['ingress', { 'ingress-class': 'traefik' }, '/checkout/payment/confirm/order'],
])(
  "an %s with no host takes a path on another Namespace's host only if its own permits that",
  async ([route, asks, path], { skip }) => {
    skip(obstacle !== undefined, obstacle);
    const { api, traefik } = cluster;
    const host = `shop-${route}.test`;
    const [shop, other] = [await cluster.namespace(), await cluster.namespace()];
    const listeners = [
      { name: 'web', protocol: 'HTTP', port: traefik.port, allowedRoutes: { namespaces: { from: 'All' } } },
    ];
    await applyAll(api, [TRAEFIK, ...gateway(shop, { listeners })]);
    const shared = { route, ...asks, ...(asks.gateway && { gateway: `${shop}/edge` }) };
    const start = (id, namespace, settings) => runPod(gamePod(id, { ...shared, ...settings }, { name: id, namespace }));
    const reaches = (id) => eventually(async () => expect(await talk(host, `${path}/1`)).toMatch(RegExp(`^${id} `)));
    await start('shop', shop, { host, path: '/' });
    await reaches('shop');
    await reported(await start('other', other, { path }), 'HostNotAllowed');
    await reaches('shop');

    await annotate(ref('Namespace', other), { 'reserved-hosts': '*' });
    await reaches('other');
    await annotate(ref('Namespace', other), { 'reserved-hosts': `other-${route}.test` });
    await reaches('shop');
  },
);

test("a Service takes no path on a hand-written Ingress's host, until both Namespaces reserve it", async ({ skip }) => {
  skip(obstacle !== undefined, obstacle);
  const { api } = cluster;
  const [namespace, tenant] = [await cluster.namespace(), await cluster.namespace()];
  const checkout = { host: 'taken.test', path: '/checkout' };
  const site = ingress({ namespace, className: 'traefik', host: checkout.host, annotations: keys({ allow: OFFICE }) });
  await applyAll(api, [TRAEFIK, cluster.traefik.backend('web', namespace), site]);
  await answers(cluster, checkout, { [OFFICE]: 200, [STRANGER]: 403 });

  const { object } = await api.create(cluster.traefik.backend('x', tenant));
  const { warnings } = await annotate(object, { route: 'ingress', 'ingress-class': 'traefik', ...checkout });
  expect(warnings).toEqual([expect.stringMatching(`HostNotAllowed.* Ingress ${namespace}/web serves`)]);
  await cluster.idle();
  expect(await api.list('Ingress', { namespace: tenant })).toEqual([]);
  await answers(cluster, checkout, { [OFFICE]: 200, [STRANGER]: 403 });

  for (const each of [tenant, namespace]) await annotate(ref('Namespace', each), { 'reserved-hosts': checkout.host });
  await answers(cluster, checkout, { [STRANGER]: 200 });
});

test("wss reaches a match on its own subdomain, ws does not, and a socket survives the pod's drain", async ({
  skip,
}) => {
  skip(obstacle !== undefined, obstacle);
  const { api } = cluster;
  const namespace = await cluster.namespace();
  const authority = await createAuthority(1);
  const { cert, key } = await issueCertificate(authority, ['*.play.test'], 1);
  await api.create({
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/tls',
    metadata: { name: 'wildcard', namespace },
    stringData: { 'tls.crt': cert, 'tls.key': key },
  });
  const listeners = [
    { name: 'web', protocol: 'HTTP', port: cluster.traefik.port },
    {
      name: 'wss',
      protocol: 'HTTPS',
      port: securePort,
      hostname: '*.play.test',
      tls: { certificateRefs: [{ name: 'wildcard' }] },
    },
  ];
  await applyAll(api, gateway(namespace, { listeners }));
  const asks = { route: 'httproute', gateway: 'edge', host: '{id}.play.test', path: '/', timeout: '30s' };
  const pod = await runPod(gamePod('QX7K', asks, { namespace }));
  await eventually(async () => expect(await talk('qx7k.play.test', '/')).toBe('QX7K / hello'));

  await api.patch(pod, { metadata: { annotations: { 'kube-usher.io/listener': 'wss' } } });
  await eventually(() => expect(talk('qx7k.play.test', '/')).rejects.toThrow('404'));
  const url = `https://qx7k.play.test:${securePort}/`;
  await stored(pod, { metadata: { annotations: { 'kube-usher.io/public-url': url } } });
  const socket = await eventually(() => connect(url, { ca: authority.cert }));
  expect(await ask(socket)).toBe('QX7K / hello');

  const [service] = await api.list('Service', { namespace });
  await api.delete(pod, { gracePeriodSeconds: 3600 });
  await marked(pod, {});
  await eventually(async () =>
    expect(await slicesOf(api, service)).toMatchObject([{ endpoints: [{ conditions: { terminating: true } }] }]),
  );
  // Traefik has seen the drain once it serves a pod that was created after it.
  await runPod(gamePod('later', asks, { name: 'later', namespace }));
  await eventually(async () => expect(await talk('later.play.test', '/')).toBe('later / hello'));
  await stored({ ...service, apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute' });
  expect(await ask(socket)).toBe('QX7K / hello');
  socket.close();

  await api.delete(pod, { gracePeriodSeconds: 0 });
  await gone(service);
});
