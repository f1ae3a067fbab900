import { MAKERS } from '../rig/peers.js';
import { startServing } from '../rig/reviews.js';
import { interleave } from '../rig/rounds.js';

export const start = {
  sizes: { full: {}, quick: {} },

  async run(rig, { rounds }) {
    const turn = async (make) => {
      const server = await make(rig);
      const milliseconds = await startServing(server);
      await server.stop();
      return milliseconds;
    };
    // Brings everyone's files into the page cache.
    await interleave(1, MAKERS, turn);
    const samples = await interleave(rounds, MAKERS, turn);
    const target = { of: 'Usher', over: 'Pepr', must: ['≤', 1], aim: ['≤', 0.5] };
    return [{ measure: 'Start to ready (peers: to listening)', unit: 'ms', samples, target, publish: 'peers' }];
  },
};
