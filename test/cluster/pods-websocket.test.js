import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { WebSocket } from 'ws';
import { createAuthority, issueCertificate } from '../../src/certs/issue.ts';
import { applyAll, packagePath, readManifests, startTraefik } from '../support/sandbox/index.js';
import { slicesOf } from '../support/copies.js';
import { eventually, ingress, ingressClass, ref, useCluster, usher } from '../support/index.js';
import { startPodServer, whyNoPodNetwork } from '../support/pod-network.js';
import { agonesPod, gamePod, gameServer, gateway, keys, marksOf, stepsOn } from '../support/routing.js';
import { answers, OFFICE, STRANGER } from '../support/sites.js';

const { traefik, controllerManager } = inject('binaries');
const obstacle = traefik && controllerManager ? await whyNoPodNetwork() : 'needs Traefik and the controller manager';
const cluster = obstacle ?? useCluster({ crds: ['agones', 'traefik', 'gateway-api'] });
const { stored, gone, marked, reported, annotate, allocate, callReady } = stepsOn(cluster);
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
  const podIP = await startPodServer(
    cluster.sandbox.workspace,
    manifest.metadata.labels.synth ?? manifest.metadata.name,
    7654,
  );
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

describe.skipIf(obstacle)('Agones', () => {
  const PLAYERS = ['127.0.0.2', '127.0.0.3', '127.0.0.4'];
  const [ANN, BOB] = PLAYERS;
  const example = (name) => readManifests(packagePath(`examples/game-servers/${name}.yaml`))[0];

  /** Starts servers of an example's Fleet on a host of their own. Their container declares a metrics port too. */
  async function startFleet(fleet, host, names, port = {}) {
    const namespace = await cluster.namespace();
    await cluster.api.apply(TRAEFIK);
    const { spec } = example(fleet).spec.template;
    Object.assign(spec.ports[0], port);
    Object.assign(spec.template.metadata.annotations, keys({ host, 'ingress-class': 'traefik' }));
    spec.template.spec.containers[0].ports = [{ name: 'metrics', containerPort: 9000 }];
    const servers = [];
    for (const name of names) {
      const { object } = await cluster.api.create(gameServer({ name, namespace }, spec));
      await runPod(agonesPod(object));
      servers.push(await callReady(object));
    }
    return servers;
  }

  /** The name of the server that answers, or the HTTP status. */
  const reached = (host, path, player) =>
    talk(host, path, player).then(
      (answer) => answer.split(' ')[0],
      (error) => /\d{3}$/.exec(error.message)?.[0] ?? error.message,
    );
  const reaches = (host, path, player, expected) =>
    eventually(async () => expect(await reached(host, path, player)).toBe(expected));

  /** Has the players connect again and again during the action. Returns all that each of them got. */
  async function seenDuring(host, path, players, action) {
    let isDone = false;
    const knocking = players.map(async (player) => {
      const seen = new Set();
      do seen.add(await reached(host, path, player));
      while (!isDone && (await setTimeout(20, true)));
      return [...seen];
    });
    await action().finally(() => (isDone = true));
    return Promise.all(knocking);
  }

  test("a room code that is used again leads each match's player to that match alone", async () => {
    const [host, path] = ['room.test', '/game/QX7K'];
    const [first, second] = await startFleet('fleet', host, ['first', 'second']);
    await allocate(first, { synth: 'QX7K' }, { allow: ANN });
    await reaches(host, path, ANN, 'first');
    const socket = await connect(`ws://${host}:${cluster.traefik.port}${path}`, { localAddress: ANN });

    const [ann, bob] = await seenDuring(host, path, [ANN, BOB], async () => {
      await allocate(second, { synth: 'QX7K' }, { allow: BOB });
      await reported(second, 'InvalidId');
      expect([await reached(host, path, ANN), await reached(host, path, BOB)]).toEqual(['first', '403']);

      await cluster.api.patch(first, { status: { state: 'Shutdown' } });
      await cluster.api.delete(ref('Pod', 'first', first.metadata.namespace), { gracePeriodSeconds: 600 });
      await marked(second, { ready: 'QX7K', url: host + path });
      await reaches(host, path, BOB, 'second');
      await reaches(host, path, ANN, '403');
    });
    expect(ann).not.toContain('second');
    expect(bob).not.toContain('first');
    expect(await ask(socket)).toMatch(/^first /);
    socket.close();

    // The second match ends while the first one's pod still drains.
    const later = await seenDuring(host, path, [ANN, BOB], async () => {
      await callReady(second);
      await cluster.idle();
      await reaches(host, path, ANN, '404');
    });
    expect(later.flat()).not.toContain('first');
  });

  test('one server plays three matches in a row, and each has only its own player', async () => {
    const host = 'reuse.test';
    const [server] = await startFleet('fleet', host, ['reused']);
    for (const [i, player] of PLAYERS.entries()) {
      const [id, path] = [`match${i}`, `/game/match${i}`];
      const earlier = PLAYERS.slice(0, i);
      const others = await seenDuring(host, path, PLAYERS.toSpliced(i, 1), async () => {
        const answer = JSON.stringify((await allocate(server, { synth: id }, { allow: player })).metadata.annotations);
        for (const trace of [...earlier, 'match']) expect(answer).not.toContain(trace);
        await marked(server, { ready: id, url: host + path });
        await reaches(host, path, player, 'reused');
        for (const [j, each] of earlier.entries()) expect(await reached(host, `/game/match${j}`, each)).toBe('404');
      });
      expect(others.flat()).not.toContain('reused');
      expect(marksOf(await callReady(server))).toEqual({});
    }
    await reaches(host, '/game/match2', PLAYERS[2], '404');
  });

  test("the warm Fleet's route exists before each of three matches, and is closed between them", async () => {
    const [host, path] = ['warm.test', '/game/warm'];
    const [server] = await startFleet('warm-fleet', host, ['warm']);
    const [{ key }] = example('warm-allocation').spec.selectors[0].matchExpressions;
    const isClosed = async () => {
      await stored(server, { metadata: { labels: { [key]: 'warm' } } });
      const [{ spec }] = await cluster.api.list('Middleware', { namespace: server.metadata.namespace });
      expect(spec.ipAllowList.sourceRange).toEqual(['192.0.2.1/32']);
      for (const player of PLAYERS) await reaches(host, path, player, '403');
    };
    await isClosed();
    for (const [i, player] of PLAYERS.entries()) {
      const [own, ...others] = await seenDuring(host, path, [player, ...PLAYERS.toSpliced(i, 1)], async () => {
        expect(marksOf(await allocate(server, {}, { allow: player })).url).toBe(host + path);
        await reaches(host, path, player, 'warm');
        await callReady(server);
        await isClosed();
      });
      expect(own).not.toContain('404');
      expect(others).toEqual([['403'], ['403']]);
    }
  });

  test("Agones's default host port keeps a game with a list from being ready or protected", async () => {
    const [server] = await startFleet('fleet', 'open.test', ['open'], { portPolicy: 'Dynamic' });
    await allocate(server, { synth: 'm1' }, { allow: ANN });
    await reported(server, 'CannotProtect');
    await reaches('open.test', '/game/m1', ANN, 'open');
    expect(await reached('open.test', '/game/m1', BOB)).toBe('403');
    await marked(server, {});
    const flags = ['--kubeconfig', cluster.sandbox.kubeconfig, '--only-namespace', server.metadata.namespace];
    const { code, stdout } = await usher(['audit', ...flags]);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/game-m1 .*unprotectable/)]);
  });
});
