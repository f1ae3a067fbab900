import { newEmptyWebhook, newPepr } from '../rig/peers.js';
import { sendReviews, startServing } from '../rig/reviews.js';
import { interleave } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';

export const reviews = {
  sizes: { full: { count: 4000 }, quick: { count: 1500 } },

  async run(rig, { rounds, count }) {
    const servers = { Usher: new Usher(rig), Pepr: await newPepr(rig), 'Empty webhook': await newEmptyWebhook(rig) };
    for (const server of Object.values(servers)) {
      await startServing(server);
      await sendReviews(server, 2 * count);
    }
    const samples = await interleave(rounds, servers, async (server) => count / (await sendReviews(server, count)));
    const target = { of: 'Usher', over: 'Pepr', must: ['≥', 2.5], aim: ['≥', 4] };
    return [{ measure: 'Reviews for each CPU second', unit: '', samples, target, publish: 'peers' }];
  },
};
