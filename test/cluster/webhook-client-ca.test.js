// With --webhook-client-ca, the API server is served and nobody else.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import forge from 'node-forge';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createAuthority, issueCertificate } from '../../src/certs/issue.ts';
import { usher } from '../support/command.js';
import { eventually, ingress, useCluster } from '../support/index.js';

const folder = mkdtempSync(join(tmpdir(), 'usher-test-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

function write(name, content) {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return join(folder, name);
}

async function newClient() {
  const authority = await createAuthority(1);
  const { cert, key } = await issueCertificate(authority, ['client'], 1);
  const client = forge.pki.certificateFromPem(cert);
  client.setExtensions([{ name: 'extKeyUsage', clientAuth: true }]);
  client.sign(forge.pki.privateKeyFromPem(authority.key), forge.md.sha256.create());
  return { authority: authority.cert, cert: forge.pki.certificateToPem(client), key };
}

const [apiServer, stranger] = await Promise.all([newClient(), newClient()]);
const caFile = write('client-ca.crt', apiServer.authority);
const user = { 'client-certificate': write('tls.crt', apiServer.cert), 'client-key': write('tls.key', apiServer.key) };
// The webhook's port is not known yet, and on any but 443 it is part of the user's name.
const kubeConfigFile = write('kubeconfig', { apiVersion: 'v1', kind: 'Config', users: [{ name: '*', user }] });
const apiVersion = 'apiserver.config.k8s.io/v1';
const configuration = { apiVersion, kind: 'WebhookAdmissionConfiguration', kubeConfigFile };
const plugins = [{ name: 'MutatingAdmissionWebhook', configuration }];
const admissionFile = write('admission.json', { apiVersion, kind: 'AdmissionConfiguration', plugins });

const cluster = useCluster({
  controllerManager: false,
  apiServerArgs: [`--admission-control-config-file=${admissionFile}`],
  usher: { args: ['--webhook-client-ca', caFile] },
});

const annotations = { 'kube-usher.io/allow': '198.51.100.7', 'kube-usher.io/dialect': 'ingress-nginx' };
const admit = () => cluster.api.create(ingress({ annotations }), { dryRun: true });

/** The status that the webhook gives a request with no review, or 'closed'. */
function knock({ cert, key } = {}) {
  const ca = cluster.installation.authority.cert;
  const path = `/guard/${cluster.installation.secret}`;
  const target = { host: '127.0.0.1', port: cluster.usher.ports.webhook, path, method: 'POST' };
  return new Promise((resolve) =>
    request({ ...target, ca, cert, key, agent: false }, (response) => resolve(response.resume().statusCode))
      .on('error', () => resolve('closed'))
      .end('{}'),
  );
}

/** For a test that changes what Usher trusts. */
const trustAgainLater = () =>
  onTestFinished(async () => {
    writeFileSync(caFile, apiServer.authority);
    await cluster.usher.restart();
    await eventually(admit);
  });

test('the API server is served', async () => {
  expect(Object.values((await admit()).object.metadata.annotations)).toContain('198.51.100.7/32');
  expect(await knock(apiServer)).toBe(400);
});

test("a client with no certificate or another authority's is not, and the log says so once", async () => {
  await cluster.usher.restart();
  const seen = cluster.usher.logs().length;
  for (const client of [undefined, undefined, stranger, stranger]) expect(await knock(client)).toBe('closed');
  await eventually(() =>
    expect(
      cluster.usher
        .logs()
        .slice(seen)
        .match(/refused a client/g),
    ).toHaveLength(2),
  );
});

test('a changed file takes effect without a restart, and an empty one changes nothing', async () => {
  trustAgainLater();
  writeFileSync(caFile, '');
  await eventually(() => expect(cluster.usher.logs()).toContain('it holds no root certificate'));
  expect([await knock(apiServer), await knock(stranger), await knock()]).toEqual([400, 'closed', 'closed']);

  writeFileSync(caFile, stranger.authority);
  await eventually(async () => expect(await knock(stranger)).toBe(400));
  expect([await knock(apiServer), await knock()]).toEqual(['closed', 'closed']);
});

test('an API server whose certificate is not trusted stores nothing that asks for a list', async () => {
  trustAgainLater();
  await cluster.usher.restart({ args: ['--webhook-client-ca', write('other.crt', stranger.authority)] });
  await expect(admit()).rejects.toThrow('failed calling webhook');
});

test.for([
  ['a missing file', () => join(folder, 'missing')],
  ['a key', () => write('key.pem', apiServer.key)],
  ['a certificate that is not a root', () => write('leaf.pem', readFileSync(user['client-certificate'], 'utf8'))],
])('%s stops the start', async ([, file]) => {
  const { kubeconfig, certPath } = cluster.installation;
  const flags = ['--kubeconfig', kubeconfig, '--webhook-cert-path', certPath, '--webhook-bind-address=127.0.0.1:1'];
  const { code, stderr } = await usher(['run', ...flags, '--webhook-client-ca', file()]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('give --webhook-client-ca the root') });
});
