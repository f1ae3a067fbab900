import { expect, test } from 'vitest';
import { packagePath, readManifests } from '../../support/sandbox/index.js';
import { localize, webhooksIn } from '../../../src/demo/sandbox/localize.ts';

const shipped = readManifests(packagePath('webhook-config/install.yaml'));
const local = localize(shipped, 20_443, 'authority');
const without = (kinds, manifests) => manifests.filter(({ kind }) => !kinds.includes(kind));

test('webhook entries differ from the shipped ones only in port and authority', () => {
  const expected = structuredClone(webhooksIn(shipped));
  for (const { clientConfig } of expected) {
    clientConfig.service.port = 20_443;
    clientConfig.caBundle = btoa('authority');
  }
  expect(expected).not.toEqual([]);
  expect(webhooksIn(local)).toEqual(expected);
});

test('the Service leads to this machine', () => {
  const { spec } = local.find(({ kind, metadata }) => kind === 'Service' && metadata.name === 'kube-usher');
  expect(spec).toMatchObject({ type: 'ExternalName', externalName: 'localhost' });
});

test('all else is as shipped, less what needs a node or cert-manager', () => {
  const changed = ['Service', 'MutatingWebhookConfiguration'];
  expect(without(changed, local)).toEqual(without([...changed, 'Deployment', 'Issuer', 'Certificate'], shipped));
});
