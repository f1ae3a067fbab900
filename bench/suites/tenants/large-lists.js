// Loads in which one tenant's lists are large.
import assert from 'node:assert/strict';
import { waitFor } from '../../../test/support/sandbox/index.js';
import { providers } from '../../../test/support/objects.js';
import { OUTPUT } from '../../rig/job.js';
import { secondsUntilSeen } from '../../rig/observer.js';
import { amazon, github, ownAddress } from '../../rig/ranges.js';
import { inLanes, times } from '../../rig/rounds.js';
import { asking, CPU, createIngresses, ingressesOf, reportedFor, tenantSuite } from './harness.js';

const withGithub = (data) => providers({ github: github().join('\n'), ...data });
const isLong = (list) => assert.ok(list.length > 100_000, `a list has only ${list.length} characters`);

/** Waits until admission gives the provider's present list. */
async function provideGithub({ rig, namespace }) {
  await rig.api.apply(withGithub({ unused: '192.0.2.1' }));
  await waitFor('the providers to reach Usher', async () => {
    const { object } = await rig.api.create(asking(namespace, 'probe', 'github'), { dryRun: true });
    return object.metadata.annotations[OUTPUT].length > 100_000;
  });
}

export const lists = tenantSuite({
  title: (count) => `${count} Ingresses, each with its own 130 KB list`,
  count: 600,
  aimCount: 2000,
  measures: {
    'peak memory after a restart': { unit: 'MiB', must: ['≤', 300] },
    'longest stall after a restart': { unit: 'ms', must: ['≤', 250] },
  },
  prepare: provideGithub,
  async load(scene) {
    const check = (list, index) => (isLong(list), assert.ok(list.includes(`${ownAddress(index)}/32`)));
    await createIngresses(scene, scene.count, (index) => `github, ${ownAddress(index)}`, check);
    const { warnings } = await scene.rig.api.apply(withGithub({ unused: '192.0.2.2' }), { dryRun: true });
    assert.deepEqual(
      warnings.filter((warning) => warning.includes('ListsChanged')),
      [],
    );
  },
  async after({ usher }) {
    await usher.stop();
    await usher.start();
    await usher.idle();
    assert.equal(await usher.requestsSent('PATCH'), 0, 'writes after the restart');
    return {
      'peak memory after a restart': usher.peakMiB(),
      'longest stall after a restart': (await usher.longestStall()).clock,
    };
  },
});

const READERS = 10;

export const provider = tenantSuite({
  title: (count) => `A provider of ${count} \`a-b\` ranges, named by ${READERS} Ingresses`,
  count: 30_000,
  async prepare(scene) {
    await scene.rig.api.apply(providers({ huge: '192.0.2.1' }, scene.namespace));
    await createIngresses(scene, READERS, () => 'huge');
  },
  async load({ rig, namespace, count }) {
    const networks = times(count, (index) => `10.${index >> 8}.${index % 256}`);
    await rig.api.apply(providers({ huge: networks.map((net) => `${net}.1-${net}.254`).join('\n') }, namespace));
    const reported = async () =>
      [...(await reportedFor(rig, 'ListTooLarge'))].filter((name) => name.startsWith('web-'));
    await waitFor('ListTooLarge on each Ingress', async () => (await reported()).length >= READERS, { interval: 200 });
    assert.deepEqual(
      (await reported()).sort(),
      times(READERS, (index) => `web-${index}`),
    );
    assert.equal((await reportedFor(rig, 'ListTooLarge', 'bystander')).size, 0);
  },
});

/** Addresses in no order, as a list that was pasted from logs has them. Each edit has others. */
function scattered(count, edit) {
  return times(count, (index) => {
    const address = Math.imul(edit * count + index + 1, 2_654_435_761) >>> 0;
    return [1 + ((address >>> 24) % 99), (address >>> 16) & 255, (address >>> 8) & 255, address & 255].join('.');
  }).join('\n');
}

export const full = tenantSuite({
  title: (count) => `Three edits that replace all of a provider's ${count} addresses`,
  // As many as a ConfigMap holds.
  count: 70_000,
  async prepare(scene) {
    await scene.rig.api.apply(providers({ huge: '192.0.2.1' }, scene.namespace));
    await createIngresses(scene, READERS, () => 'huge');
  },
  async load({ rig, usher, namespace, count }) {
    for (const edit of [0, 1, 2]) {
      const { object, warnings } = await rig.api.apply(providers({ huge: scattered(count, edit) }, namespace));
      assert.match(warnings.join('\n'), /ListsChanged|ListTooLarge/);
      const record = `"resourceVersion":"${object.metadata.resourceVersion}"`;
      await waitFor('the change to be logged', () => usher.logs().includes(record));
    }
  },
});

const GROWTH = 'growth of peak memory over as many again';

/** Each pastes the same ranges from a different starting point, and an address of its own. */
function dryRuns({ rig, namespace, count }, batch) {
  const ranges = amazon();
  const dryRun = async (index) => {
    const request = [...ranges.slice(index), ownAddress(index), ...ranges.slice(0, index)].join(',');
    const path = `${ingressesOf(namespace)}?dryRun=All`;
    isLong((await rig.asUser.call('POST', path, asking(namespace, 'pasted', request))).metadata.annotations[OUTPUT]);
  };
  return inLanes(
    times(count, (index) => batch * count + index),
    dryRun,
    8,
  );
}

export const pasted = tenantSuite({
  title: (count) => `${count} dry runs, each with another pasted list of 123 KB`,
  count: 100,
  measures: { [GROWTH]: { unit: '×', must: ['≤', 1.2] } },
  load: (scene) => dryRuns(scene, 0).then(() => undefined),
  async after(scene) {
    // The heap takes some batches to reach its working size.
    for (const batch of [1, 2]) await dryRuns(scene, batch);
    const before = scene.usher.peakMiB();
    await dryRuns(scene, 3);
    return { [GROWTH]: scene.usher.peakMiB() / before };
  },
});

const WARNED = 'warnings that the list no longer fits';

/** One address inside each of the first 3,000 ranges that are wide enough, which splits that range. */
function revokedAddresses() {
  const wide = github().filter((range) => /^[\d.]+\/(\d|1\d|2[0-8])$/.test(range));
  const addresses = wide.map((range) => range.replace(/(\d+)\/\d+$/, (_, last) => `${Number(last) + 5}`));
  assert.ok(addresses.length >= 3000);
  return addresses.slice(0, 3000);
}

export const revocations = tenantSuite({
  title: (count) => `3,000 revocations inside a list of ${count} Ingresses`,
  count: 200,
  measures: { [CPU]: { unit: 's', must: ['≤', 5] }, [WARNED]: { unit: '', must: ['≥', 1] } },
  async prepare(scene) {
    await provideGithub(scene);
    await createIngresses(scene, scene.count, () => 'github', isLong);
  },
  async load({ rig, namespace, count }) {
    const revoked = revokedAddresses();
    const split = github().find((range) => range.startsWith(revoked[0].replace(/\d+$/, (last) => `${last - 5}/`)));
    const isDone = ({ metadata }) => !metadata.annotations[OUTPUT].split(',').includes(split);
    let warnings;
    await secondsUntilSeen(rig, { kind: 'Ingress', namespace, count, isDone }, async () => {
      ({ warnings } = await rig.api.apply(withGithub({ _revoked: revoked.join('\n') })));
    });
    return { [WARNED]: warnings.filter((warning) => warning.includes('ListTooLarge')).length };
  },
});
