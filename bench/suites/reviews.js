import { newEmptyWebhook, newPepr } from '../rig/peers.js';
import { sendReviews, startServing } from '../rig/reviews.js';
import { interleave } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';

const BATCH = 1000;

export const reviews = {
  sizes: { full: { rounds: 9, seconds: 4, warmUp: 4 }, quick: { seconds: 1, warmUp: 1 } },

  async run(rig, { rounds, seconds, warmUp }) {
    const servers = { Usher: new Usher(rig), Pepr: await newPepr(rig), 'Empty webhook': await newEmptyWebhook(rig) };
    for (const server of Object.values(servers)) await startServing(server);
    // V8 drops the compiled code of a process that mostly rests. So the turns are equally long, also in the warm-up.
    // It does so once more after the first turns, and the cost of a review settles in the fourth.
    const turn = async (server) => {
      let [count, cpuSeconds] = [0, 0];
      for (const end = Date.now() + seconds * 1000; Date.now() < end; count += BATCH)
        cpuSeconds += await sendReviews(server, BATCH);
      return count / cpuSeconds;
    };
    await interleave(warmUp, servers, turn);
    const samples = await interleave(rounds, servers, turn);
    const target = { of: 'Usher', over: 'Pepr', must: ['≥', 4], aim: ['≥', 5] };
    return [{ measure: 'Reviews for each CPU second', unit: '', samples, target, publish: 'peers' }];
  },
};
