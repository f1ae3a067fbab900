import { expect, test } from 'vitest';
import { service } from '../../../support/objects.js';
import { Rehearsal } from '../../../support/rehearsal.js';
import { gamePod, mappingsOf, marksOf } from '../../../support/routing.js';

const container = (name, ...ports) => ({ name, ports });
const udp = (containerPort, name) => ({ name, containerPort, protocol: 'UDP' });
const PROXY = container('linkerd-proxy', { containerPort: 4143 });
const METRICS = container('metrics', { containerPort: 9090 });
const WEB = container('game', { containerPort: 7654 }, udp(7777), udp(27015, 'query'));
const UDP_ONLY = container('game', udp(7777), udp(27015, 'query'));
const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

const run = (asks, containers, ...others) =>
  new Rehearsal().add(...others, gamePod('abc', asks, { spec: { containers } }));
const portsIn = (cluster) =>
  cluster
    .get('Service', 'game-abc')
    ?.spec.ports.map(({ name, port, protocol, targetPort }) => `${name} ${port}/${protocol}>${targetPort}`);
const [HTTP, GAME, QUERY] = ['http 80/TCP>7654', 'udp-7777 7777/UDP>7777', 'query 27015/UDP>27015'];

test.each([
  [{}, [PROXY, WEB], [HTTP]],
  [{}, [container('istio-proxy', { containerPort: 15090 }), container('empty'), WEB], [HTTP]],
  [{ [DEFAULT_CONTAINER]: 'game' }, [METRICS, WEB], [HTTP]],
  [{ [DEFAULT_CONTAINER]: 'metrics', 'agones.dev/container': 'game' }, [METRICS, WEB], [HTTP]],
  [{ ports: '7777/UDP, query' }, [WEB], [HTTP, GAME, QUERY]],
  [{ ports: '7777, 7777/udp, 27015' }, [UDP_ONLY, METRICS], [GAME, QUERY]],
  [{ ports: 'All' }, [PROXY, WEB], [HTTP, 'tcp-7654 7654/TCP>7654', GAME, QUERY]],
  [{ ports: '5000, 5000/UDP' }, [container('game')], ['tcp-5000 5000/TCP>5000', 'udp-5000 5000/UDP>5000']],
  [{ ports: 'all' }, [container('game', { name: 'http', containerPort: 80 })], ['http 80/TCP>80']],
  [{ ports: 'http' }, [container('game', { name: 'http', containerPort: 7654 })], [HTTP, 'tcp-7654 7654/TCP>7654']],
  [{ 'service-type': 'ClusterIP' }, [UDP_ONLY], [GAME, QUERY]],
])('%j on %j gives %j', (asks, containers, expected) => {
  const cluster = run(asks, containers);
  expect([portsIn(cluster), cluster.problems]).toEqual([expected, []]);
});

test.each([[[PROXY]], [[UDP_ONLY, PROXY]], [[UDP_ONLY, METRICS]]])(
  "%j gets no route to another container's port",
  (containers) => {
    const cluster = run({}, containers);
    expect([portsIn(cluster), cluster.problems]).toEqual([undefined, ['NoPort game']]);
  },
);

test.each([
  [METRICS, ['http 80/TCP>9090']],
  [PROXY, undefined],
])('a Service that already leads to %j becomes %j', (other, expected) => {
  const labels = { synth: 'abc' };
  const ports = [{ name: 'http', port: 80, targetPort: other.ports[0].containerPort }];
  const stored = new Rehearsal().add(
    service({ name: 'game-abc', labels, spec: { selector: labels, ports } }),
    gamePod('abc', {}, { spec: { containers: [container('game', ...other.ports)] } }),
  );
  expect(portsIn(stored.add(gamePod('abc', {}, { spec: { containers: [UDP_ONLY, other] } })))).toEqual(expected);
});

test.each(['qeury', '0', '65536/UDP', '7777/QUIC', '80'])(
  'the entry %s is skipped, and the pod is not ready',
  (entry) => {
    const cluster = run({ ports: `${entry}, query` }, [WEB]);
    expect([portsIn(cluster), cluster.problems, marksOf(cluster.get('Pod', 'game'))]).toEqual([
      [HTTP, QUERY],
      ['NoPort game'],
      {},
    ]);
  },
);

test('a Service gets at most 100 more ports', () => {
  const cluster = run({ ports: Array.from({ length: 5000 }, (_, i) => 1000 + i).join() }, [WEB]);
  expect([portsIn(cluster).length, cluster.problems]).toEqual([101, ['NoPort game']]);
});

test('a game with only UDP ports gets no route, and is ready without one', () => {
  const cluster = run({ ports: 'all' }, [UDP_ONLY]);
  expect([mappingsOf(cluster.get('Service', 'game-abc')), marksOf(cluster.get('Pod', 'game'))]).toEqual([
    [],
    { ready: 'abc' },
  ]);
});
