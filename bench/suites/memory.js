import { setTimeout as sleep } from 'node:timers/promises';
import { MAKERS } from '../rig/peers.js';
import { untilServing } from '../rig/reviews.js';
import { interleave, mapValues } from '../rig/rounds.js';

export const memory = {
  // V8 gives memory back only after some seconds of rest.
  sizes: { full: { restSeconds: 20 }, quick: { restSeconds: 2 } },

  async run(rig, { rounds, restSeconds }) {
    // One process for each round, so that all can rest at the same time.
    const servers = await interleave(rounds, MAKERS, async (make) => {
      const server = await make(rig);
      await server.start();
      return server;
    });
    for (const server of Object.values(servers).flat()) await untilServing(server);
    await sleep(restSeconds * 1000);
    const samples = mapValues(servers, (each) => each.map((server) => server.residentMiB()));
    const target = { of: 'Usher', over: 'Pepr', must: ['≤', 0.55], aim: ['≤', 0.45] };
    return [{ measure: 'Idle memory', unit: 'MiB', samples, target, publish: 'peers' }];
  },
};
