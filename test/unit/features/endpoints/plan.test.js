import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Endpoints, EndpointSlice, Service } from '../../../../src/kinds/index.ts';
import { inWriteOrder } from '../../../../src/core/write-order.ts';
import { MemoryView } from '../../../../src/core/memory-view.ts';
import { planCopy } from '../../../../src/features/endpoints/plan.ts';
import { simulate } from '../../../../src/render/simulate.ts';
import { copyOf, endpoints, listedIn, operators, readyIn, SERVICE_NAME, slice } from '../../../support/copies.js';
import { service } from '../../../support/objects.js';
import { configWith, contextOf, plannerOf } from '../../../support/config.js';

const [A, B, C] = ['10.0.0.1', '10.0.0.2', '10.0.0.3'];
const DEFAULTS = configWith();
const kubernetes = service({ name: 'kubernetes' });
const vip = (fields) => service({ name: 'kubernetes-vip', ...fields });
const v6 = (of, ips) => slice(of, ips, { name: `${of}-6`, addressType: 'IPv6' });

/** A cluster in memory, in which the first object is the target. */
class World {
  view = new MemoryView();

  constructor(target, ...others) {
    this.ref = { namespace: 'default', name: target.metadata.name };
    this.set(target, ...others);
  }

  set(...objects) {
    for (const { metadata, ...rest } of objects)
      this.view.set({ ...rest, metadata: { ...metadata, namespace: metadata.namespace ?? 'default' } });
    return this;
  }

  plan() {
    return planCopy(this.view.get(Service, 'default', this.ref.name), contextOf(this.view, DEFAULTS));
  }

  /** One pass. `succeeds` decides the fate of each write, and `afterEach` sees each state. */
  pass({ succeeds = () => true, afterEach } = {}) {
    const changes = inWriteOrder(this.plan().children).filter(succeeds);
    for (const { action, before, after } of changes) {
      if (action === 'delete') this.view.delete(before);
      else this.view.set(after);
      afterEach?.();
    }
    return changes.length;
  }

  settle(options) {
    for (let passes = 0; this.pass(options) > 0; passes++) expect(passes).toBeLessThan(3);
    return this;
  }

  get slices() {
    return this.view.select(EndpointSlice, { labels: { [SERVICE_NAME]: this.ref.name } });
  }

  get ready() {
    return readyIn(this.slices);
  }

  get endpoints() {
    return this.view.get(Endpoints, 'default', this.ref.name);
  }
}

describe('the request', () => {
  const far = (copyTo) => service({ namespace: 'far', annotations: { 'kube-usher.io/copy-to': copyTo } });
  const enabled = (value) => copyOf('web', { annotations: { 'endpoint-copier/enabled': value } });
  const slices = [slice('web', [A]), slice('web', [B], { namespace: 'far' }), slice('kubernetes', [C])];

  test.for([
    ['true in capitals', [enabled('TRUE'), service()], [A]],
    ['false', [enabled('false'), service()], []],
    ['consent by name', [copyOf('far/web'), far('a, default')], [B]],
    ['consent for a longer name', [copyOf('far/web'), far('default-2')], [], 'CopyNotAllowed'],
    ['a pattern as consent', [copyOf('far/web'), far('def*')], [], 'CopyNotAllowed'],
    ['a missing source elsewhere', [copyOf('far/web')], [], 'CopyNotAllowed'],
    [
      "the flags' target with a source of its own",
      [copyOf('far/web', { name: 'kubernetes-vip' }), far('')],
      [],
      'CopyNotAllowed',
    ],
    ["the flags' target with no source named", [copyOf('', { name: 'kubernetes-vip' }), kubernetes], [C]],
    ['no source named', [copyOf('')], [], 'InvalidCopy'],
    ['a selector in place of a name', [copyOf('web,a=b')], [], 'InvalidCopy'],
    ['a missing source', [copyOf('web')], [], 'InvalidCopy'],
    ['itself', [copyOf('copy')], [], 'InvalidCopy'],
    ['a ring', [copyOf('web'), copyOf('copy', { name: 'web' })], [], 'InvalidCopy'],
    ["the flags' target as the source", [copyOf('kubernetes-vip'), vip()], [], 'InvalidCopy'],
    ['a selector', [copyOf('web', { spec: { selector: { a: 'b' } } }), service()], [], 'InvalidCopy'],
    ['an ExternalName', [copyOf('web', { spec: { type: 'ExternalName' } }), service()], [], 'InvalidCopy'],
    ["the API server's Service as the target", [copyOf('web', { name: 'kubernetes' }), service()], [C], 'InvalidCopy'],
    ["a request on the API server's Service", [vip(), copyOf('web', { name: 'kubernetes' })], [C]],
  ])('%s', ([, services, ready, reason]) => {
    const world = new World(...services, ...slices).settle();
    expect(world.ready).toEqual(ready);
    expect(world.plan().problems.map((problem) => problem.reason)).toEqual(reason ? [reason] : []);
  });

  test("what the old operator left for a refused target is not Usher's to remove", () => {
    const world = new World(copyOf('far/web'), operators.slice('copy', [A]), operators.endpoints('copy', [A]));
    expect(world.plan().children).toEqual([]);
  });
});

describe('a mistyped source', () => {
  const good = () => new World(copyOf('web'), service(), slice('web', [A])).settle();

  test.for(['wbe', 'far/web', 'web,a=b', '', 'copy'])('%j keeps the last good addresses, and is reported', (source) => {
    const world = good().set(copyOf(source)).settle();
    expect(world.ready).toEqual([A]);
    expect(world.plan()).toMatchObject({ children: [], problems: [expect.anything()] });
    expect(world.set(copyOf('web'), slice('web', [B])).settle().ready).toEqual([B]);
  });

  test('does not outlast the consent of the last good one', () => {
    const far = (consent) => service({ namespace: 'far', annotations: { 'kube-usher.io/copy-to': consent } });
    const world = new World(copyOf('far/web'), far('default'), slice('web', [A], { namespace: 'far' })).settle();
    expect(world.set(copyOf('far/wbe')).settle().ready).toEqual([A]);
    expect(world.set(far('')).settle().ready).toEqual([]);
  });

  test.for([copyOf('kubernets', { name: 'kubernetes-vip' }), vip({ spec: { selector: { a: 'b' } } })])(
    'or a selector leaves the nodes their way to the API servers (%#)',
    (mistaken) => {
      const world = new World(vip(), kubernetes, slice('kubernetes', [A])).settle();
      expect(world.set(mistaken).settle().ready).toEqual([A]);
    },
  );
});

describe('a copy of the API servers', () => {
  const dualStack = (...ipFamilies) => vip({ spec: { ipFamilies } });

  test("leaves the old operator's objects while the source has no address", () => {
    const world = new World(vip(), kubernetes, slice('kubernetes', []), operators.slice('kubernetes-vip', [A]));
    expect(world.set(operators.endpoints('kubernetes-vip', [A])).plan().children).toEqual([]);
  });

  test('follows an edit of its ports while it keeps its last addresses', () => {
    const world = new World(vip(), slice('kubernetes', [A])).settle();
    const ports = [
      { name: 'http', port: 80, targetPort: 'http' },
      { name: 'join', port: 9345 },
    ];
    world.set(slice('kubernetes', []), vip({ spec: { ports } })).settle();
    expect(world.slices).toMatchObject([{ endpoints: [{ addresses: [A] }], ports: [{ port: 8080 }, { port: 9345 }] }]);
  });

  test('does not keep the addresses of an earlier source', () => {
    const world = new World(copyOf('web'), service(), slice('web', [A]), kubernetes).settle();
    world.set(copyOf('kubernetes')).settle();
    expect([world.slices, world.endpoints]).toEqual([[], undefined]);
  });

  test('drops a family that the API servers have left', () => {
    const world = new World(dualStack('IPv4', 'IPv6'), slice('kubernetes', [A])).settle();
    expect(world.set(slice('kubernetes', []), v6('kubernetes', ['fd00::1'])).settle().ready).toEqual(['fd00::1']);
  });

  test("fills the Endpoints object though the source lacks the target's first family", () => {
    expect(listedIn(new World(dualStack('IPv6', 'IPv4'), slice('kubernetes', [A])).settle().endpoints)).toEqual([A]);
  });

  test('has an address after every write, whichever writes fail, and ends with those of the source', () => {
    const addresses = fc.subarray([A, B, C]);
    const step = fc.record({ source: fc.array(addresses, { maxLength: 3 }), fates: fc.infiniteStream(fc.boolean()) });
    const property = fc.property(fc.array(step, { minLength: 1, maxLength: 6 }), addresses, (steps, more) => {
      const world = new World(vip(), operators.slice('kubernetes-vip', ['10.0.0.99']));
      const afterEach = () => expect(world.ready).not.toEqual([]);
      const become = (source) => {
        for (const old of world.view.select(EndpointSlice, { labels: { [SERVICE_NAME]: 'kubernetes' } }))
          world.view.delete(old);
        world.set(...source.map((ips, i) => slice('kubernetes', ips, { name: `kubernetes-${i}` })));
      };
      for (const { source, fates } of steps) {
        become(source);
        world.pass({ succeeds: () => fates.next().value, afterEach });
      }
      become([more, [C]]);
      world.settle({ afterEach });
      const expected = [...new Set([...more, C])];
      expect([world.ready, listedIn(world.endpoints)]).toEqual([expected, expected]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('slices', () => {
  test('one that cannot be created does not keep an old address alive', () => {
    const world = new World(copyOf('web'), service(), slice('web', [A]), slice('web', [B], { name: 'web-2' })).settle();
    world.view.delete(world.view.get(EndpointSlice, 'default', 'web-2'));
    world.set(slice('web', [C], { name: 'web-3' })).settle({ succeeds: ({ action }) => action !== 'create' });
    expect(world.ready).toEqual([A]);
  });

  test('those of a target with the longest name have valid and distinct names', () => {
    const target = copyOf('web', { name: 'a'.repeat(63), spec: { ipFamilies: ['IPv4', 'IPv6'] } });
    const { slices } = new World(target, service(), slice('web', [A]), v6('web', ['fd00::1'])).settle();
    expect(slices.map(({ metadata }) => metadata.name)).toEqual(
      Array(2).fill(expect.stringMatching(/^[-a-z0-9]{1,63}$/)),
    );
  });

  test("Kubernetes' mirror of the Endpoints object is left to Kubernetes", () => {
    const world = new World(copyOf('web'), service(), slice('web', [A])).settle();
    const mirror = slice('copy', [A], { name: 'mirror', labels: { 'app.kubernetes.io/managed-by': 'kube-usher' } });
    const ownerReferences = [{ kind: 'Endpoints', name: 'copy', controller: true }];
    const { annotations } = world.endpoints.metadata;
    world.set({ ...mirror, metadata: { ...mirror.metadata, annotations, ownerReferences } });
    expect(world.plan().children).toEqual([]);
  });
});

describe('the Endpoints object', () => {
  const unready = (ip) => ({ addresses: [ip], conditions: { ready: false } });
  const copied = (...objects) => new World(copyOf('web'), service(), ...objects).settle();

  test('lists an address once, as ready if any slice says so', () => {
    const { endpoints: object } = copied(slice('web', [unready(A), B]), slice('web', [A, B], { name: 'web-2' }));
    expect([listedIn(object), listedIn(object, 'notReadyAddresses')]).toEqual([[A, B], []]);
  });

  test('takes an address with no conditions for ready', () => {
    expect(listedIn(copied(slice('web', [{ addresses: [A] }])).endpoints)).toEqual([A]);
  });

  test('prefers ready addresses where not all fit', () => {
    const many = Array.from({ length: 1000 }, (_, i) => unready(`10.0.${i >> 8}.${i & 255}`));
    const { endpoints: object } = copied(slice('web', many), slice('web', ['10.9.0.1'], { name: 'web-2' }));
    expect([listedIn(object), listedIn(object, 'notReadyAddresses').length]).toEqual([['10.9.0.1'], 999]);
  });

  test('has a subset for each number that a named port stands for', () => {
    const target = copyOf('web', { spec: { ports: [{ port: 80, targetPort: 'http' }] } });
    const next = slice('web', [B], { name: 'web-2', ports: [{ name: 'http', port: 9090 }] });
    expect(copied(target, slice('web', [A]), next).endpoints.subsets).toMatchObject([
      { addresses: [{ ip: A }], ports: [{ port: 8080 }] },
      { addresses: [{ ip: B }], ports: [{ port: 9090 }] },
    ]);
  });

  test('that someone wrote by hand is a NameConflict', () => {
    const world = copied(slice('web', [A]), endpoints('copy', [C]));
    expect([listedIn(world.endpoints), world.plan().problems]).toMatchObject([[C], [{ reason: 'NameConflict' }]]);
  });
});

test('a simulation makes the copy, unless the feature is off', () => {
  const generated = (...flags) =>
    simulate([vip(), slice('kubernetes', [A])], plannerOf(configWith(...flags))).objects.slice(2);
  expect(generated()).toMatchObject([{ endpoints: [{ addresses: [A] }] }, { subsets: [{ addresses: [{ ip: A }] }] }]);
  expect(generated('--features', 'routes')).toEqual([]);
});

test('a request that names no source is told which annotation is missing', () => {
  const [{ message }] = new World(copyOf('')).plan().problems;
  expect(message).toContain('endpoint-copier/default-service-name is not set');
});

test('only the 500 oldest copies of a namespace are made', () => {
  const annotations = { 'endpoint-copier/enabled': 'true', 'endpoint-copier/default-service-name': 'web' };
  const copies = Array.from({ length: 501 }, (_, i) =>
    service({ namespace: 'shop', name: `copy-${1000 + i}`, annotations }),
  );
  const view = new MemoryView([service({ namespace: 'shop' }), ...copies]);
  const reasonsFor = (copy) => planCopy(copy, contextOf(view)).problems.map(({ reason }) => reason);
  expect([reasonsFor(copies[499]), reasonsFor(copies[500])]).toEqual([[], ['InvalidCopy']]);
});
