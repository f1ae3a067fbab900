import { expect, test } from 'vitest';
import { withAnnotations } from '../../../../src/core/metadata.ts';
import { gameController } from '../../../../src/features/pods/game-controller.ts';
import { Rehearsal } from '../../../support/rehearsal.js';
import { gamePod, keys, marksOf, namespaceWith } from '../../../support/routing.js';

const ALL = ['--allowed-service-types', 'ClusterIP,NodePort,LoadBalancer'];
const spec = { containers: [{ name: 'game', ports: [{ containerPort: 7777, protocol: 'UDP' }] }] };
const udpGame = (type, asks) =>
  gamePod('abc', { 'service-type': type, ports: 'all', ...asks }, { spec, namespace: 'default' });
const PRIVATE = namespaceWith('default', { allow: '192.0.2.2' }, keys({ private: 'true' }));
const LIMITED = namespaceWith(
  'default',
  { allow: '192.0.2.2', 'allow-at-most': '192.0.2.0/24' },
  keys({ private: 'true' }),
);
const EVERYONE = '0.0.0.0/0, ::/0';
const game = (cluster) => cluster.get('Service', 'game-abc');
const pod = (cluster) => cluster.get('Pod', 'game');

test.each([
  [{ allow: '192.0.2.1' }, [], '192.0.2.1/32'],
  [{}, [PRIVATE], '192.0.2.2/32'],
  [{ allow: EVERYONE }, [LIMITED], '192.0.2.0/24'],
])('a LoadBalancer for %j in %j is created with its list', (asks, others, range) => {
  const context = new Rehearsal(...ALL).context(udpGame('LoadBalancer', asks), ...others);
  expect(gameController.plan({ namespace: 'default', name: 'abc' }, context).changes).toMatchObject([
    {
      action: 'create',
      after: { spec: { type: 'LoadBalancer', loadBalancerSourceRanges: expect.arrayContaining([range]) } },
    },
  ]);
});

test.each([
  [[], [udpGame('LoadBalancer')], 'InvalidServiceType'],
  [ALL, [udpGame('ExternalName')], 'InvalidServiceType'],
  [ALL, [udpGame('NodePort', { allow: '192.0.2.1' })], 'CannotProtect'],
  [ALL, [udpGame('NodePort'), PRIVATE], 'CannotProtect'],
  [ALL, [udpGame('NodePort'), LIMITED], 'CannotProtect'],
  [ALL, [udpGame('NodePort', { allow: EVERYONE }), LIMITED], 'CannotProtect'],
  [ALL, [udpGame('LoadBalancer', { allow: '192.0.2.0/24, !typo' })], 'UnknownProvider'],
  [[], [udpGame('LoadBalancer', { allow: '192.0.2.1' })], 'InvalidServiceType'],
  [[...ALL, '--features', 'pods'], [udpGame('LoadBalancer', { allow: '192.0.2.1' })], 'CannotProtect'],
])('with %j, %j stays a ClusterIP and is not ready: %s', (flags, objects, reason) => {
  const cluster = new Rehearsal(...flags).add(...objects);
  expect([game(cluster).spec.type, marksOf(pod(cluster))]).toEqual(['ClusterIP', {}]);
  expect(cluster.problems).toContain(`${reason} game`);
  expect(cluster.problems.join()).not.toContain('NothingToProtect');
});

test('a list with neither a route nor a LoadBalancer is reported on the pod alone, with the key that a pod takes', () => {
  const cluster = new Rehearsal(...ALL).add(udpGame('ClusterIP', { allow: '192.0.2.1' }));
  expect(cluster.problems).toEqual(['NothingToProtect game']);
  expect(cluster.findings[0].problem.message).toMatch(/; set kube-usher.io\/service-type: LoadBalancer$/);
});

test('a NodePort is ready at once, keeps its node ports, and is closed by a list', () => {
  const cluster = new Rehearsal(...ALL).add(udpGame('nodeport'));
  expect(marksOf(pod(cluster))).toEqual({ ready: 'abc' });
  cluster.put({
    ...game(cluster),
    spec: { ...game(cluster).spec, ports: [{ ...game(cluster).spec.ports[0], nodePort: 30_777 }] },
  });
  cluster.annotate(pod(cluster), { ports: '7000/UDP, 7777' });
  expect(game(cluster).spec.ports.map(({ nodePort }) => nodePort)).toEqual([undefined, 30_777]);
  expect(game(cluster.annotate(pod(cluster), { allow: '192.0.2.1' })).spec.type).toBe('ClusterIP');
});

test.each([{ ip: '203.0.113.1' }, { hostname: 'lb.test' }])(
  'a LoadBalancer is ready once it has %j, and goes with the request',
  (entry) => {
    const cluster = new Rehearsal(...ALL).add(udpGame('LoadBalancer', { allow: '192.0.2.1' }));
    expect(marksOf(pod(cluster))).toEqual({});
    cluster.put({ ...game(cluster), status: { loadBalancer: { ingress: [entry] } } });
    expect(marksOf(pod(cluster))).toEqual({ ready: 'abc' });
    expect(pod(cluster).metadata.annotations).toMatchObject(keys({ address: entry.ip ?? entry.hostname }));

    cluster.annotate(pod(cluster), { 'service-type': undefined });
    expect([game(cluster).spec.type, game(cluster).spec.loadBalancerSourceRanges]).toEqual(['ClusterIP', undefined]);
    expect(pod(cluster).metadata.annotations).not.toHaveProperty(['kube-usher.io/address']);
  },
);

test('a LoadBalancer whose list someone switches off becomes a ClusterIP', () => {
  const cluster = new Rehearsal(...ALL).add(udpGame('LoadBalancer', { allow: '192.0.2.1' }));
  const bypassed = withAnnotations(game(cluster), {
    'service.beta.kubernetes.io/aws-load-balancer-security-groups': 'sg-1',
  });
  const { changes } = gameController.plan({ namespace: 'default', name: 'abc' }, cluster.context(bypassed));
  expect(changes).toMatchObject([{ after: { spec: { type: 'ClusterIP' } } }]);
});

test.each([
  ['the pod', 'NodePort'],
  ['a person', ''],
])('a NodePort that %s chose is closed when the Namespace gets a limit', (_, type) => {
  const cluster = new Rehearsal(...ALL).add(udpGame(type, { allow: EVERYONE }));
  cluster.put({ ...game(cluster), spec: { ...game(cluster).spec, type: 'NodePort' } });
  const changesWith = (...objects) =>
    gameController.plan({ namespace: 'default', name: 'abc' }, cluster.context(...objects)).changes;
  expect(changesWith()).toEqual([]);
  expect(changesWith(LIMITED)[0]).toMatchObject({ action: 'update', after: { spec: { type: 'ClusterIP' } } });
});

test('a LoadBalancer keeps its address and its list while an exception cannot be read', () => {
  const cluster = new Rehearsal(...ALL).add(udpGame('LoadBalancer', { allow: '192.0.2.0/24' }));
  const { spec } = game(cluster);
  expect(game(cluster.annotate(pod(cluster), { allow: '192.0.2.0/24, 198.51.100.1, !typo' })).spec).toEqual(spec);
  expect(cluster.problems).toContain('UnknownProvider game');
});
