import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { applyAll, packagePath, readManifests, waitFor } from '../../test/support/sandbox/index.js';
import { writesIn } from '../../test/support/idle.js';
import { Fleet } from '../rig/fleet.js';
import { checkGames, secondsUntilRouted } from '../rig/games.js';
import { times } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';

/** What Usher makes for quiet.yaml: a route, an app's Service and policy, and an endpoint copy. */
const GENERATED = ['Ingress', 'Service', 'NetworkPolicy', 'EndpointSlice'];

export const quiet = {
  // Longer than --watch-timeout, so that every watch is renewed during the rest.
  sizes: { full: { count: 100, restSeconds: 35 }, quick: { count: 20, restSeconds: 3 } },
  cluster: { audit: true },

  async run(rig, { rounds, count, restSeconds }) {
    const usher = new Usher(rig, { leaderElect: true });
    const writesDuring = async (action) => {
      const before = writesIn(rig.audit.requests()).length;
      await action();
      await usher.idle();
      return writesIn(rig.audit.requests()).length - before;
    };
    const fleet = new Fleet(rig);
    await fleet.growTo(count);
    await usher.start();
    const atWork = await writesDuring(() => useEveryFeature(rig, fleet, count));
    assert.ok(atWork >= 3 * count, `the audit log shows only ${atWork} of Usher's writes`);

    const atRest = [await writesDuring(() => sleep(restSeconds * 1000))];
    const restarts = [];
    while (restarts.length < rounds) restarts.push(await writesDuring(() => usher.stop().then(() => usher.start())));
    await fleet.check();
    const target = { of: 'Usher', summary: 'worst', must: ['≤', 0] };
    return [
      {
        measure: `API writes in ${restSeconds} s at rest`,
        unit: '',
        samples: { Usher: atRest },
        target,
        publish: 'scale',
      },
      { measure: 'API writes after a restart', unit: '', samples: { Usher: restarts }, target, publish: 'scale' },
    ];
  },
};

async function useEveryFeature(rig, fleet, count) {
  const ids = times(count, (index) => `match-${index}`);
  await fleet.edit();
  await secondsUntilRouted(rig, ids);
  await checkGames(rig, ids);
  await applyAll(rig.api, readManifests(packagePath('bench/suites/quiet.yaml')));
  const selection = { namespace: 'shop', labelSelector: 'app.kubernetes.io/managed-by=kube-usher' };
  for (const kind of GENERATED) {
    await waitFor(`a generated ${kind}`, async () => (await rig.api.list(kind, selection)).length > 0);
  }
}
