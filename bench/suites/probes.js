// What everyone else meets during a large fan-out.
import { setTimeout as sleep } from 'node:timers/promises';
import { ref } from '../../test/support/sandbox/index.js';
import { checkGames, secondsUntilRouted } from '../rig/games.js';
import { ALLOW, askingIngress, checkIngress, INGRESSES, VPN } from '../rig/job.js';
import { sendReviews } from '../rig/reviews.js';
import { percentile, timed } from '../rig/rounds.js';

/** The probes ask for the provider that is not being edited, so that each has one right answer. */
const STEADY = { annotations: { [ALLOW]: 'vpn' }, list: VPN };
const LEASE = ref('Lease', 'kube-usher', 'kube-usher');
const RENEW_DEADLINE_SECONDS = 10;

export async function probeFanOut(rig, usher, fleet) {
  await usher.start();
  await usher.idle();
  await sendReviews(usher, 1000, STEADY);
  const ids = [];
  const routeNewPod = () => {
    const id = `late-${ids.length}`;
    ids.push(id);
    return secondsUntilRouted(rig, [id]);
  };

  const fanOut = fleet.edit();
  const [seconds, reviews, creates, leases, pods] = await Promise.all([
    fanOut,
    every(20, fanOut, () => timed(() => sendReviews(usher, 1, STEADY))),
    every(100, fanOut, () => timed(() => tryCreate(rig))),
    every(500, fanOut, () => readLease(rig)),
    every(1000, fanOut, routeNewPod),
  ]);
  leases.push(await readLease(rig));
  await checkGames(rig, ids);
  await fleet.check();

  const figure = (measure, unit, value, must) => ({
    measure: `During a fan-out: ${measure}`,
    unit,
    samples: { Usher: [value] },
    target: must && { of: 'Usher', must },
  });
  return [
    { ...figure('a review, p99', 'ms', percentile(reviews, 0.99), ['≤', 100]), publish: 'scale' },
    figure('a dry-run create through the API server, p99', 'ms', percentile(creates, 0.99)),
    figure('times that the Lease changed hands', '', new Set(leases.map(({ term }) => term)).size - 1, ['≤', 0]),
    figure("the Lease's greatest age", 's', Math.max(...leases.map(({ age }) => age)), ['≤', RENEW_DEADLINE_SECONDS]),
    {
      measure: "During a fan-out: a new pod's Service and route",
      unit: 's',
      samples: { 'Slowest pod': [Math.max(...pods)], 'The fan-out': [seconds] },
      target: { of: 'Slowest pod', over: 'The fan-out', must: ['≤', 0.1] },
    },
  ];
}

/** Starts `probe` on a schedule until `end` settles. It does not wait for answers, or a stall would count only once. */
async function every(milliseconds, end, probe) {
  let isOver = false;
  const stop = () => (isOver = true);
  end.then(stop, stop);
  const probes = [];
  while (!isOver) {
    probes.push(probe());
    probes.at(-1).catch(stop);
    await sleep(milliseconds);
  }
  return Promise.all(probes);
}

async function tryCreate({ asUser }) {
  const ingress = askingIngress('probe', STEADY.annotations);
  checkIngress(await asUser.call('POST', `${INGRESSES}?dryRun=All`, ingress), ingress, STEADY.list);
}

async function readLease({ api }) {
  const { holderIdentity, acquireTime, renewTime } = (await api.get(LEASE)).spec;
  return { term: `${holderIdentity} ${acquireTime}`, age: (Date.now() - Date.parse(renewTime)) / 1000 };
}
