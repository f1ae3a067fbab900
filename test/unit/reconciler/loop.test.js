import { setMaxListeners } from 'node:events';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { FeatureSet } from '../../../src/core/feature-set.ts';
import { Scheme } from '../../../src/core/kind.ts';
import { refOf } from '../../../src/core/metadata.ts';
import { targetOf, waitingOn } from '../../../src/core/plan.ts';
import { warning } from '../../../src/core/problem.ts';
import { TimeSlicer } from '../../../src/kube/time-slicer.ts';
import { ConfigMap, Ingress, Namespace } from '../../../src/kinds/index.ts';
import { ApiError } from '../../../src/kube/api-error.ts';
import { Caches } from '../../../src/kube/caches.ts';
import { NestedTooDeeply } from '../../../src/kube/nesting.ts';
import { Overflow } from '../../../src/reconciler/fair-scheduler.ts';
import { Loop } from '../../../src/reconciler/loop.ts';
import { quietTelemetry } from '../../support/fake-api.js';
import { ingress, providers } from '../../support/objects.js';
import { elapse, FAKE_CLOCK, settle, WatchedApi } from '../../support/watched-api.js';

let api;
beforeEach(() => {
  vi.useFakeTimers(FAKE_CLOCK);
  api = new WatchedApi();
});
afterEach(() => vi.useRealTimers());

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const web = ingress({ namespace: 'shop' });
const create = (name, namespace = 'shop') => ({ action: 'create', after: ingress({ namespace, name }) });
const office = (view) => view.get(ConfigMap, 'kube-usher', 'dmz-controller')?.data.office;

/** Runs a loop over the Ingresses. `plan` gives part of an outcome, and `write` may throw or hang. */
async function start({ plan, write = () => undefined, liveReads, subjects = [web] }) {
  const [plans, written, problems] = [[], [], new Map()];
  const controller = {
    name: 'test',
    subjectOf: (object) => (Ingress.is(object) ? refOf(object) : undefined),
    plan(subject, context) {
      plans.push(subject.name);
      const outcome = plan(context, subject);
      return outcome && { changes: [], eventTargets: [], problems: [], ...outcome };
    },
  };
  const resources = [ConfigMap, Namespace].map((kind) => ({ kind }));
  const features = new FeatureSet([{ resources, controllers: [], admission: [], liveReads }], new Scheme([]));
  const telemetry = quietTelemetry();
  const caches = new Caches(api, 30_000, telemetry);
  await caches.start(features.watches);

  const abort = new AbortController();
  setMaxListeners(0, abort.signal);
  const loop = new Loop(controller, {
    ...telemetry,
    planner: { features },
    client: api,
    caches,
    signal: abort.signal,
    slicer: new TimeSlicer(),
    overflow: new Overflow(128),
    underWay: new Set(),
    writer: {
      async write(change) {
        const { name, namespace } = targetOf(change).metadata;
        await write(name, namespace);
        written.push(name);
      },
    },
    recorder: {
      report: (topic, _, open) => problems.set(topic, open),
      add: (topic, _, added) => problems.set(topic, [...(problems.get(topic) ?? []), ...added]),
    },
  });
  onTestFinished(() => (abort.abort(), void loop.queue.stop()));
  caches.subscribe(({ topics }) => loop.wake(topics));
  for (const subject of subjects) loop.notice(subject, false);
  await settle();
  const reported = (key = 'shop/web') => (problems.get(`test ${key}`) ?? []).map((each) => each.message);
  return { loop, plans, written, reported };
}

function fail(error) {
  throw error;
}

describe('dependencies', () => {
  test('a change to what a plan read runs it again, even if the object was absent then', async () => {
    const seen = [];
    await start({ plan: ({ view }) => (seen.push(office(view)), {}) });
    api.put(ConfigMap, providers({ office: 'elsewhere' }, 'other'));
    await settle();
    api.put(ConfigMap, providers({ office: 'new' }));
    await settle();
    expect(seen).toEqual([undefined, 'new']);
  });

  test('a plan that reads very many objects keeps few topics, and still follows all of them', async () => {
    const plan = ({ view }) => (times(5000, (i) => view.get(ConfigMap, `team-${i}`, 'dmz-controller')), {});
    const { loop, plans } = await start({ plan });
    expect(loop.dependencies.isRead('configmaps team-1000/dmz-controller')).toBe(false);
    api.put(ConfigMap, providers({}, 'team-4999'));
    await settle();
    expect(plans).toHaveLength(2);
  });

  test('a subject that needs no attention depends on nothing', async () => {
    const { plans } = await start({ plan: ({ view }) => void office(view) });
    api.put(ConfigMap, providers({ office: 'new' }));
    await settle();
    expect(plans).toEqual(['web']);
  });

  test('a plan that reads a kind with no cache writes nothing, and is tried again', async () => {
    const plan = ({ view }) => (view.get(Ingress, 'shop', 'web'), { changes: [create('a')] });
    const { plans, written } = await start({ plan });
    await elapse(6);
    expect([plans, written]).toEqual([['web', 'web'], []]);
  });
});

describe('time', () => {
  test('a plan runs again at the earliest time that it asked for, and only then', async () => {
    const began = Date.now();
    const plan = ({ clock }) => ([9000, 4000].forEach((ms) => clock.requeueAt(began + ms)), {});
    const { plans } = await start({ plan });
    const counts = [];
    for (const ms of [3999, 1, 5000, 60_000]) counts.push(await elapse(ms).then(() => plans.length));
    expect(counts).toEqual([1, 2, 3, 3]);
  });

  test('a plan that no longer asks for a time cancels its alarm', async () => {
    const plan = ({ view, clock }) => (office(view) ?? clock.requeueAt(clock.now + 4000), {});
    const { plans } = await start({ plan });
    api.put(ConfigMap, providers({ office: 'new' }));
    await settle();
    await elapse(5000);
    expect(plans).toHaveLength(2);
  });
});

describe('writes', () => {
  test('a write waits for those that it depends on', async () => {
    const policy = create('policy');
    const { written } = await start({ plan: () => ({ changes: [waitingOn([policy], create('route')), policy] }) });
    expect(written).toEqual(['policy', 'route']);
  });

  test('a write that is nested too deeply to be sent is reported at once', async () => {
    const write = () => fail(new NestedTooDeeply('too deep'));
    const { reported } = await start({ plan: () => ({ changes: [create('policy')] }), write });
    expect(reported()).toEqual(['cannot create Ingress shop/policy: too deep']);
  });

  test('a failed write holds back all that depends on it, and nothing else', async () => {
    const policy = create('policy');
    const route = waitingOn([policy], create('route'));
    const changes = [policy, route, waitingOn([route], create('mark')), create('other')];
    let isRefused = true;
    const write = (name) => name === 'policy' && isRefused && fail(new ApiError(403, 'over quota'));
    const { written, reported } = await start({ plan: () => ({ changes }), write });
    expect([written.splice(0), reported()]).toEqual([['other'], ['cannot create Ingress shop/policy: over quota']]);

    isRefused = false;
    await elapse(6);
    expect([written, reported()]).toEqual([['policy', 'route', 'mark', 'other'], []]);
  });

  test('a conflict is tried again, and never reported', async () => {
    const write = () => fail(new ApiError(409, 'conflict'));
    const { plans, reported } = await start({ plan: () => ({ changes: [create('a')] }), write });
    for (let second = 0; second < 30; second++) await elapse(1000);
    expect(plans.length).toBeGreaterThan(10);
    expect(reported()).toEqual([]);
  });

  test('a server error is reported only once it has lasted', async () => {
    const write = () => fail(new ApiError(500, 'etcd is down'));
    const { reported } = await start({ plan: () => ({ changes: [create('a')] }), write });
    await elapse(1000);
    expect(reported()).toEqual([]);
    for (let second = 0; second < 19; second++) await elapse(1000);
    expect(reported()).toEqual(['cannot create Ingress shop/a: etcd is down']);
  });

  test('nothing is created in a Namespace that is being deleted', async () => {
    api.put(Namespace, { ...Namespace.type, metadata: { name: 'shop', deletionTimestamp: '2026-01-01T00:00:00Z' } });
    const changes = [create('a'), create('b', 'other'), { action: 'delete', before: web }];
    expect((await start({ plan: () => ({ changes }) })).written).toEqual(['b', 'web']);
  });

  test("a plan's problems are reported", async () => {
    const { reported } = await start({ plan: () => ({ problems: [warning('NoPort', 'add a port')] }) });
    expect(reported()).toEqual(['add a port']);
  });
});

describe('live reads', () => {
  const plan = ({ view }) => ({ changes: office(view) === 'done' ? [] : [create(office(view))] });

  test('where a feature asks, the write follows the API server, and is retried until the cache agrees', async () => {
    api.put(ConfigMap, providers({ office: 'stale' }));
    const liveReads = { inputKinds: [], beforeWriting: () => [ConfigMap] };
    const { loop, plans, written } = await start({ plan, liveReads, subjects: [] });
    api.put(ConfigMap, providers({ office: 'fresh' }), { silently: true });
    loop.notice(web, false);
    await settle();
    await elapse(6);
    expect(written).toEqual(['fresh', 'fresh']);

    api.put(ConfigMap, providers({ office: 'done' }));
    await settle();
    plans.length = 0;
    await elapse(60_000);
    expect(plans).toEqual([]);
  });

  test('while a watch is disconnected its kind is read live, and if that fails nothing is written', async () => {
    api.put(ConfigMap, providers({ office: 'stale' }));
    const liveReads = { inputKinds: [ConfigMap], beforeWriting: () => [] };
    const { loop, written } = await start({ plan, liveReads, subjects: [] });
    api.refuse = () => new Error('connection refused');
    api.watchOf(ConfigMap).destroy(new Error('connection reset'));
    api.put(ConfigMap, providers({ office: 'fresh' }), { silently: true });
    loop.notice(web, false);
    await settle();
    expect(written).toEqual([]);

    api.refuse = () => undefined;
    await elapse(6);
    expect(written).toEqual(['fresh']);
  });

  test('the feature is told whether someone else has just edited the subject', async () => {
    const told = [];
    const liveReads = { inputKinds: [], beforeWriting: (_, justEdited) => (told.push(justEdited), []) };
    const { loop } = await start({ plan: () => ({ changes: [create('a')] }), liveReads });
    for (const urgent of [true, false]) {
      loop.notice(web, urgent);
      await settle();
    }
    expect(told).toEqual([false, true, false]);
  });
});

describe('slow writes', () => {
  const plan = (_, { namespace, name }) => ({ changes: [create(name, namespace)] });
  const many = (namespace, count) => times(count, (i) => ingress({ namespace, name: `${namespace}-${i}` }));
  const takes = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const webhookTimeout = () => takes(10_000).then(() => fail(new ApiError(500, 'failed calling webhook')));

  /** Keeps count of the writes that are in flight at once. */
  function counted(write) {
    const flight = { now: 0, most: 0 };
    const counting = async (...args) => {
      flight.most = Math.max(flight.most, ++flight.now);
      await write(...args).finally(() => flight.now--);
    };
    return { flight, write: counting };
  }

  async function run(ms) {
    for (let passed = 0; passed < ms; passed += 50) await elapse(50);
  }

  test.each([1, 5, 40])('with %i namespaces hanging, the others are done in 2 s, then and later', async (count) => {
    const { flight, write } = counted((_, namespace) => (namespace === 'shop' ? takes(10) : webhookTimeout()));
    const hanging = times(count, (i) => many(`hung-${i}`, 100)).flat();
    const { loop, written } = await start({ plan, write, subjects: [...hanging, ...many('shop', 200)] });
    for (let edit = 0; edit < 7; edit++) {
      await run(1900);
      expect(written.splice(0), `edit ${edit}`).toHaveLength(200);
      for (const subject of many('shop', 200)) loop.notice(subject, false);
    }
    expect(flight.most).toBeLessThan(245);
  });

  test.each([
    ['the API server gives up on the webhook', webhookTimeout],
    ['the request times out first', () => takes(15_000).then(() => fail(new Error('the API server sent nothing')))],
  ])('all 100 objects behind a hanging webhook are reported within 20 s if %s', async (_, write) => {
    const twoWrites = (_context, { name }) => ({ changes: [create(name), create('second')] });
    const { reported } = await start({ plan: twoWrites, write, subjects: many('shop', 100) });
    await run(19_000);
    expect(times(100, (i) => reported(`shop/shop-${i}`).length)).toEqual(times(100, () => 1));
  });

  test('objects that hang do not hold up the rest of their own namespace', async () => {
    const write = (name) => (Number(name.split('-')[1]) < 100 ? webhookTimeout() : takes(10));
    const { written } = await start({ plan, write, subjects: many('shop', 200) });
    await run(1900);
    expect(written).toHaveLength(100);
  });

  test('an API server that is merely slow does not get more writes at once', async () => {
    const { flight, write } = counted(() => takes(700));
    const { written } = await start({ plan, write, subjects: many('shop', 200) });
    await run(5000);
    expect(written.length).toBeGreaterThan(0);
    expect(flight.most).toBeLessThanOrEqual(32);
  });

  test('quick writes of one namespace use all 32 workers', async () => {
    const { flight, write } = counted(() => takes(50));
    await start({ plan, write, subjects: many('shop', 500) });
    await run(500);
    expect(flight.most).toBe(32);
  });

  test('a Retry-After pauses its own namespace, and no other', async () => {
    let throttled = 0;
    const write = (_, namespace) => namespace !== 'shop' && ++throttled && fail(new ApiError(429, 'slow down', 5000));
    const { written } = await start({ plan, write, subjects: [...many('busy', 100), ...many('shop', 100)] });
    await run(4900);
    expect([written.length, throttled]).toEqual([100, 2]);
  });
});
