import { expect, test } from 'vitest';
import { withAnnotations, withLabels } from '../../../../src/core/metadata.ts';
import { gameController } from '../../../../src/features/pods/game-controller.ts';
import { Rehearsal } from '../../../support/rehearsal.js';
import { agonesPod, gameServer, keys, marksOf, WHITELIST } from '../../../support/routing.js';

const NGINX = { route: 'ingress', 'ingress-class': 'nginx', host: 'pod.test' };
const server = gameServer({ name: 'gs', namespace: 'default', uid: 'gs' });
const allocated = (synth, asks) => withAnnotations(withLabels(server, { synth }), keys(asks));
const listOf = (cluster, id) => cluster.get('Ingress', `game-${id}`).metadata.annotations[WHITELIST];

test("an allocation's annotations win over the pod's, which stay as they are", () => {
  const pod = agonesPod(server, { annotations: keys({ ...NGINX, 'armesto.net/ingress-providers': '192.0.2.9' }) });
  const cluster = new Rehearsal().add(allocated('m1', { host: 'match.test', allow: '192.0.2.1' }), pod);
  expect(listOf(cluster, 'm1')).toBe('192.0.2.1/32');
  expect(marksOf(cluster.get('GameServer', 'gs'))).toEqual({ ready: 'm1', url: 'match.test/game/m1' });
  expect(cluster.get('Pod', 'gs').metadata.annotations).toMatchObject(pod.metadata.annotations);
});

test('a list that the route cannot carry gives no route and no mark, and both objects say why', () => {
  const cluster = new Rehearsal().add(allocated('m1', { allow: '192.0.2.1' }), agonesPod(server));
  expect(marksOf(cluster.get('GameServer', 'gs'))).toEqual({});
  const subjects = cluster.findings
    .filter(({ problem }) => problem.reason === 'CannotProtect')
    .map(({ subject }) => subject);
  expect(subjects).toEqual(expect.arrayContaining(['Pod default/gs', 'GameServer default/gs']));
});

test.each([
  ['GameServer', allocated('m1', { alow: 'office' }), {}],
  ['pod', allocated('m1', {}), { alow: 'office' }],
])('a mistyped key on the %s is reported on the GameServer, and no Service is made', (_, object, asks) => {
  const { findings, objects } = new Rehearsal().add(object, agonesPod(server, { annotations: keys(asks) }));
  expect(objects.map(({ kind }) => kind)).not.toContain('Service');
  expect(findings).toContainEqual(
    expect.objectContaining({
      subject: 'GameServer default/gs',
      problem: expect.objectContaining({ reason: 'UnknownKey' }),
    }),
  );
});

test.each(['m2', undefined])("the settings for the next id, %s, never open the last match's route", (next) => {
  const cluster = new Rehearsal().add(
    allocated('m1', { allow: '192.0.2.1' }),
    agonesPod(server, { annotations: keys(NGINX) }),
  );
  const { changes } = gameController.plan({ namespace: 'default', name: 'm1' }, cluster.context(allocated(next, {})));
  expect(changes.filter(({ before }) => before.kind === 'Service')).toMatchObject([{ action: 'delete' }]);
});

test('a pod that outlives its GameServer keeps the list', () => {
  const pod = agonesPod(server, { labels: { synth: 'own' }, annotations: keys(NGINX) });
  const cluster = new Rehearsal().add(allocated(undefined, { allow: '192.0.2.1' }), pod);
  expect(listOf(cluster.remove(cluster.get('GameServer', 'gs')), 'own')).toBe('192.0.2.1/32');
});
