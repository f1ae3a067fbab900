// Entries that expire, and exceptions that break, as a client of Traefik sees them.
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { applyAll } from '../support/sandbox/index.js';
import { asking, ingressClasses, NGINX } from '../support/allowlist.js';
import { eventually, providers, total, useCluster } from '../support/index.js';

const [OFFICE, GUEST, STRANGER] = ['127.0.0.2', '127.0.0.3', '127.0.0.4'];

describe.skipIf(!inject('binaries').traefik)('through Traefik', () => {
  const cluster = useCluster({
    crds: ['traefik'],
    traefik: ['nginx', 'ingress', 'crd'],
    usher: { replicas: 2, args: ['--leader-elect', '--shutdown-delay', '0'] },
  });
  beforeAll(() => applyAll(cluster.api, ingressClasses()));

  /** One request on two Ingresses: one whose list is an annotation, and one whose list is a Middleware. */
  async function site(request, data) {
    const namespace = await cluster.namespace();
    const ingresses = ['nginx', 'traefik'].map((name) =>
      asking(request, { namespace, name, className: name, host: `${name}.${namespace}.test` }),
    );
    await applyAll(cluster.api, [cluster.traefik.backend('web', namespace), providers(data, namespace), ...ingresses]);
    const answers = (expected) =>
      eventually(async () => {
        for (const { host } of ingresses.map(({ spec }) => spec.rules[0]))
          for (const [from, status] of Object.entries(expected))
            expect((await cluster.traefik.probe({ host, from })).status, `${from} at ${host}`).toBe(status);
      });
    return { namespace, ingresses, answers };
  }

  /** The guest gets in, and has a few seconds left. The end is set only now, so that a slow start cannot use them up. */
  async function visit() {
    const place = await site('staff', { staff: `${OFFICE}, include guests`, guests: `${GUEST} until 2099-01-01` });
    await place.answers({ [OFFICE]: 200, [GUEST]: 200, [STRANGER]: 403 });
    const end = Date.now() + 6000;
    const guests = `${GUEST} until ${new Date(end).toISOString()}`;
    await cluster.api.apply(providers({ staff: `${OFFICE}, include guests`, guests }, place.namespace));
    return { ...place, end };
  }

  const leader = () =>
    eventually(async () => {
      const metrics = await Promise.all(cluster.replicas.map((replica) => replica.metrics()));
      return cluster.replicas.find((_, i) => total(metrics[i], 'leader_election_master_status') === 1) ?? false;
    });

  const storedList = async (ingress) => (await cluster.api.get(ingress)).metadata.annotations[NGINX];

  test('an entry that expires turns a 200 into a 403, with no edit and not before its time', async () => {
    const { ingresses, answers, end } = await visit();
    await eventually(async () => expect(await storedList(ingresses[0])).toBe(`${OFFICE}/32`));
    expect(Date.now()).toBeGreaterThanOrEqual(end);
    await answers({ [OFFICE]: 200, [GUEST]: 403 });
    await eventually(async () => expect(await cluster.events(ingresses[0], 'EntryExpired')).toHaveLength(1));

    const { object } = await cluster.api.create({
      ...ingresses[0],
      metadata: { ...ingresses[0].metadata, name: 'later' },
    });
    expect(object.metadata.annotations[NGINX]).toBe(`${OFFICE}/32`);
  });

  test('it does so if the leader has changed in the meantime', async () => {
    const first = await leader();
    const { answers } = await visit();
    await first.stop();
    await answers({ [OFFICE]: 200, [GUEST]: 403 });
    await first.start();
  });

  test('it does so if Usher was down at that moment', async () => {
    const { answers, end } = await visit();
    await Promise.all(cluster.replicas.map((replica) => replica.stop()));
    await eventually(() => Date.now() > end);
    await answers({ [GUEST]: 200 });
    await Promise.all(cluster.replicas.map((replica) => replica.start()));
    await answers({ [OFFICE]: 200, [GUEST]: 403 });
  });

  test('an exception that loses its provider lets nobody new in, also after a restart', async () => {
    const { namespace, ingresses, answers } = await site('lab, except bad', { lab: `${OFFICE}, ${GUEST}`, bad: GUEST });
    await answers({ [OFFICE]: 200, [GUEST]: 403 });

    const writes = await cluster.writesDuring(async () => {
      const { warnings } = await cluster.api.apply(providers({ lab: `${OFFICE}, ${GUEST}, ${STRANGER}` }, namespace));
      expect(warnings).toEqual([expect.stringContaining('would then depend on an exception that cannot be read')]);
      await eventually(async () => expect(await cluster.events(ingresses[0], 'UnknownProvider')).toHaveLength(1));
      for (const replica of cluster.replicas) await replica.restart();
      await leader();
    });
    expect(writes).toEqual([]);
    await answers({ [OFFICE]: 200, [GUEST]: 403, [STRANGER]: 403 });
    await expect(cluster.api.create(asking('lab, except bad', { namespace }))).rejects.toThrow('no provider "bad"');

    await cluster.api.apply(providers({ lab: `${OFFICE}, ${GUEST}, ${STRANGER}`, bad: GUEST }, namespace));
    await answers({ [OFFICE]: 200, [GUEST]: 403, [STRANGER]: 200 });
  });
});
