// What one tenant does must not hurt another. The benchmark's `tenants` suites time the same loads.
import { beforeAll, expect, test } from 'vitest';
import { asking, FIRST, fleet, listOf, SECOND, THIRD } from '../support/fleet.js';
import { addHangingWebhook } from '../support/hanging-webhook.js';
import { eventually, ingressClass, providers, useCluster } from '../support/index.js';

const cluster = useCluster({ controllerManager: false });

beforeAll(() => cluster.api.apply(ingressClass()));

test("a webhook that hangs for one namespace is reported there, and delays no other namespace's revocation", async () => {
  const { api } = cluster;
  const [hanging, other] = [await fleet(cluster, 100), await fleet(cluster, 20)];
  const remove = await addHangingWebhook(api, [hanging.namespace]);
  const reported = async () =>
    (await api.list('Event', { namespace: hanging.namespace })).filter(({ reason }) => reason === 'WriteFailed');

  await hanging.setOffice(SECOND);
  await other.setOffice(SECOND);
  await other.reaches(SECOND);
  // None of the hanging writes has timed out yet, so the other namespace did not wait for one.
  expect(cluster.usher.logs()).not.toContain('hanging.example.test');

  await eventually(async () => expect(await reported()).toSatisfy((events) => events.length >= 100));
  const events = await reported();
  expect(new Set(events.map(({ involvedObject }) => involvedObject.name)).size).toBe(100);
  expect(events[0].message).toContain('hanging.example.test');

  await remove();
  await hanging.reaches(SECOND);
});

test('replacing the providers causes no write, and no revocation lapses at admission meanwhile', async () => {
  const { api } = cluster;
  const namespace = await cluster.namespace();
  const both = providers({ partners: `${FIRST},${SECOND}`, _revoked: `${SECOND},${THIRD}` });
  // An unknown provider makes admission read the providers from the API server.
  const requests = [`partners, ${THIRD}`, `partners, ${THIRD}, unknown`];
  const admitted = async (request) =>
    listOf((await api.create(asking({ name: 'new', namespace }, request), { dryRun: true })).object);
  await api.apply(both);
  await eventually(async () => expect(await admitted(requests[0])).toBe(FIRST));
  const { object } = await api.create(asking({ namespace }, requests[0]));

  const writes = await cluster.writesDuring(async () => {
    await api.delete(both);
    for (const request of requests) expect(await admitted(request)).toBe(FIRST);
    await cluster.idle();
    await api.create(both);
  });
  expect(writes).toEqual([]);

  await api.delete(both);
  await eventually(async () => expect(listOf(await api.get(object))).toBe(THIRD));
});

test('many large lists at once are all admitted whole', async () => {
  const namespace = await cluster.namespace();
  const ranges = Array.from({ length: 7000 }, (_, i) => `10.${i >> 7}.${(i % 128) * 2}.0/24`);
  const lane = async (start) => {
    for (let i = start; i < start + 4; i++) {
      const request = ranges.slice(i).join();
      const { object } = await cluster.api.create(asking({ namespace }, request), { dryRun: true });
      expect(listOf(object) === request).toBe(true);
    }
  };
  await Promise.all(Array.from({ length: 12 }, (_, i) => lane(4 * i)));
});
