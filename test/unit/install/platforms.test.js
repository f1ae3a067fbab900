import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { beforeEach, describe, expect, test } from 'vitest';
import { packagePath } from '../../support/sandbox/index.js';
import { entriesOf, ofKind, podOf, render, skipWithoutHelm } from './chart.js';

beforeEach(skipWithoutHelm);

const ENFORCER = 'admissions.enforcer/disabled';
const annotationsFor = (values) => ofKind(render(values), 'MutatingWebhookConfiguration')[0].metadata.annotations;

test("the webhook configuration's annotations come beside those for AKS and cert-manager", () => {
  expect(annotationsFor({ webhook: { annotations: { note: 'a: "b"\n#c' } } })).toEqual({
    [ENFORCER]: 'true',
    'cert-manager.io/inject-ca-from': 'kube-usher/kube-usher',
    note: 'a: "b"\n#c',
  });
  const certificate = { existingSecret: 'mine', caBundle: rootCertificates[0] };
  expect(annotationsFor({ certificate, webhook: { annotations: { [ENFORCER]: null } } })).toBeUndefined();
});

test('with hostNetwork, the pod finds cluster names, and a rollout needs no spare node', () => {
  const objects = render({ hostNetwork: true });
  expect(podOf(objects)).toMatchObject({ hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' });
  expect(ofKind(objects, 'Deployment')[0].spec.strategy.rollingUpdate.maxUnavailable).toBe(1);
  expect(podOf(render())).not.toHaveProperty('hostNetwork');
  expect(ofKind(render(), 'Deployment')[0].spec.strategy.rollingUpdate.maxUnavailable).toBe(0);
});

test('the pod names no user or group, and no file mode that would need one', () => {
  const pod = podOf(render({ webhook: { clientCA: rootCertificates[0] } }));
  expect(pod.securityContext.runAsNonRoot).toBe(true);
  expect(JSON.stringify(pod)).not.toMatch(/runAsUser|runAsGroup|fsGroup|supplementalGroups|defaultMode/);
});

test('a map or list that a values file leaves blank counts as empty', () => {
  const names = ['podLabels', 'podAnnotations', 'generatedLabels', 'extraFields', 'extraArgs', 'extraEnv', 'affinity'];
  const webhook = { pathSecret: 's'.repeat(32) };
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  expect(render({ ...blank, webhook })).toEqual(render({ webhook }));
});

test('the manual has a row for each webhook entry and admission policy, and for no other', () => {
  const manual = readFileSync(packagePath('docs/reference.md'), 'utf8');
  const rowsUnder = (heading) =>
    manual
      .split('\n## ')
      .find((section) => section.startsWith(heading))
      .match(/(?<=^\| `)[^`]+/gm);
  const objects = render();
  const policies = ofKind(objects, 'ValidatingAdmissionPolicy').map(({ metadata }) => metadata.name);

  expect(rowsUnder('Webhook entries')).toEqual(entriesOf(objects).map(({ name }) => name.split('.')[0]));
  expect(rowsUnder('Admission policies').sort()).toEqual(policies.sort());
});

describe('the NetworkPolicy', () => {
  const policiesFor = (values) => ofKind(render(values), 'NetworkPolicy');
  const rule = (port, from) => ({ ports: [{ protocol: 'TCP', port }], from });

  test('selects the pods, and gives each port its own peers', () => {
    const webhookFrom = [{ ipBlock: { cidr: '10.0.0.0/28' } }];
    const metricsFrom = [{ namespaceSelector: { matchLabels: { team: 'metrics' } } }];
    const objects = render({ webhook: { port: 10260 }, networkPolicy: { enabled: true, webhookFrom, metricsFrom } });
    expect(ofKind(objects, 'NetworkPolicy')[0].spec).toEqual({
      podSelector: ofKind(objects, 'Deployment')[0].spec.selector,
      policyTypes: ['Ingress'],
      ingress: [rule(10260, webhookFrom), rule(8080, metricsFrom), rule(8081)],
    });
  });

  test('is off by default, and opens only the ports that are served', () => {
    expect(policiesFor({})).toEqual([]);
    const [{ spec }] = policiesFor({ features: ['endpoints'], networkPolicy: { enabled: true } });
    expect(spec.ingress).toEqual([rule(8080), rule(8081)]);
  });
});

test('a generated certificate is mounted, and every entry trusts its authority', () => {
  const objects = render({ certificate: { generate: true } }, 'edge');
  const [{ metadata, data }] = ofKind(objects, 'Secret');
  const [serving, authority] = ['tls.crt', 'ca.crt'].map((key) => new X509Certificate(atob(data[key])));

  expect(podOf(objects).volumes[0].secret.secretName).toBe(metadata.name);
  expect(serving.checkHost('kube-usher.edge.svc')).toBeDefined();
  expect(serving.verify(authority.publicKey)).toBe(true);
  expect(new Set(entriesOf(objects).map((entry) => entry.clientConfig.caBundle))).toEqual(new Set([data['ca.crt']]));
  expect(JSON.stringify(objects)).not.toMatch(/cert-manager\.io\/(v1|inject)/);
});

test('webhook.clientCA is the file that the flag names', () => {
  const objects = render({ webhook: { clientCA: rootCertificates[0] } });
  const { containers, volumes } = podOf(objects);
  const [{ metadata, data }] = ofKind(objects, 'ConfigMap');
  const volume = volumes.find(({ configMap }) => configMap?.name === metadata.name);
  const { mountPath } = containers[0].volumeMounts.find(({ name }) => name === volume.name);

  expect(data).toEqual({ 'ca.crt': rootCertificates[0] });
  expect(containers[0].args).toContain(`--webhook-client-ca=${mountPath}/ca.crt`);
});

test.each([
  [{ certificate: { generate: true, existingSecret: 'mine' } }, /exclude each other/],
  [{ hostNetwork: true, networkPolicy: { enabled: true } }, /does not apply to pods with hostNetwork/],
  [{ webhook: { clientCA: 'certs/ca.crt' } }, /clientCA/],
  [{ webhook: { annotations: { [ENFORCER]: true } } }, /annotations/],
])('the values %j are refused', (values, message) => {
  expect(() => render(values)).toThrow(message);
});
