// The ways in which the API server rejects a write after Usher has admitted it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect } from 'vitest';
import { eventually } from './eventually.js';
import { ingress } from './objects.js';

const REJECTED = { rejected: 'true' };

export const withLabels = (object, labels) => ({ ...object, metadata: { ...object.metadata, labels } });

/** By name: a change to a manifest, and the message with which its write then fails. */
export const REJECTIONS = {
  validation: [(object) => withLabels(object, { team: 'not a label value' }), /metadata.labels: Invalid value/],
  webhook: [(object) => withLabels(object, REJECTED), /a later webhook says no/],
};

/** Adds a validating webhook on loopback, which `REJECTIONS.webhook` needs. */
export async function addLaterWebhook({ api, installation, sandbox }) {
  const [cert, key] = ['tls.crt', 'tls.key'].map((name) => readFileSync(join(installation.certPath, name)));
  const server = createServer({ cert, key }, async (request, response) => {
    const { apiVersion, kind, request: review } = await json(request);
    const answer = { uid: review.uid, allowed: false, status: { message: 'a later webhook says no' } };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response: answer }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.workspace.defer(() => server.close().closeAllConnections());
  const webhook = {
    name: 'later.example.test',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: `https://127.0.0.1:${server.address().port}/`, caBundle: btoa(installation.authority.cert) },
    objectSelector: { matchLabels: REJECTED },
    rules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: ['CREATE', 'UPDATE'] }],
  };
  const type = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' };
  await api.apply({ ...type, metadata: { name: 'later' }, webhooks: [webhook] });
  const probe = ingress({ namespace: 'default', labels: REJECTED });
  await eventually(() => expect(api.create(probe, { dryRun: true })).rejects.toThrow(REJECTIONS.webhook[1]));
}

/** Runs `action` while a quota keeps anyone from creating the manifest's kind in its namespace. */
export async function withFullQuota({ api }, manifest, action) {
  const [group, plural] = [manifest.apiVersion.split('/')[0], (await api.pathOf(manifest)).split('/').at(-2)];
  const hard = { [`count/${plural}.${group}`]: '0' };
  const metadata = { name: 'full', namespace: manifest.metadata.namespace };
  const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata, spec: { hard } };
  const trial = () => api.create(manifest, { dryRun: true });
  await api.create(quota);
  await api.status(quota, { hard, used: hard });
  await eventually(() => expect(trial()).rejects.toThrow('exceeded quota'));
  await action();
  await api.delete(quota);
  await eventually(trial);
}
