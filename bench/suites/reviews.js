import { newEmptyWebhook, newPepr } from '../rig/peers.js';
import { sendReviews, startServing } from '../rig/reviews.js';
import { interleave } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';

export const reviews = {
  sizes: { full: { count: 4000, warmUp: 8 }, quick: { count: 1500, warmUp: 1 } },

  async run(rig, { rounds, count, warmUp }) {
    const servers = { Usher: new Usher(rig), Pepr: await newPepr(rig), 'Empty webhook': await newEmptyWebhook(rig) };
    for (const server of Object.values(servers)) await startServing(server);
    const turn = async (server) => count / (await sendReviews(server, count));
    // They take turns from the start, since V8 drops the compiled code of a process that rests for long.
    await interleave(warmUp, servers, turn);
    const samples = await interleave(rounds, servers, turn);
    const target = { of: 'Usher', over: 'Pepr', must: ['≥', 4], aim: ['≥', 5] };
    return [{ measure: 'Reviews for each CPU second', unit: '', samples, target, publish: 'peers' }];
  },
};
