import assert from 'node:assert/strict';
import { pod } from '../../test/support/objects.js';
import { number } from '../report/targets.js';
import { Fleet } from '../rig/fleet.js';
import { startServing } from '../rig/reviews.js';
import { inLanes, times } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';

const BYSTANDERS = [
  (name) => pod({ name, labels: { app: name } }),
  (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { settings: 'x'.repeat(1000) } }),
  (name) => ({
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { name, labels: { 'kubernetes.io/service-name': name } },
    addressType: 'IPv4',
    ports: [{ name: 'http', port: 80 }],
    endpoints: [{ addresses: ['192.0.2.10'] }],
  }),
];

export const unrelated = {
  sizes: { full: { ingresses: 2000, count: 5000 }, quick: { ingresses: 100, count: 300 } },

  async run(rig, { rounds, ingresses, count }) {
    const usher = new Usher(rig);
    const fleet = new Fleet(rig);
    await fleet.growTo(ingresses);
    const memoryAfterStarts = async () => {
      const samples = [];
      while (samples.length < rounds) {
        await usher.stop();
        await startServing(usher);
        await usher.idle();
        samples.push(usher.residentMiB());
      }
      return samples;
    };

    const before = await memoryAfterStarts();
    for (const make of BYSTANDERS) await addMany(rig, make, count);
    const running = [usher.residentMiB()];
    const restarted = await memoryAfterStarts();
    await fleet.edit();
    await fleet.check();

    const figure = (when, samples) => ({
      measure: `Memory with ${number(count)} unrelated pods, ConfigMaps and slices, ${when}`,
      unit: 'MiB',
      samples: { Without: before, With: samples },
      target: { of: 'With', over: 'Without', must: ['≤', 1.1] },
    });
    return [figure('running', running), { ...figure('restarted', restarted), publish: 'scale' }];
  },
};

async function addMany({ api, asUser }, make, count) {
  const path = await api.pathOf({ ...make('any'), metadata: {} });
  const names = times(count, (index) => `other-${index}`);
  await inLanes(names, async (name) => assert.equal((await asUser.call('POST', path, make(name))).metadata.name, name));
}
