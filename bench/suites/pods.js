import assert from 'node:assert/strict';
import { number } from '../report/targets.js';
import { besideRaw } from '../rig/beside-raw.js';
import { checkGames, createGame, PODS, readinessOf, secondsUntilRouted, SERVICES } from '../rig/games.js';
import { inLanes, times } from '../rig/rounds.js';

export const pods = {
  sizes: { full: { count: 1000, warmUp: 200 }, quick: { count: 100, warmUp: 30 } },

  async run(rig, { rounds, count, warmUp }) {
    const [early, counted] = [times(warmUp, (index) => `warm-${index}`), times(count, (index) => `match-${index}`)];
    /** What Usher stored in its last turn, which the raw writer copies. */
    let models;
    const launch = async (ids, { server, isRaw }) => {
      const before = await server.reviewsAnswered();
      const seconds = await secondsUntilRouted(rig, ids, isRaw ? () => writeRaw(rig, ids, models) : undefined);
      // The entry for pods fails open, so a side that admission had skipped would only look faster.
      assert.equal((await server.reviewsAnswered()) - before, ids.length, 'reviews answered');
      return seconds;
    };
    const { samples, effort } = await besideRaw(rig, rounds, {
      warmUp: (side) => launch(early, side),
      work: (side) => launch(counted, side),
      finish: async ({ isRaw }) => {
        const services = await checkGames(rig, [...early, ...counted]);
        if (!isRaw) models = services;
        for (const path of [PODS, SERVICES]) await rig.asUser.call('DELETE', `${path}?labelSelector=synth`);
      },
    });
    const measure = `${number(count)} pods to their Services and routes`;
    const target = { of: 'Usher', over: 'Raw', must: ['≤', 1.5], aim: ['≤', 1.2] };
    return [{ measure, unit: 's', samples, target, publish: 'peers' }, ...effort];
  },
};

/** As in Usher's turn, one set of lanes creates the pods, and another follows with each one's Service and label. */
function writeRaw(rig, ids, models) {
  const announce = [];
  const created = ids.map(() => new Promise((resolve) => announce.push(resolve)));
  const follow = async (id, index) => {
    const { uid, resourceVersion } = (await created[index]).metadata;
    await rig.asUsher.call('POST', `${SERVICES}?fieldManager=kube-usher`, copyOf(models.get(id), uid));
    const patch = { metadata: { ...readinessOf(id), resourceVersion } };
    await rig.asUsher.call('PATCH', `${PODS}/${id}?fieldManager=kube-usher`, patch);
  };
  const create = async (id, index) => announce[index](await createGame(rig, id));
  return Promise.all([inLanes(ids, create), inLanes(ids, follow)]);
}

/** A stored Service without what the API server added, for a new owner. */
function copyOf({ metadata: { name, namespace, labels, annotations, ownerReferences }, spec }, uid) {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace, labels, annotations, ownerReferences: [{ ...ownerReferences[0], uid }] },
    spec: { type: spec.type, selector: spec.selector, ports: spec.ports },
  };
}
