import { describe, expect, test } from 'vitest';
import { MemoryView } from '../../../../src/core/memory-view.ts';
import { withAnnotations } from '../../../../src/core/metadata.ts';
import { Unknown } from '../../../../src/core/view.ts';
import { admit } from '../../../support/config.js';
import { pod } from '../../../support/objects.js';
import { Rehearsal } from '../../../support/rehearsal.js';
import { agonesPod, gamePod, gameServer, keys, mappingsOf, marksOf } from '../../../support/routing.js';

const EXPOSE = keys({ expose: 'True' });
const USABLE = /^[a-z0-9][-a-z0-9]{0,56}[a-z0-9]$/;

function admitted(object, extra) {
  const verdict = admit(object, { ...new Rehearsal().context(), ...extra });
  expect(verdict.refusals).toEqual([]);
  return {
    ...verdict,
    id: verdict.object.metadata.labels?.synth,
    reasons: verdict.warnings.map((each) => each.reason),
  };
}

test.each([
  [{ labels: { synth: 'a', ...EXPOSE }, annotations: { synth: 'b' } }, 'a', []],
  [{ labels: EXPOSE, annotations: { synth: 'b' } }, 'b', []],
  [{ labels: EXPOSE }, 'game', []],
  [{ labels: keys({ expose: 'yes' }) }, undefined, []],
  [{ labels: EXPOSE, annotations: { synth: 'no label!' } }, undefined, ['InvalidId']],
  [{ annotations: { synth: 'Match_1' } }, 'Match_1', []],
  [{ labels: { synth: '' } }, '', ['InvalidId']],
  [{ labels: { synth: 'a'.repeat(58) } }, 'a'.repeat(58), []],
  [{ labels: { synth: 'a'.repeat(59) } }, 'a'.repeat(59), []],
  [{ annotations: keys({ allow: '192.0.2.1' }) }, undefined, ['NothingToProtect']],
  [{ labels: { synth: 'a' }, annotations: keys({ allow: '192.0.2.1' }) }, 'a', ['CannotProtect']],
])('%j has the id %j and the warnings %j', (metadata, id, reasons) => {
  expect(admitted(pod(metadata))).toMatchObject({ id, reasons });
});

test('names that make no id are shortened, and stay distinct', () => {
  const names = ['a.b', 'a-b', `${'x'.repeat(100)}1`, `${'x'.repeat(100)}2`];
  const ids = names.map((name) => admitted(pod({ name, labels: EXPOSE })).id);
  expect(new Set(ids).size).toBe(4);
  for (const id of ids) expect(id).toMatch(USABLE);
});

test.each(['arena-', 'x'.repeat(200)])('generateName %s gets a suffix for each request, once', (generateName) => {
  const [first, second] = ['1', '2'].map((nonce) =>
    admitted(pod({ generateName, labels: EXPOSE }), { admission: { nonce } }),
  );
  expect(first.id).toMatch(USABLE);
  expect(first.id.slice(0, 6)).toBe(generateName.slice(0, 6));
  expect(second.id).not.toBe(first.id);
  expect(admitted(first.object, { admission: { nonce: '3' } }).id).toBe(first.id);
});

test('a pod gets its id while the Services cannot be seen', () => {
  class Blind extends MemoryView {
    get() {
      throw new Unknown('not synced');
    }
  }
  expect(admitted(pod({ annotations: { synth: 'a' } }), { view: new Blind() }).id).toBe('a');
});

test('the write that changes an id also takes away the marks of the old one', () => {
  const ready = new Rehearsal().add(gamePod('a')).get('Pod', 'game');
  const relabelled = { ...ready, metadata: { ...ready.metadata, labels: { ...ready.metadata.labels, synth: 'b' } } };
  expect([marksOf(ready), marksOf(admitted(relabelled).object)]).toEqual([{ ready: 'a', url: '/game/a' }, {}]);
});

test('every label value gets a Service, a Mapping and a host of its own', () => {
  const ids = ['01ARZ3NDEKTSV4RRFFQ69G5FAV', 'AB', 'a_b', 'a.b', 'a-b', 'a'.repeat(58), 'a'.repeat(63)];
  const cluster = new Rehearsal().add(
    ...ids.map((id, i) => gamePod(id, { host: '{id}.play.test' }, { name: `p${i}` })),
  );
  const services = cluster.all('Service');
  const mappings = services.map((each) => mappingsOf(each)[0]);
  for (const names of [
    services.map(({ metadata }) => metadata.name),
    mappings.map(({ name }) => name),
    mappings.map(({ hostname }) => hostname.slice(0, -10)),
  ]) {
    expect(new Set(names).size).toBe(ids.length);
    for (const name of names) expect(name).toMatch(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/);
  }
  expect(services.map(({ spec }) => spec.selector.synth)).toEqual(ids);
  expect(Math.max(...services.map(({ metadata }) => metadata.name.length))).toBe(63);
  expect(services.map(({ metadata }) => metadata.name)).toEqual(
    expect.arrayContaining(['game-a-b', `game-${'a'.repeat(58)}`]),
  );
  expect(marksOf(cluster.get('Pod', 'p1'))).toEqual({ ready: 'AB', url: 'ab.play.test/game/AB' });
});

describe('Agones', () => {
  const server = gameServer({ name: 'gs', namespace: 'default', uid: 'gs' });
  const allocate = (cluster, synth) => cluster.label(cluster.get('GameServer', 'gs'), { synth });
  const services = (cluster) => cluster.all('Service').map(({ metadata }) => metadata.name);

  test.each([
    [{}, []],
    [{ labels: { synth: 'own' } }, ['game-own']],
    [{ annotations: { synth: 'own' } }, ['game-own']],
    [{ labels: EXPOSE }, ['game-gs']],
  ])('the allocated id wins over %j, which returns afterwards', (metadata, own) => {
    const cluster = new Rehearsal().add(server, agonesPod(server, metadata));
    const before = cluster.get('Pod', 'gs');
    expect(services(allocate(cluster, 'm1'))).toEqual(['game-m1']);
    expect(services(allocate(cluster, 'm2'))).toEqual(['game-m2']);
    expect(marksOf(cluster.get('GameServer', 'gs'))).toEqual({ ready: 'm2', url: '/game/m2' });
    expect(services(allocate(cluster, undefined))).toEqual(own);
    expect(cluster.get('Pod', 'gs')).toEqual(before);
    expect(marksOf(cluster.get('GameServer', 'gs'))).toEqual(marksOf(before));
  });

  test("a replace that drops the pod's own id does not lose it", () => {
    const cluster = allocate(new Rehearsal().add(server, agonesPod(server, { labels: { synth: 'own' } })), 'm1');
    const previous = cluster.get('Pod', 'gs');
    const replaced = withAnnotations(previous, keys({ 'own-id': undefined }));
    cluster.put(admitted(replaced, { ...cluster.context(), admission: { previous } }).object);
    expect(services(allocate(cluster, undefined))).toEqual(['game-own']);
  });

  test("a pod that only has the GameServer's name is left alone", () => {
    expect(services(allocate(new Rehearsal().add(server, pod({ name: 'gs' })), 'm1'))).toEqual([]);
  });
});
