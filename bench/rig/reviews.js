// Reviews sent straight to a webhook, as the API server would send them.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import jsonPatch from 'fast-json-patch';
import { waitFor } from '../../test/support/sandbox/index.js';
import { ALLOW, askingIngress, checkIngress, listAt } from './job.js';
import { inLanes, times } from './rounds.js';

const KIND = { group: 'networking.k8s.io', version: 'v1', kind: 'Ingress' };
const RESOURCE = { group: 'networking.k8s.io', version: 'v1', resource: 'ingresses' };
const MANAGED_FIELDS = {
  manager: 'kubectl-create',
  operation: 'Update',
  apiVersion: 'networking.k8s.io/v1',
  time: '2026-01-01T00:00:00Z',
  fieldsType: 'FieldsV1',
  fieldsV1: {
    'f:metadata': {
      'f:annotations': { '.': {}, [`f:${ALLOW}`]: {} },
      'f:labels': { '.': {}, 'f:app.kubernetes.io/instance': {}, 'f:app.kubernetes.io/name': {} },
    },
    'f:spec': { 'f:ingressClassName': {}, 'f:rules': {} },
  },
};

function newReview(annotations) {
  const uid = randomUUID();
  const { metadata, ...ingress } = askingIngress(`web-${uid.slice(0, 8)}`, annotations);
  const request = {
    uid,
    kind: KIND,
    resource: RESOURCE,
    requestKind: KIND,
    requestResource: RESOURCE,
    name: metadata.name,
    namespace: metadata.namespace,
    operation: 'CREATE',
    userInfo: { username: 'admin', uid: 'admin', groups: ['system:masters', 'system:authenticated'] },
    object: { ...ingress, metadata: { ...metadata, managedFields: [MANAGED_FIELDS] }, status: { loadBalancer: {} } },
    oldObject: null,
    dryRun: false,
    options: { apiVersion: 'meta.k8s.io/v1', kind: 'CreateOptions' },
  };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
}

function checkAnswer({ response }, { request }, list) {
  assert.equal(response.uid, request.uid);
  assert.equal(response.allowed, true);
  const patch = response.patch ? JSON.parse(atob(response.patch)) : [];
  checkIngress(jsonPatch.applyPatch(request.object, patch, true, false).newDocument, request.object, list);
}

/** Sends `count` reviews, 16 at a time, and then checks every answer. Gives the CPU seconds that the server used. */
export async function sendReviews(server, count, { annotations, list = listAt(0) } = {}) {
  const reviews = times(count, () => newReview(annotations));
  const bodies = reviews.map((review) => JSON.stringify(review));
  const before = server.exactCpuSeconds();
  const answers = await inLanes(bodies, (body) => server.caller.send('POST', `${server.path}?timeout=10s`, body), 16);
  const used = server.exactCpuSeconds() - before;
  const expected = server.isInert ? undefined : list;
  answers.forEach(({ text }, index) => checkAnswer(JSON.parse(text), reviews[index], expected));
  return used;
}

/** Waits for a first right answer. Pepr listens for up to three seconds before it gives one. */
export async function untilServing(server, expectation) {
  const answersRightly = () => sendReviews(server, 1, expectation).then(() => true);
  await waitFor(`${server.name} to do its job`, answersRightly, { interval: 100 });
}

export async function startServing(server) {
  const milliseconds = await server.start();
  await untilServing(server);
  return milliseconds;
}
