import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PathSecrets } from '../../../src/admission/path-secrets.ts';
import { WebhookConfiguration } from '../../../src/core/install.ts';
import { createLogger } from '../../../src/telemetry/log.ts';

const [OLD, NEW, WRONG] = ['a', 'b', 'c'].map((letter) => letter.repeat(32));

const configurationWith = (secret) => ({
  ...WebhookConfiguration.type,
  metadata: { name: 'kube-usher' },
  webhooks: [{ name: 'allowlist.kube-usher.io', clientConfig: { service: { path: `/guard/${secret}` } } }],
});

/** `store` changes what the API server has, and `deliver` lets the watch bring that. A read takes 10 ms. */
function setUp() {
  let [stored, watched, announce] = [configurationWith(OLD)];
  const find = vi.fn(() => new Promise((resolve) => setTimeout(resolve, 10, stored)));
  const secrets = new PathSecrets({ subscribe: (listener) => (announce = listener) }, { find }, createLogger('silent'));
  const deliver = () => announce({ before: watched, after: (watched = stored) });
  const store = (secret) => (stored = secret && configurationWith(secret));
  const accepts = async (secret) => (await Promise.all([secrets.accepts(secret), vi.advanceTimersByTimeAsync(300)]))[0];
  deliver();
  return { secrets, find, store, deliver, accepts };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('the current secret never expires, and neither it nor a malformed one costs a read', async () => {
  const { accepts, find } = setUp();
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect([await accepts(OLD), await accepts(''), await accepts(OLD.slice(1))]).toEqual([true, false, false]);
  expect(find).not.toHaveBeenCalled();
});

test.for([
  ['replaced', NEW],
  ['deleted with its configuration', undefined],
])('a secret that is %s counts for a minute more', async ([, next]) => {
  const { accepts, store, deliver } = setUp();
  store(next);
  deliver();
  await vi.advanceTimersByTimeAsync(59_000);
  expect(await accepts(OLD)).toBe(true);
  await vi.advanceTimersByTimeAsync(1000);
  expect([await accepts(OLD), await accepts(NEW)]).toEqual([false, next === NEW]);
});

test('a secret that only begins with the right one is refused', async () => {
  expect(await setUp().accepts(`${OLD}a`)).toBe(false);
});

test('a secret that only a read has shown expires too', async () => {
  const { accepts, store } = setUp();
  store(NEW);
  expect(await accepts(NEW)).toBe(true);
  store(OLD);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await accepts(NEW)).toBe(false);
});

test('a new secret is not judged by a read that began before it was stored', async () => {
  const { secrets, accepts, store } = setUp();
  const wrong = secrets.accepts(WRONG);
  await vi.advanceTimersByTimeAsync(5);
  store(NEW);
  expect([await accepts(NEW), await wrong]).toEqual([true, false]);
});

test('a flood of wrong secrets costs four reads a second, and lets a new secret through', async () => {
  const { secrets, accepts, store, find } = setUp();
  const answers = [];
  const flood = setInterval(() => answers.push(secrets.accepts(WRONG)), 1);
  await vi.advanceTimersByTimeAsync(1700);
  store(NEW);
  expect(await accepts(NEW)).toBe(true);
  clearInterval(flood);
  expect(find).toHaveBeenCalledTimes(8);
  await vi.advanceTimersByTimeAsync(300);
  expect(await Promise.all(answers)).toEqual(Array(2000).fill(false));
});

test('a read that fails admits nobody, and the next one is still made', async () => {
  const { accepts, store, find } = setUp();
  store(NEW);
  find.mockRejectedValueOnce(new Error('connection refused'));
  expect([await accepts(NEW), await accepts(OLD), await accepts(NEW)]).toEqual([false, true, true]);
});
