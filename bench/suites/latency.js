// The API server sends each contender the writes of a namespace of its own, so they can take turns request by request.
// Taking turns by round would leave their differences in the noise.
import assert from 'node:assert/strict';
import { applyAll, packagePath, readManifests, ref, waitFor } from '../../test/support/sandbox/index.js';
import { askingIngress, checkIngress, listAt, OUTPUT, outputsFor } from '../rig/job.js';
import { newEmptyWebhook, newPepr } from '../rig/peers.js';
import { sendReviews, startServing } from '../rig/reviews.js';
import { mapValues, median, shuffled, timed } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';
import { ingressesOf, newNamespace } from './tenants/harness.js';

const NONE = 'No webhook';
const FIXED = "Fixed patch, Usher's entries";

export const latency = {
  sizes: { full: { count: 200, warmUp: 5000 }, quick: { count: 50, warmUp: 500 } },
  cluster: {
    apiServerArgs: [
      '--feature-gates=MutatingAdmissionPolicy=true',
      '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
    ],
  },

  async run(rig, { rounds, count, warmUp }) {
    const contenders = await contendersOn(rig);
    for (const contender of Object.values(contenders)) await install(rig, contender, warmUp);
    const addedLatency = async (query, passes) => {
      const results = [];
      while (results.length < passes) results.push(await pass(rig, contenders, count, query));
      const { [NONE]: bare, ...others } = mapValues(contenders, (_, name) => results.map((each) => each[name]));
      return { bare, samples: mapValues(others, (medians) => medians.map((value, round) => value - bare[round])) };
    };
    // Direct reviews leave the code cold that only a stored object runs: Usher's watch, and the API server's own.
    await addedLatency('', 1);
    const [stored, dryRun] = [await addedLatency('', rounds), await addedLatency('?dryRun=All', rounds)];
    assert.equal(await contenders.Usher.server.requestsSent('PATCH'), 0, "Usher's writes to the others' Ingresses");

    const target = { of: 'Usher', over: FIXED, must: ['≤', 1.2], aim: ['≤', 0.75], aimOver: 'Pepr' };
    return [
      { measure: 'Ingress create, p50', unit: 'ms', samples: { [NONE]: stored.bare } },
      { measure: 'Latency added to an Ingress create', unit: 'ms', samples: stored.samples, target, publish: 'peers' },
      { measure: 'Latency added to a dry run', unit: 'ms', samples: dryRun.samples },
    ];
  },
};

/** Each has a namespace, a process if it needs one, and the manifests that make the API server use it there. */
async function contendersOn(rig) {
  const stored = await rig.api.get(ref('MutatingWebhookConfiguration', 'kube-usher'));
  const behind = (namespace, server, webhooks, name = namespace) => {
    const redirect = ({ clientConfig: { service, caBundle }, ...webhook }) => ({
      ...webhook,
      clientConfig: { caBundle, service: { ...service, port: server.port } },
      namespaceSelector: narrowed(webhook.namespaceSelector, namespace),
    });
    const configuration = { ...stored, metadata: { name }, webhooks: webhooks.map(redirect) };
    return { namespace, server, manifests: [configuration] };
  };
  const plain = (namespace, server) =>
    behind(namespace, server, [plainEntry(stored.webhooks[0].clientConfig, server.path)]);
  const fixedPatch = () => newEmptyWebhook(rig, outputsFor(listAt(0)));
  const [policy, binding] = readManifests(packagePath('bench/cel-policy.yaml'));
  policy.spec.matchConstraints.namespaceSelector = narrowed({}, 'cel');
  // Usher reads its paths from its own configuration, so that keeps its name and is there before Usher starts.
  const usher = behind('usher', new Usher(rig), stored.webhooks, stored.metadata.name);
  await rig.api.delete(stored);
  await applyAll(rig.api, usher.manifests);
  return {
    Usher: usher,
    Pepr: plain('pepr', await newPepr(rig)),
    'CEL policy': { namespace: 'cel', manifests: [policy, binding] },
    [FIXED]: behind('fixed', await fixedPatch(), stored.webhooks),
    'Fixed patch, no conditions': plain('plain', await fixedPatch()),
    // It sends the list itself, so that the stored objects are the same and Usher has nothing to repair.
    [NONE]: { namespace: 'none', manifests: [], annotations: outputsFor(listAt(0)) },
  };
}

function narrowed({ matchExpressions = [], ...selector } = {}, namespace) {
  const own = { key: 'kubernetes.io/metadata.name', operator: 'In', values: [namespace] };
  return { ...selector, matchExpressions: [...matchExpressions, own] };
}

/** Every Ingress, with no conditions to evaluate. */
function plainEntry({ service, caBundle }, path) {
  return {
    name: 'peer.bench.test',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    failurePolicy: 'Fail',
    clientConfig: { caBundle, service: { ...service, path } },
    rules: [
      {
        apiGroups: ['networking.k8s.io'],
        apiVersions: ['v1'],
        resources: ['ingresses'],
        operations: ['CREATE', 'UPDATE'],
      },
    ],
  };
}

async function install(rig, contender, warmUp) {
  const { namespace, server, manifests } = contender;
  await newNamespace(rig, namespace);
  if (server) {
    await startServing(server);
    await sendReviews(server, warmUp);
  }
  await applyAll(rig.api, manifests);
  await waitFor(`admission to begin in ${namespace}`, async () => {
    const { metadata } = await rig.asUser.call(
      'POST',
      `${ingressesOf(namespace)}?dryRun=All`,
      sentBy(contender, 'probe'),
    );
    return OUTPUT in metadata.annotations;
  });
}

function sentBy({ namespace, annotations }, name) {
  const ingress = askingIngress(name, annotations);
  return { ...ingress, metadata: { ...ingress.metadata, namespace } };
}

/** Creates `count` Ingresses for each contender, one at a time, in random order. Then deletes them. */
async function pass({ asUser }, contenders, count, query) {
  const durations = mapValues(contenders, () => []);
  const pairs = [];
  for (let index = 0; index < count; index++) {
    for (const [name, contender] of shuffled(Object.entries(contenders))) {
      const [path, sent] = [ingressesOf(contender.namespace) + query, sentBy(contender, `web-${index}`)];
      durations[name].push(await timed(async () => pairs.push([await asUser.call('POST', path, sent), sent])));
    }
  }
  for (const [stored, sent] of pairs) checkIngress(stored, sent, listAt(0));
  for (const { namespace } of Object.values(contenders)) await asUser.call('DELETE', ingressesOf(namespace));
  await contenders.Usher.server.idle();
  return mapValues(durations, median);
}
