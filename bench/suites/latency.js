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

const WARM_UP_BATCH = 500;
const SEEN = 'bench.test/seen';

/** What each contender is sent, and the check of what was stored. */
const ASKING = { send: sentBy, check: (stored, sent) => checkIngress(stored, sent, listAt(0)) };
const PLAIN = {
  send({ namespace }, name) {
    const { metadata, ...rest } = askingIngress(name, {}, namespace);
    return { ...rest, metadata: { ...metadata, annotations: { 'bench.test/team': 'shop' } } };
  },
  check: ({ metadata }) => assert.ok(!(OUTPUT in metadata.annotations), 'a plain Ingress gets no list'),
};

export const latency = {
  sizes: { full: { rounds: 9, count: 200, warmUp: 5000 }, quick: { count: 50, warmUp: 500 } },
  cluster: {
    apiServerArgs: [
      '--feature-gates=MutatingAdmissionPolicy=true',
      '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
    ],
  },

  async run(rig, { rounds, count, warmUp }) {
    const contenders = await contendersOn(rig);
    for (const contender of Object.values(contenders)) await install(rig, contender);
    // They take turns, since V8 drops the compiled code of a process that rests for long.
    for (let sent = 0; sent < warmUp; sent += WARM_UP_BATCH)
      for (const { server } of Object.values(contenders)) if (server) await sendReviews(server, WARM_UP_BATCH);
    const addedLatency = (query, passes) => measure(rig, contenders, { ...ASKING, count, query }, passes);
    // Direct reviews leave the code cold that only a stored object runs: Usher's watch, and the API server's own.
    await addedLatency('', 1);
    const [stored, dryRun] = [await addedLatency('', rounds), await addedLatency('?dryRun=All', rounds)];
    assert.equal(await contenders.Usher.server.requestsSent('PATCH'), 0, "Usher's writes to the others' Ingresses");

    const target = { of: 'Usher', over: FIXED, must: ['≤', 1.2], aim: ['≤', 1.1] };
    return [
      { measure: 'Ingress create, p50', unit: 'ms', samples: { [NONE]: stored.bare } },
      { measure: 'Latency added to an Ingress create', unit: 'ms', samples: stored.samples, target, publish: 'peers' },
      { measure: 'Latency added to a dry run', unit: 'ms', samples: dryRun.samples },
    ];
  },
};

/** What the entry that looks for undercut routes adds to an Ingress that asks for nothing. It needs no peer. */
export const plain = {
  sizes: { full: { count: 200, warmUp: 1000 }, quick: { count: 50, warmUp: 50 } },

  async run(rig, { rounds, count, warmUp }) {
    const { usher, behindItsEntries } = await installUsher(rig);
    const contenders = {
      Usher: usher,
      [FIXED]: { ...behindItsEntries('fixed', await newEmptyWebhook(rig, { [SEEN]: 'true' })), adds: SEEN },
      [NONE]: { namespace: 'none', manifests: [], annotations: outputsFor(listAt(0)) },
    };
    for (const contender of Object.values(contenders)) await install(rig, contender);
    const job = { ...PLAIN, count, query: '' };
    await measure(rig, contenders, job, warmUp / count);
    const before = await usher.server.reviewsAnswered();
    const { samples } = await measure(rig, contenders, job, rounds);
    assert.equal((await usher.server.reviewsAnswered()) - before, rounds * count, 'the creates that reached Usher');

    const target = { of: 'Usher', over: FIXED, must: ['≤', 1.2] };
    return [{ measure: 'Latency added to a plain Ingress create', unit: 'ms', samples, target }];
  },
};

async function measure(rig, contenders, job, passes) {
  const results = [];
  while (results.length < passes) results.push(await pass(rig, contenders, job));
  const { [NONE]: bare, ...others } = mapValues(contenders, (_, name) => results.map((each) => each[name]));
  return { bare, samples: mapValues(others, (medians) => medians.map((value, round) => value - bare[round])) };
}

/** Each has a namespace, a process if it needs one, and the manifests that make the API server use it there. */
async function contendersOn(rig) {
  const { usher, behindItsEntries, behindOneEntry } = await installUsher(rig);
  const fixedPatch = () => newEmptyWebhook(rig, outputsFor(listAt(0)));
  const [policy, binding] = readManifests(packagePath('bench/cel-policy.yaml'));
  policy.spec.matchConstraints.namespaceSelector = narrowed({}, 'cel');
  return {
    Usher: usher,
    Pepr: behindOneEntry('pepr', await newPepr(rig)),
    'CEL policy': { namespace: 'cel', manifests: [policy, binding] },
    [FIXED]: behindItsEntries('fixed', await fixedPatch()),
    'Fixed patch, no conditions': behindOneEntry('plain', await fixedPatch()),
    // It sends the list itself, so that the stored objects are the same and Usher has nothing to repair.
    [NONE]: { namespace: 'none', manifests: [], annotations: outputsFor(listAt(0)) },
  };
}

/** Limits Usher's entries to one namespace, and gives the means to put another server behind them, or behind one entry. */
async function installUsher(rig) {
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
  // Usher reads its paths from its own configuration, so that keeps its name and is there before Usher starts.
  const usher = behind('usher', new Usher(rig), stored.webhooks, stored.metadata.name);
  await rig.api.delete(stored);
  await applyAll(rig.api, usher.manifests);
  return {
    usher,
    behindItsEntries: (namespace, server) => behind(namespace, server, stored.webhooks),
    behindOneEntry: (namespace, server) =>
      behind(namespace, server, [plainEntry(stored.webhooks[0].clientConfig, server.path)]),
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

async function install(rig, contender) {
  const { namespace, server, manifests, adds = OUTPUT } = contender;
  await newNamespace(rig, namespace);
  // Direct reviews expect a list in the answer.
  if (adds !== OUTPUT) await server.start();
  else if (server) await startServing(server);
  await applyAll(rig.api, manifests);
  await waitFor(`admission to begin in ${namespace}`, async () => {
    const { metadata } = await rig.asUser.call(
      'POST',
      `${ingressesOf(namespace)}?dryRun=All`,
      sentBy(contender, 'probe'),
    );
    return adds in metadata.annotations;
  });
}

function sentBy({ namespace, annotations }, name) {
  return askingIngress(name, annotations, namespace);
}

/** Creates `count` Ingresses for each contender, one at a time, in random order. Then deletes them. */
async function pass({ asUser }, contenders, { send, check, count, query }) {
  const durations = mapValues(contenders, () => []);
  const pairs = [];
  for (let index = 0; index < count; index++) {
    for (const [name, contender] of shuffled(Object.entries(contenders))) {
      const [path, sent] = [ingressesOf(contender.namespace) + query, send(contender, `web-${index}`)];
      durations[name].push(await timed(async () => pairs.push([await asUser.call('POST', path, sent), sent])));
    }
  }
  for (const [stored, sent] of pairs) check(stored, sent);
  for (const { namespace } of Object.values(contenders)) await asUser.call('DELETE', ingressesOf(namespace));
  await contenders.Usher.server.idle();
  return mapValues(durations, median);
}
