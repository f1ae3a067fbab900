// Game servers as Agones makes them: their ports, and what happens between one match and the next.
import { describe, expect, test } from 'vitest';
import { MemoryView } from '../../../../src/core/memory-view.ts';
import { withAnnotations, withLabels } from '../../../../src/core/metadata.ts';
import { matches, Unknown } from '../../../../src/core/view.ts';
import { inWriteOrder } from '../../../../src/core/write-order.ts';
import { inspect, readEntry } from '../../../../src/features/allowlist/index.ts';
import { auditRows } from '../../../support/audit-rows.js';
import { contextOf, plannerOf } from '../../../support/config.js';
import { ingressClass } from '../../../support/objects.js';
import { Rehearsal } from '../../../support/rehearsal.js';
import { agonesPod, allocation, gamePod, gameServer, keys, marksOf, namespaceWith } from '../../../support/routing.js';
import { gameController } from '../../../../src/features/pods/game-controller.ts';
import { gameServerController } from '../../../../src/features/pods/game-server-controller.ts';
import { hostPortsOf } from '../../../../src/features/pods/host-ports.ts';
import { reconcilePod } from '../../../../src/features/pods/pod.ts';

const [ANN, BOB] = ['203.0.113.2', '203.0.113.3'];
const TRAEFIK = { route: 'ingress', 'ingress-class': 'traefik', host: 'play.test' };
const BALANCED = { 'service-type': 'LoadBalancer' };
const WS = { name: 'ws', portPolicy: 'None', protocol: 'TCP', containerPort: 7654 };
const UDP = { name: 'game', portPolicy: 'None', containerPort: 7777 };
const BOTH = { name: 'game', protocol: 'TCPUDP', containerPort: 7654 };
const GOING = { deletionTimestamp: '2026-01-02T00:00:00Z' };

const newCluster = () =>
  new Rehearsal('--allowed-service-types=ClusterIP,LoadBalancer').add(
    ingressClass({ name: 'traefik', controller: 'traefik.io/ingress-controller' }),
  );
const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });

/** A GameServer and its pod, whose container declares a metrics port. */
function serverWith(name, asks, { ports = [WS], labels, own } = {}) {
  const containers = [{ name: 'server', ports: [{ name: 'metrics', containerPort: 9000 }] }];
  const template = { metadata: { labels, annotations: keys(asks) }, spec: { containers } };
  const server = gameServer({ name, namespace: 'default', uid: name, ...own }, { ports, template });
  return [{ ...server, status: { state: 'Ready' } }, agonesPod(server)];
}

/** The GameServer as a patch of Agones's would store it, through admission unless Usher is down. */
function patched(cluster, name, { metadata: { labels = {}, annotations = {} } = {}, status }, isDown = false) {
  const previous = cluster.get('GameServer', name);
  const object = { ...withAnnotations(withLabels(previous, labels), annotations), status };
  const context = { ...cluster.context(), admission: { previous } };
  return isDown ? object : plannerOf(cluster.config).features.admit(object, context).object;
}
const allocate = (cluster, name, synth, asks, isDown) =>
  cluster.put(patched(cluster, name, allocation({ synth }, asks), isDown));
const READY = { status: { state: 'Ready' } };
const marks = (cluster, name) => marksOf(cluster.get('GameServer', name));
const listOf = (cluster, id) => inspect(cluster.get('Ingress', `game-${id}`), cluster.context()).enforced?.text;

/** The names of the pods that the game's Service selects. */
function selected(cluster, id) {
  const labels = cluster.get('Service', `game-${id}`).spec.selector;
  return cluster.all('Pod').flatMap((pod) => (matches(pod, { labels }) ? pod.metadata.name : []));
}

/** The first write of some plan that has any, as if its controller were the quickest. */
function nextWrite(controllers, context, random) {
  const plans = controllers.flatMap((controller) =>
    context.view.all().flatMap((object) => {
      const subject = controller.subjectOf(object);
      return subject ? [{ controller, subject, rank: random() }] : [];
    }),
  );
  for (const { controller, subject } of plans.sort((a, b) => a.rank - b.rank)) {
    const [change] = inWriteOrder(controller.plan(subject, context)?.changes ?? []);
    if (change) return change;
  }
  return undefined;
}

describe('ports', () => {
  const [HTTP, GAME] = ['http 80/TCP>7654', 'game 7777/UDP>7777'];
  const PAIR = ['game-tcp 7654/TCP>7654', 'game-udp 7654/UDP>7654'];
  test.each([
    [[WS], TRAEFIK, [HTTP]],
    [[UDP, WS], { 'target-port': 'ws' }, [HTTP]],
    [[WS], { 'target-port': 'metrics' }, ['http 80/TCP>metrics']],
    [[UDP], BALANCED, [GAME]],
    [[UDP], { ...BALANCED, ports: 'game' }, [GAME]],
    [[{ ...UDP, name: 'gamePort' }], { ...BALANCED, ports: 'gamePort' }, ['udp-7777 7777/UDP>7777']],
    [[UDP], { ...BALANCED, ...TRAEFIK }, ['http 80/TCP>9000', GAME]],
    [[UDP], TRAEFIK, ['http 80/TCP>9000']],
    [[BOTH], { ...BALANCED, route: 'none' }, [HTTP, ...PAIR]],
    [[BOTH], { ports: 'game', 'target-port': 'game' }, [HTTP, ...PAIR]],
    [[BOTH], { ports: 'game-udp' }, [HTTP, PAIR[1]]],
    [[{ name: 'game', portPolicy: 'Passthrough' }], BALANCED, ['game 7100/UDP>7100']],
  ])('%j with %j gives %j', (ports, asks, expected) => {
    const cluster = allocate(newCluster().add(...serverWith('gs', asks, { ports })), 'gs', 'm1');
    const found = cluster.get('Service', 'game-m1').spec.ports;
    expect(found.map((port) => `${port.name} ${port.port}/${port.protocol}>${port.targetPort}`)).toEqual(expected);
    expect(cluster.problems).toEqual([]);
  });

  test('a pod that outlives its GameServer keeps them', () => {
    const cluster = newCluster().add(...serverWith('gs', BALANCED, { ports: [UDP], labels: { synth: 'own' } }));
    cluster.remove(cluster.get('GameServer', 'gs'));
    expect(cluster.get('Service', 'game-own').spec.ports).toMatchObject([{ port: 7777 }]);
  });
});

describe('a host port', () => {
  const ports = [{ ...WS, portPolicy: 'Dynamic' }];
  const rows = (cluster) => auditRows(cluster.objects, cluster.context(), readEntry(BOB).cidrs[0]);

  test.each([TRAEFIK, { ...BALANCED, route: 'none' }, { route: 'none' }])(
    'beside a list is not ready or protected, with %j',
    (asks) => {
      const cluster = allocate(newCluster().add(...serverWith('gs', asks, { ports })), 'gs', 'm1', { allow: ANN });
      expect(marks(cluster, 'gs')).toEqual({});
      expect(cluster.findings.map(({ problem }) => problem)).toContainEqual({
        reason: 'CannotProtect',
        message: expect.stringMatching(/7100\/TCP.*portPolicy: None/),
      });
      expect(rows(cluster)).toMatchObject([{ state: 'unprotectable', admits: true }]);
    },
  );

  test('is listed with its protocol, and only where Agones takes one', () => {
    const [, pod] = serverWith('gs', {}, { ports: [UDP, BOTH, { ...WS, portPolicy: 'Static', hostPort: 443 }] });
    expect(hostPortsOf(pod)).toEqual(['7101/TCP', '443/TCP', '7101/UDP']);
  });

  test.each([TRAEFIK, { route: 'none' }])('is a public way in without a list, with %j', (asks) => {
    const cluster = allocate(newCluster().add(...serverWith('gs', asks, { ports })), 'gs', 'm1');
    expect(rows(cluster)).toMatchObject([{ state: 'public', notes: expect.arrayContaining(['host ports 7100/TCP']) }]);
  });

  test('is fine until the Namespace asks for a list', () => {
    const cluster = allocate(newCluster().add(...serverWith('gs', TRAEFIK, { ports })), 'gs', 'm1');
    expect([marks(cluster, 'gs').ready, cluster.problems]).toEqual(['m1', []]);
    cluster.add(namespaceWith('default', { allow: ANN }, keys({ private: 'true' })));
    expect([marks(cluster, 'gs'), rows(cluster)[0].state]).toEqual([{}, 'unprotectable']);
  });

  test("is every port of a pod on the node's network", () => {
    const pod = gamePod('m1', { ...TRAEFIK, allow: ANN });
    const cluster = newCluster().add({ ...pod, spec: { ...pod.spec, hostNetwork: true } });
    expect([marksOf(cluster.get('Pod', 'game')), cluster.problems]).toEqual([{}, ['CannotProtect game']]);
  });
});

test.each([TRAEFIK, { ...TRAEFIK, 'ingress-class': 'nginx' }])('%j is not ready while nobody is admitted', (asks) => {
  const cluster = allocate(newCluster().add(...serverWith('gs', asks)), 'gs', 'm1', { allow: '' });
  expect(marks(cluster, 'gs')).toEqual({});
  expect(marks(cluster.annotate(cluster.get('GameServer', 'gs'), { allow: ANN }), 'gs').ready).toBe('m1');
  expect(marks(cluster.annotate(cluster.get('GameServer', 'gs'), { allow: 'nowhere' }), 'gs')).toEqual({});
});

describe('an id that is used again', () => {
  const twoServers = () =>
    allocate(newCluster().add(...serverWith('old', TRAEFIK), ...serverWith('new', TRAEFIK)), 'old', 'qx', {
      allow: ANN,
    });

  test('takes nothing from a match that is running, and passes on when that ends', () => {
    const cluster = twoServers();
    const before = cluster.objects.filter(({ metadata }) => metadata.name !== 'new');
    allocate(cluster, 'new', 'qx', { allow: BOB });
    expect(cluster.objects.filter(({ metadata }) => metadata.name !== 'new')).toEqual(before);
    expect([cluster.get('Pod', 'new').metadata.labels.synth, cluster.problems]).toEqual([undefined, ['InvalidId new']]);

    cluster.put({ ...cluster.get('GameServer', 'old'), status: { state: 'Shutdown' } });
    expect([listOf(cluster, 'qx'), marks(cluster, 'old'), marks(cluster, 'new').ready]).toEqual([
      `${BOB}/32`,
      {},
      'qx',
    ]);
    cluster.remove(cluster.get('Pod', 'old'), cluster.get('GameServer', 'old'));
    expect(cluster.get('Service', 'game-qx').spec.selector).toEqual({ synth: 'qx' });
  });

  describe.each([
    ['is shutting down', (cluster) => cluster.put(patched(cluster, 'old', { status: { state: 'Shutdown' } }))],
    ['has a terminating pod', (cluster) => cluster.put(withMetadata(cluster.get('Pod', 'old'), GOING))],
  ])('does not return to a server that %s', (_, endOldMatch) => {
    test.each([
      ['is Ready again', (cluster) => cluster.put(patched(cluster, 'new', READY))],
      ['is gone', (cluster) => cluster.remove(cluster.get('Pod', 'new'), cluster.get('GameServer', 'new'))],
      [
        'is gone with its Service',
        (cluster) =>
          cluster.remove(
            cluster.get('Pod', 'new'),
            cluster.get('GameServer', 'new'),
            cluster.get('Service', 'game-qx'),
          ),
      ],
    ])('once the later one %s', (_, endNewMatch) => {
      const cluster = allocate(endOldMatch(twoServers()), 'new', 'qx', { allow: BOB });
      expect(selected(cluster, 'qx')).toEqual(['new']);
      endNewMatch(cluster);
      expect(cluster.all('Service').length > 0 ? selected(cluster, 'qx') : []).toEqual([]);
    });
  });

  test('stays with the earlier allocation where both pods have it already', () => {
    const [[later, laterPod], [earlier, earlierPod]] = ['a', 'b'].map((name) => serverWith(name, TRAEFIK));
    const allocated = (server, allow) => withMetadata(server, allocation({ synth: 'qx' }, { allow }).metadata);
    const servers = [allocated(earlier, ANN), allocated(later, BOB)].map((each) => ({
      ...each,
      status: { state: 'Allocated' },
    }));
    const pods = [laterPod, earlierPod].map((pod) =>
      withAnnotations(withLabels(pod, { synth: 'qx' }), keys({ 'own-id': '' })),
    );
    const cluster = newCluster().add(...pods, ...servers);
    expect([listOf(cluster, 'qx'), marks(cluster, 'a'), marks(cluster, 'b').ready]).toEqual([`${ANN}/32`, {}, 'qx']);
  });

  test('by a plain pod gets its list, and only that pod is selected', () => {
    const asking = (name, allow) => gamePod('qx', { ...TRAEFIK, allow }, { name });
    const cluster = newCluster().add(withMetadata(asking('old', ANN), GOING), asking('new', BOB));
    expect(selected(cluster, 'qx')).toEqual(['new']);
    expect(listOf(cluster, 'qx')).toBe(`${BOB}/32`);
  });

  test('by a plain pod takes no players from a match that is running', () => {
    const cluster = twoServers().add(gamePod('qx', { ...TRAEFIK, allow: BOB }, { name: 'plain' }));
    expect([selected(cluster, 'qx'), listOf(cluster, 'qx')]).toEqual([['old'], `${ANN}/32`]);
    const ofPods = () => cluster.findings.filter(({ subject }) => subject.startsWith('Pod '));
    expect(ofPods()).toMatchObject([{ subject: 'Pod default/plain', problem: { reason: 'InvalidId' } }]);

    cluster.put(patched(cluster, 'old', READY));
    expect([selected(cluster, 'qx'), listOf(cluster, 'qx'), ofPods()]).toEqual([['plain'], `${BOB}/32`, []]);
  });

  test('keeps its pod when a player joins the list while the old server drains', () => {
    const cluster = twoServers();
    allocate(cluster.put(withMetadata(cluster.get('Pod', 'old'), GOING)), 'new', 'qx', { allow: BOB });
    expect(selected(cluster, 'qx')).toEqual(['new']);
    const joined = patched(cluster, 'new', allocation({}, { allow: `${BOB}, 203.0.113.4` }));
    const { changes } = gameController.plan({ namespace: 'default', name: 'qx' }, cluster.context(joined));
    expect(changes.map(({ after }) => after.kind)).toEqual(['Service']);
  });

  test.each([
    ['drains', (cluster) => [withMetadata(cluster.get('Pod', 'old'), GOING)]],
    ['is Ready again', (cluster) => [patched(cluster, 'old', READY)]],
    ['has another id', (cluster) => [patched(cluster, 'old', allocation({ synth: 'other' }))]],
  ])('never mixes the players while the old server %s, in any order of writes', (_, endMatch) => {
    const cluster = twoServers();
    const { controllers } = plannerOf(cluster.config).features;
    const edits = [...endMatch(cluster), patched(cluster, 'new', allocation({ synth: 'qx' }, { allow: BOB }))];
    for (let seed = 1; seed <= 25; seed++) {
      let state = seed * 7919;
      const random = () => (state = (state * 48_271) % 2_147_483_647);
      const view = new MemoryView([...cluster.objects, ...edits]);
      const context = contextOf(view, cluster.config);
      const find = (kind, name) => view.all().find((each) => each.kind === kind && each.metadata.name === name);
      for (let step = 0; ; step++) {
        const [service, route] = ['Service', 'Ingress'].map((kind) => find(kind, 'game-qx'));
        const list = route && inspect(route, context).enforced?.text;
        for (const [name, player] of Object.entries({ old: ANN, new: BOB }))
          if (service && list && matches(find('Pod', name), { labels: service.spec.selector }))
            expect(list, `who reaches ${name}, with the seed ${seed}`).toBe(`${player}/32`);
        if (marksOf(find('GameServer', 'new')).ready) expect(list).toBe(`${BOB}/32`);

        const change = nextWrite(controllers, context, random);
        if (!change) break;
        expect(step).toBeLessThan(100);
        if (change.action === 'delete') view.delete(change.before);
        else view.set(change.after);
      }
      expect(marksOf(find('GameServer', 'new')).ready).toBe('qx');
    }
  });
});

describe('a GameServer that is Ready again', () => {
  const OWN = keys({ allow: '192.0.2.1', timeout: '1h' });
  const MATCH = { allow: ANN, host: 'match.test' };
  const settings = ({ metadata }) => [
    metadata.labels ?? {},
    Object.fromEntries(Object.entries(metadata.annotations).filter(([key]) => !/last-allocated|released/.test(key))),
  ];
  const set = {
    apiVersion: 'agones.dev/v1',
    kind: 'GameServerSet',
    metadata: { name: 'fleet', namespace: 'default' },
    spec: { template: { metadata: { annotations: OWN } } },
  };
  const inFleet = [{ apiVersion: set.apiVersion, kind: set.kind, name: 'fleet', uid: 'fleet', controller: true }];

  test.each([
    ['saw both writes', false, false, undefined],
    ['missed its return', false, true, undefined],
    ['missed its allocation', true, false, inFleet],
    ['missed both', true, true, inFleet],
  ])('has its own settings back if admission %s', (_, missesAllocation, missesReturn, ownerReferences) => {
    const cluster = newCluster().add(set, ...serverWith('gs', TRAEFIK, { own: { annotations: OWN, ownerReferences } }));
    for (const id of ['m1', 'm2']) {
      expect(marks(allocate(cluster, 'gs', id, MATCH, missesAllocation), 'gs').url).toBe(`match.test/game/${id}`);
      cluster.put(patched(cluster, 'gs', READY, missesReturn));
      expect([settings(cluster.get('GameServer', 'gs')), cluster.all('Service')]).toEqual([[{}, OWN], []]);
    }
  });

  test('does not take the settings of a match that Usher missed for its own, after a reservation', () => {
    const cluster = newCluster().add(set, ...serverWith('gs', TRAEFIK, { own: { ownerReferences: inFleet } }));
    allocate(cluster, 'gs', 'm1', MATCH, true);
    for (const state of ['Reserved', 'Allocated', 'Ready']) cluster.put(patched(cluster, 'gs', { status: { state } }));
    expect(settings(cluster.get('GameServer', 'gs'))).toEqual([{}, OWN]);
  });

  test("loses an allocation's misspelt key, which kept that match from getting a route", () => {
    const cluster = allocate(newCluster().add(...serverWith('gs', TRAEFIK)), 'gs', 'm1', { 'usher.io/allow': ANN });
    expect(cluster.all('Service')).toEqual([]);
    cluster.put(patched(cluster, 'gs', READY));
    expect(marks(allocate(cluster, 'gs', 'm2'), 'gs').ready).toBe('m2');
  });

  test.each(['{', '[]', '{"kube-usher.io/allow":1}'])('with the record %s is closed', (record) => {
    const cluster = allocate(newCluster().add(...serverWith('gs', TRAEFIK)), 'gs', 'm1', { allow: ANN });
    cluster.annotate(cluster.get('GameServer', 'gs'), { 'before-allocation': record });
    expect(settings(patched(cluster, 'gs', READY))).toEqual([{}, keys({ allow: '' })]);
  });

  test('has no URL of its own id in the answer to an allocation that sets another', () => {
    const cluster = newCluster().add(...serverWith('gs', TRAEFIK, { labels: keys({ expose: 'true' }) }));
    expect(marksOf(patched(cluster, 'gs', allocation({}, { allow: ANN })))).toEqual({ url: 'play.test/game/gs' });
    expect(marksOf(patched(cluster, 'gs', allocation({ synth: 'm1' })))).toEqual({});
  });
});

test("a plain pod gets its Service while Agones's API cannot be read", () => {
  const { config } = newCluster();
  const pod = gamePod('m1', {}, { namespace: 'default', uid: 'game' });
  const context = contextOf(new MemoryView([pod]), config);
  const list = context.view.list.bind(context.view);
  context.view.list = (kind, ...rest) => {
    if (kind.kind === 'GameServer') throw new Unknown('no GameServers');
    return list(kind, ...rest);
  };
  expect(reconcilePod(pod, context).problems).toEqual([]);
  const { changes } = gameController.plan({ namespace: 'default', name: 'm1' }, context);
  expect(changes).toMatchObject([{ action: 'create', after: { kind: 'Service' } }]);
});

test('a server names itself, and an allocation wins over that', () => {
  const own = { labels: { 'agones.dev/sdk-synth': 'room' } };
  const cluster = newCluster().add(...serverWith('gs', TRAEFIK, { own }));
  expect(marks(cluster, 'gs').ready).toBe('room');
  expect(marks(allocate(cluster, 'gs', 'm1'), 'gs').ready).toBe('m1');
});

describe('a server whose route exists before its allocation', () => {
  const SUBJECT = { namespace: 'default', name: 'gs' };
  const warm = () =>
    newCluster().add(...serverWith('gs', { ...TRAEFIK, allow: '192.0.2.1' }, { labels: keys({ expose: 'true' }) }));

  /** Without an id or a mark, no watch selects the GameServer, and only a live read finds it. */
  function unwatched(cluster, ...objects) {
    const [context, { view: all }] = [cluster.context(...objects), cluster.context(...objects)];
    context.view.delete(cluster.get('GameServer', 'gs'));
    context.view.fetch = (...args) => all.fetch(...args);
    return context;
  }

  test.each([{ host: 'match.test' }, { path: '/match' }, { 'tls-secret': 'play' }, { route: 'none' }])(
    'has no outdated URL in the answer to an allocation that sets %j',
    (asks) => expect(marksOf(patched(warm(), 'gs', allocation({}, asks)))).toEqual({}),
  );

  test('keeps its URL in the answer to an allocation that does not move it', () => {
    const answer = patched(warm(), 'gs', allocation({}, { timeout: '1h' }));
    expect(marksOf(answer)).toEqual({ ready: 'gs', url: 'play.test/game/gs' });
  });

  test('is read again while it waits for its LoadBalancer, until it shuts down', () => {
    const cluster = allocate(warm(), 'gs', undefined, { ...BALANCED, allow: ANN });
    expect(marks(cluster, 'gs')).toEqual({});
    expect(gameController.plan(SUBJECT, unwatched(cluster))).toMatchObject({ problems: [], retry: true });
    cluster.put(patched(cluster, 'gs', { status: { state: 'Shutdown' } }));
    expect(gameController.plan(SUBJECT, unwatched(cluster)).retry).toBe(false);
  });

  test('is released if it was not ready, and called Ready() while Usher was down', () => {
    const cluster = allocate(warm(), 'gs', undefined, { allow: '' });
    const outcome = gameServerController.plan(SUBJECT, unwatched(cluster, patched(cluster, 'gs', READY, true)));
    const annotations = outcome?.changes.map(({ after }) => Object.keys(after.metadata.annotations));
    expect(annotations).toEqual([['agones.dev/last-allocated', 'kube-usher.io/released']]);
  });
});
