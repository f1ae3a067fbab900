// Loads in which something other than the size of a list could hold up the cluster.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ref, waitFor } from '../../../test/support/sandbox/index.js';
import { installCrds } from '../../../test/support/crds.js';
import { addHangingWebhook } from '../../../test/support/hanging-webhook.js';
import { total } from '../../../test/support/metrics.js';
import { providers, service } from '../../../test/support/objects.js';
import { OUTPUT } from '../../rig/job.js';
import { secondsUntilSeen } from '../../rig/observer.js';
import { inLanes, timed, times } from '../../rig/rounds.js';
import { asking, createIngresses, newNamespace, reportedFor, tenantSuite } from './harness.js';

const [KEPT, REVOKED] = ['198.51.100.1/32', '198.51.100.2/32'];
const BOTH = `${KEPT},${REVOKED}`;
const OTHERS = 100;

async function admittedList({ rig, namespace }) {
  const { object } = await rig.api.create(asking(namespace, 'probe', 'office'), { dryRun: true });
  return object.metadata.annotations[OUTPUT];
}

async function provide(scene, data, list) {
  await scene.rig.api.apply(providers(data));
  await waitFor('the providers to reach Usher', async () => (await admittedList(scene)) === list);
}

export const hanging = tenantSuite({
  title: (count) => `Another webhook hangs for ${count} Ingresses`,
  count: 100,
  measures: {
    [`revocation on ${OTHERS} others`]: { unit: 's', must: ['≤', 2] },
    'WriteFailed on all': { unit: 's', must: ['≤', 20] },
  },
  async prepare(scene) {
    await provide(scene, { office: BOTH }, BOTH);
    await createIngresses(scene, scene.count, () => 'office');
    const namespace = await newNamespace(scene.rig, `${scene.namespace}-others`);
    await createIngresses({ ...scene, namespace }, OTHERS, () => 'office');
  },
  async load({ rig, namespace, count }) {
    const removeWebhook = await addHangingWebhook(rig.api, [namespace]);
    const isDone = ({ metadata }) => metadata.annotations[OUTPUT] === KEPT;
    const others = { kind: 'Ingress', namespace: `${namespace}-others`, count: OTHERS, isDone };
    const allReported = async () => (await reportedFor(rig, 'WriteFailed', namespace)).size === count;
    const [revocation, reported] = await Promise.all([
      secondsUntilSeen(rig, others, () => rig.api.apply(providers({ office: BOTH, _revoked: REVOKED }))),
      timed(() => waitFor('WriteFailed on each Ingress', allReported, { interval: 250 })),
    ]);
    await secondsUntilSeen(rig, { kind: 'Ingress', namespace, count, isDone }, removeWebhook);
    return { [`revocation on ${OTHERS} others`]: revocation, 'WriteFailed on all': reported / 1000 };
  },
});

/** A Service with a route that names no host, on a gateway of its own. */
export function onOwnGateway(namespace, index) {
  const annotations = { 'kube-usher.io/route': 'istio', 'kube-usher.io/gateway': `gateway-${index}` };
  return service({ namespace, name: `web-${index}`, annotations });
}

export const gateways = tenantSuite({
  title: (count) => `${count} routes, each on its own gateway`,
  count: 1000,
  measures: { 'plans for one label edit': { unit: '', must: ['≤', 1] } },
  async prepare({ rig, usher }) {
    await installCrds(rig.api, ['istio']);
    // A restart is quicker than waiting until Usher finds the CRD.
    await usher.stop();
    await usher.start();
  },
  async load({ rig, usher, namespace, count }) {
    // Headless Services need no cluster address, and allocating those is what makes creating Services slow.
    const headless = (object) => ({ ...object, spec: { ...object.spec, clusterIP: 'None' } });
    const create = (index) => rig.api.create(headless(onOwnGateway(namespace, index)));
    const routes = { kind: 'VirtualService', namespace, count, isDone: () => true };
    await secondsUntilSeen(rig, routes, () => inLanes(times(count, Number), create, 8));

    const plans = async () =>
      total(await usher.metrics(), 'controller_runtime_reconcile_total', { controller: 'service' });
    const settledPlans = async () => {
      let [before, after] = [-1, await plans()];
      while (after !== before) [before, after] = [after, await sleep(500).then(plans)];
      return after;
    };
    const before = await settledPlans();
    await rig.api.patch(ref('Service', 'web-0', namespace), { metadata: { labels: { edited: 'yes' } } });
    const planned = (await settledPlans()) - before;
    assert.ok(planned > 0, 'the edit was not planned');
    return { 'plans for one label edit': planned };
  },
});

export const replaced = tenantSuite({
  title: (count) => `The providers of ${count} Ingresses are deleted, and created a second later`,
  count: 200,
  measures: { writes: { unit: '', must: ['≤', 0] } },
  async prepare(scene) {
    await provide(scene, { office: BOTH, _revoked: REVOKED }, KEPT);
    await createIngresses(scene, scene.count, () => 'office');
  },
  async load(scene) {
    const { rig, usher } = scene;
    const before = await usher.requestsSent('PATCH');
    await rig.api.delete(providers());
    await sleep(1000);
    assert.equal(await admittedList(scene), KEPT);
    await rig.api.apply(providers({ office: BOTH, _revoked: REVOKED }));
    // A deletion that was only put off would show by now.
    await sleep(5000);
    return { writes: (await usher.requestsSent('PATCH')) - before };
  },
});
