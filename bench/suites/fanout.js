import { number } from '../report/targets.js';
import { besideRaw } from '../rig/beside-raw.js';
import { Fleet } from '../rig/fleet.js';

export const fanout = {
  sizes: { full: { rounds: 9, count: 2000 }, quick: { count: 200 } },

  async run(rig, { rounds, count }) {
    const fleet = new Fleet(rig);
    await fleet.growTo(count);
    const edit = ({ isRaw }) => fleet.edit(isRaw ? () => fleet.patchRaw() : undefined);
    const { samples, effort } = await besideRaw(rig, rounds, { warmUp: edit, work: edit, finish: () => fleet.check() });
    const measure = `One provider edit reaching ${number(count)} Ingresses`;
    const target = { of: 'Usher', over: 'Raw', must: ['≤', 1.2], aim: ['≤', 1.05] };
    return [{ measure, unit: 's', samples, target, publish: 'peers' }, ...effort];
  },
};
