import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Reviewer } from '../../../src/admission/reviewer.ts';
import { FeatureSet } from '../../../src/core/feature-set.ts';
import { Scheme } from '../../../src/core/kind.ts';
import { withAnnotations } from '../../../src/core/metadata.ts';
import { unchanged } from '../../../src/core/plan.ts';
import { blocker, warning } from '../../../src/core/problem.ts';
import { ConfigMap, Ingress } from '../../../src/kinds/index.ts';
import { ApiError } from '../../../src/kube/api-error.ts';
import { Caches } from '../../../src/kube/caches.ts';
import { quietTelemetry } from '../../support/fake-api.js';
import { ingress, providers } from '../../support/objects.js';
import { FAKE_CLOCK, settle, WatchedApi } from '../../support/watched-api.js';

let api;
beforeEach(() => {
  vi.useFakeTimers(FAKE_CLOCK);
  api = new WatchedApi();
  api.put(ConfigMap, providers({ office: 'cached' }));
});
afterEach(() => vi.useRealTimers());

const web = ingress({ namespace: 'shop' });
const stored = (view) => view.get(ConfigMap, 'kube-usher', 'dmz-controller');
const copyOffice = (object, { view }) => unchanged(withAnnotations(object, { office: stored(view).data.office }));
const officeIn = ({ patch }) => JSON.parse(atob(patch))[0].value.office;
const liveReadsWith = (asks) => ({
  inputKinds: [ConfigMap],
  beforeAdmitting: () => [],
  afterVerdict: () => [],
  ...asks,
});

/** A reviewer for one rule on Ingresses. Its cache has missed the latest change to the ConfigMap. */
async function reviewerFor(rule, liveReads) {
  const feature = {
    resources: [{ kind: ConfigMap }],
    controllers: [],
    admission: [{ kind: Ingress, ...rule }],
    liveReads,
  };
  const features = new FeatureSet([feature], new Scheme([Ingress, ConfigMap]));
  const telemetry = quietTelemetry();
  const caches = new Caches(api, 30_000, telemetry);
  await caches.start(features.watches);
  api.put(ConfigMap, providers({ office: 'live' }), { silently: true });
  api.requests.length = 0;
  const reviewer = new Reviewer({ features }, caches, api, telemetry);
  return (review, failsClosed = true) => reviewer.review({ uid: '1', object: web, ...review }, failsClosed);
}

test('a review is answered from the caches, with a patch', async () => {
  const review = await reviewerFor({ step: copyOffice }, liveReadsWith({}));
  expect([officeIn(await review()), api.requests]).toEqual(['cached', []]);
});

test('a refusal has the blocking problems, and the others as warnings', async () => {
  const review = await reviewerFor({
    step: (object) => unchanged(object, blocker('CannotProtect', 'no'), warning('UnknownKey', 'hm')),
  });
  expect(await review()).toMatchObject({
    allowed: false,
    status: { code: 403, message: 'CannotProtect: no' },
    warnings: ['UnknownKey: hm'],
  });
});

test('a fault refuses where the entry fails closed, and allows elsewhere', async () => {
  const review = await reviewerFor({ step: (_object, { view }) => view.get(Ingress, 'not', 'watched') });
  expect(await review()).toMatchObject({ allowed: false, status: { code: 503 } });
  expect(await review({}, false)).toEqual({ uid: '1', allowed: true });
});

test('a deletion is previewed, and a write is recorded for the audit log', async () => {
  const review = await reviewerFor({
    preview: ({ after }) => (after ? [] : [warning('ListsChanged', 'gone')]),
    record: { concerns: () => true, describeChange: ({ after }) => [after ? 'added' : 'removed'] },
  });
  expect(await review({ object: undefined, previous: web })).toMatchObject({
    warnings: ['ListsChanged: gone'],
    auditAnnotations: { change: 'removed' },
  });
});

test('another review gets a turn between the check of a recorded write and its preview', async () => {
  const calls = [];
  const review = await reviewerFor({
    step: (object) => (calls.push('check'), unchanged(object)),
    preview: () => (calls.push('preview'), []),
    record: { concerns: () => true, describeChange: () => [] },
  });
  await Promise.all([review(), review()]);
  expect(calls).toEqual(['check', 'check', 'preview', 'preview']);
});

describe('live reads', () => {
  test.each([
    ['beforeAdmitting', { allowed: false }],
    ['afterVerdict', { allowed: true }],
  ])('%s reads past the cache, and gives %j if that fails', async (hook, outcome) => {
    const review = await reviewerFor({ step: copyOffice }, liveReadsWith({ [hook]: () => [ConfigMap] }));
    expect(officeIn(await review())).toBe('live');
    api.refuse = () => new ApiError(500, 'down');
    expect(await review()).toMatchObject(outcome);
  });

  test('an input whose watch is broken is read live, and from the cache if that fails too', async () => {
    const review = await reviewerFor({ step: copyOffice }, liveReadsWith({}));
    api.watchOf(ConfigMap).destroy(new Error('reset'));
    await settle();
    expect(officeIn(await review())).toBe('live');
    api.refuse = () => new ApiError(500, 'down');
    expect(officeIn(await review())).toBe('cached');
  });
});

describe('prerequisites', () => {
  const step = (object, { view }) => {
    const before = stored(view);
    return {
      ...unchanged(object),
      children: [{ action: 'update', before, after: { ...before, data: { office: 'narrowed' } }, order: 'first' }],
    };
  };

  /** Answers each PATCH with what `answer` returns or throws. Gives the list of their paths and versions. */
  function onWrite(answer) {
    const [writes, read] = [[], api.call.bind(api)];
    api.call = async (call) => {
      if (call.method !== 'PATCH') return read(call);
      writes.push({ dryRun: call.path.includes('dryRun'), version: call.body.metadata.resourceVersion });
      return answer(writes.at(-1)) ?? providers(call.body.data);
    };
    return writes;
  }

  test.each([true, false])('are planned again from a live read after a conflict, with dryRun %s', async (dryRun) => {
    const review = await reviewerFor({ step });
    const writes = onWrite(({ version }) =>
      version === '1' ? Promise.reject(new ApiError(409, 'conflict')) : undefined,
    );
    expect(await review({ dryRun })).toMatchObject({ allowed: true });
    expect(writes).toEqual([
      { dryRun, version: '1' },
      { dryRun, version: '2' },
    ]);
  });

  test.each([
    [403, 1, { code: 403, message: expect.stringMatching(/^CannotProtect: cannot store ConfigMap .*: the reason$/) }],
    [409, 5, { code: 503, details: { retryAfterSeconds: 1 } }],
    [429, 1, { code: 429, reason: 'TooManyRequests', details: { retryAfterSeconds: 1 } }],
    [504, 1, { code: 503, details: { retryAfterSeconds: 1 } }],
    [undefined, 1, { code: 503, details: { retryAfterSeconds: 1 } }],
  ])('refuse the write after the status %s, for good only if they are forbidden', async (code, attempts, status) => {
    const review = await reviewerFor({ step });
    const writes = onWrite(() => Promise.reject(code ? new ApiError(code, 'the reason') : new Error('the reason')));
    expect((await review()).status).toMatchObject({ message: expect.stringMatching(/: the reason$/), ...status });
    expect(writes).toHaveLength(attempts);
  });

  test("of one namespace are written 16 at a time, and hold up no other's", async () => {
    const review = await reviewerFor({ step });
    const waiting = [];
    const writes = onWrite(
      () => new Promise((resolve) => waiting.push(() => resolve(providers({ office: 'narrowed' })))),
    );
    const reviews = [...Array(20).fill('busy'), 'shop'].map((namespace) => review({ object: ingress({ namespace }) }));
    await vi.waitFor(() => expect(writes).toHaveLength(17));
    await settle();
    expect(writes).toHaveLength(17);
    await vi.waitFor(() => (waiting.splice(0).forEach((answer) => answer()), expect(writes).toHaveLength(21)));
    expect((await Promise.all(reviews)).filter(({ allowed }) => !allowed)).toEqual([]);
  });

  test('are not written for a write that is refused', async () => {
    const review = await reviewerFor({
      step: (...args) => ({ ...step(...args), problems: [blocker('CannotProtect', 'no')] }),
    });
    const writes = onWrite(() => undefined);
    expect([(await review()).allowed, writes]).toEqual([false, []]);
  });
});

test("a review does not wait behind all of another namespace's", async () => {
  const planned = [];
  const review = await reviewerFor({ step: (object) => (planned.push(object.metadata.namespace), unchanged(object)) });
  const namespaces = ['busy', 'busy', 'busy', 'busy', 'shop'];
  await Promise.all(namespaces.map((namespace) => review({ object: ingress({ namespace }) })));
  // The first finds Usher idle, and does not wait at all.
  expect(planned).toEqual(['busy', 'busy', 'shop', 'busy', 'busy']);
});
