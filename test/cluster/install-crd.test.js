import { existsSync, readdirSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { applyAll, packagePath, readManifests } from '../support/sandbox/index.js';
import { eventually, useCluster } from '../support/index.js';

const cluster = useCluster({ usher: false, controllerManager: false });

const samples = packagePath('../shared/data/appconfig');
const [crd] = readManifests(packagePath('webhook-config/crd.yaml'));
const web = { name: 'web', deploymentApp: 'web', deploymentPort: 8080, servicePort: 80 };
const config = (name, spec) => ({
  apiVersion: 'appconfigmgr.cft.dev/v1alpha1',
  kind: 'AppEnvConfigTemplateV2',
  metadata: { name },
  spec,
});
const older = config('older', { services: [web, { ...web, name: 'broken', servicePort: 0 }], auth: { jwt: {} } });

/** The config as it would be stored, under strict field validation. */
async function dryRun(object) {
  const args = ['create', '-f', '-', '--validate=strict', '--dry-run=server', '-o', 'json'];
  const { code, stdout, stderr } = await cluster.kubectl(args, JSON.stringify(object));
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

// The CRD goes in over one that checks nothing and has no status, as the old operator's may be.
beforeAll(async () => {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1alpha1', served: true, storage: true, schema }];
  await applyAll(cluster.api, [{ ...crd, spec: { ...crd.spec, versions } }, older]);
  expect(await cluster.kubectl(['apply', '-f', packagePath('webhook-config/crd.yaml')])).toMatchObject({ code: 0 });
  await eventually(() => expect(dryRun(config('probe', { typo: 1 }))).rejects.toThrow(/unknown field/));
});

test('a config from before the replacement is unchanged, and takes a status though it breaks the new rules', async () => {
  const ready = { type: 'Ready', status: 'False', reason: 'Because', message: 'Why.', observedGeneration: 1 };
  const status = { observedGeneration: 1, conditions: [{ ...ready, lastTransitionTime: '2020-01-01T00:00:00Z' }] };

  const { object: stored } = await cluster.api.status(older, status);

  expect({ spec: stored.spec, status: stored.status }).toEqual({ spec: older.spec, status });
  expect((await cluster.kubectl(['get', 'appenvconfigtemplatev2s'])).stdout).toMatch(
    /^NAME +READY +REASON +AGE\nolder +False +Because +\w+$/m,
  );
});

test('every field is kept, enforced or not', async () => {
  const unused = { deploymentVersion: 'v1', disableAuth: true, serviceAccount: 'web' };
  const spec = {
    services: [
      { ...web, ...unused, deploymentPortProtocol: 'UDP', ingress: {}, allowedClients: [{ name: 'a/b' }] },
      { ...web, name: 'edges', deploymentPort: 1, servicePort: 65535, ingress: { host: 'example.com', path: '/a' } },
    ],
    ingress: { tls: { certSecrets: ['tls'] } },
    auth: { jwt: { type: 'firebase', params: { project: 'p' } }, gcpAccess: { vaultInfo: { roleset: 'r' } } },
    allowedEgress: [{ type: 'https', hosts: ['example.com'] }],
  };
  expect((await dryRun(config('full', spec))).spec).toEqual(spec);
});

test.for([
  [[web, { ...web, servicePort: 81 }], /services\[1\]: Duplicate value/],
  [[{ ...web, servicePort: 0 }], /servicePort: Invalid value: 0/],
  [[{ ...web, servicePort: 65536 }], /servicePort: Invalid value: 65536/],
  [[{ ...web, deploymentPort: -1 }], /deploymentPort: Invalid value: -1/],
  [[{ ...web, deploymentPort: 65536 }], /deploymentPort: Invalid value: 65536/],
  [[{ ...web, name: undefined }], /name: Required value/],
  [[{ ...web, allowedClient: [] }], /unknown field "spec.services\[0\].allowedClient"/],
])('the services %j are refused', async ([services, message]) => {
  await expect(dryRun(config('bad', { services }))).rejects.toThrow(message);
});

test("anthos-appconfig's own manifests apply unchanged", async ({ skip }) => {
  skip(!existsSync(samples), "anthos-appconfig's manifests are not at hand");
  const configs = readdirSync(samples).flatMap((file) => readManifests(`${samples}/${file}`));
  expect(configs).not.toHaveLength(0);
  for (const sample of configs) {
    await cluster.namespace({ name: sample.metadata.namespace });
    expect((await dryRun(sample)).spec).toEqual(sample.spec);
  }
});
