// Whether a large provider is read for each request shows in CPU time. A long answer costs time too, so `_revoked`
// takes all but a few ranges out of one large provider: its answer is then the same as a small provider's.
import { providers } from '../../test/support/objects.js';
import { number } from '../report/targets.js';
import { ALLOW, VPN } from '../rig/job.js';
import { ipv4Ranges } from '../rig/ranges.js';
import { sendReviews, untilServing } from '../rig/reviews.js';
import { interleave } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';

const RANGES = 10_000;
const LONG_ANSWERS = 100;

const manyRanges = (first, count) => ipv4Ranges(first, count).join(',');
const asking = (name, list) => ({ annotations: { [ALLOW]: name }, list });

export const ranges = {
  sizes: { full: { count: 5000 }, quick: { count: 1000 } },

  async run(rig, { rounds, count }) {
    const usher = new Usher(rig);
    await usher.start();
    const [large, small] = [`${number(RANGES)} ranges`, '5 ranges'];
    const millisecondsEach = async (reviews, request) =>
      (1000 * (await sendReviews(usher, reviews, request))) / reviews;
    const samples = { [large]: [], [small]: [] };
    const [changes, longAnswers] = [[], []];

    for (let round = 0; round <= rounds; round++) {
      const kept = `${VPN},192.0.2.${round % 256}/32`;
      const requests = { [large]: asking('large', kept), [small]: asking('small', kept) };
      const before = usher.cpuSeconds();
      await rig.api.apply(
        providers({ small: kept, large: `${kept},${manyRanges(10, RANGES - 5)}`, _revoked: '10.0.0.0/8' }),
      );
      await untilServing(usher, requests[large]);
      changes.push(1000 * (usher.cpuSeconds() - before));
      const costs = await interleave(2, requests, (request) => millisecondsEach(count / 2, request));
      for (const [name, [first, second]] of Object.entries(costs)) samples[name].push((first + second) / 2);
    }

    const whole = asking('large', manyRanges(10, RANGES));
    await rig.api.apply(providers({ large: whole.list }));
    await untilServing(usher, whole);
    while (longAnswers.length <= rounds) longAnswers.push(await millisecondsEach(LONG_ANSWERS, whole));

    for (const values of [changes, longAnswers, ...Object.values(samples)]) values.shift(); // The warm-up.
    const target = { of: large, over: small, must: ['≤', 1.5] };
    return [
      { measure: "CPU time for a review, by the provider's size", unit: 'ms', samples, target, publish: 'scale' },
      { measure: 'CPU time for an edit and the first review after it', unit: 'ms', samples: { [large]: changes } },
      { measure: 'CPU time for a review whose answer holds them all', unit: 'ms', samples: { [large]: longAnswers } },
    ];
  },
};
