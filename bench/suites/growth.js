import { number } from '../report/targets.js';
import { Fleet } from '../rig/fleet.js';
import { pluck } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';
import { probeFanOut } from './probes.js';

export const growth = {
  sizes: { full: { counts: [2000, 20_000] }, quick: { counts: [100, 1000] } },

  async run(rig, { counts }) {
    const [few, many] = counts.map((count) => `${number(count)} Ingresses`);
    const usher = new Usher(rig, { leaderElect: true });
    const fleet = new Fleet(rig);
    // A round at the larger size takes most of a minute, so there is only one.
    const roundsAt = (count) => fleet.growTo(count).then(async () => [await round(usher, fleet)]);
    const results = { [few]: await roundsAt(counts[0]), [many]: await roundsAt(counts[1]) };

    const target = { of: many, over: few, must: ['≤', counts[1] / counts[0]] };
    const figure = (measure, unit, field) => ({
      measure,
      unit,
      samples: pluck(results, field),
      target,
    });
    return [
      { ...figure('Start to ready', 's', 'ready'), publish: 'scale' },
      figure('Start until every object is checked', 's', 'checked'),
      { ...figure('Fan-out on a newly started Usher', 's', 'fanOut'), publish: 'scale' },
      { ...figure('Memory after the start', 'MiB', 'resident'), publish: 'scale' },
      {
        measure: `Peak memory with ${many}`,
        unit: 'MiB',
        samples: { Usher: pluck(results, 'peak')[many] },
        target: { of: 'Usher', summary: 'worst', must: ['≤', 300] },
        publish: 'scale',
      },
      ...(await probeFanOut(rig, usher, fleet)),
    ];
  },
};

async function round(usher, fleet) {
  const ready = (await usher.start()) / 1000;
  const checked = ready + (await usher.idle()) / 1000;
  const resident = usher.residentMiB();
  const fanOut = await fleet.edit();
  await usher.idle();
  const peak = usher.peakMiB();
  await usher.stop();
  await fleet.check();
  return { ready, checked, resident, fanOut, peak };
}
