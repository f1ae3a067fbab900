import { expect, test } from 'vitest';
import { MemoryView } from '../../../../../src/core/memory-view.ts';
import { namespaceRequest } from '../../../../../src/features/allowlist/request/request.ts';
import { simulate } from '../../../../../src/render/simulate.ts';
import { ALLOW, asking, EVERYONE, ingressClasses, NGINX, NOBODY, PRIVATE } from '../../../../support/allowlist.js';
import { auditRows } from '../../../../support/audit-rows.js';
import { usher } from '../../../../support/command.js';
import { configWith, contextOf, plannerOf } from '../../../../support/config.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, pod, providers, service } from '../../../../support/objects.js';

const LIMIT = 'kube-usher.io/allow-at-most';
const flags = ['--private-by-default', 'office', '--private-except', 'edge, tools'];
const labelled = (value) => ({ labels: { 'kube-usher.io/private': value } });

test.each([
  ['new', {}, OFFICE],
  ['new', labelled('false'), undefined],
  ['new', labelled('FALSE'), undefined],
  ['new', labelled('true'), NOBODY],
  ['new', { annotations: { [ALLOW]: 'vpn' } }, VPN],
  ['new', { annotations: { [LIMIT]: '198.51.100.0/25' } }, '198.51.100.0/25'],
  ['tools', {}, undefined],
  ['tools', { labels: PRIVATE, annotations: { [ALLOW]: 'vpn' } }, VPN],
  ['kube-system', {}, undefined],
  ['kube-usher', {}, undefined],
])('the Namespace %s with %j gives %s', (namespace, metadata, list) => {
  const cluster = new MemoryCluster([namespaceNamed(namespace, metadata)], { flags });
  expect(cluster.write(ingress({ namespace })).annotations[NGINX]).toBe(list);
});

test('a label that is neither true nor false is refused, and opts nothing out', () => {
  const cluster = new MemoryCluster([namespaceNamed('old', labelled('no'))], { flags });
  expect(cluster.write(namespaceNamed('new', labelled('no'))).refused).toContain('write true or false');
  expect(namespaceRequest('old', cluster.context).text).toBe('office');
});

test("a tenant cannot redefine the default's names, but can ask for something else", () => {
  const cluster = new MemoryCluster([providers({ office: '10.0.0.0/8' }, 'new')], { flags });
  expect(cluster.write(ingress({ namespace: 'new' })).annotations[NGINX]).toBe(OFFICE);
  expect(cluster.write(asking(EVERYONE, { namespace: 'new' })).annotations[NGINX]).not.toBe(OFFICE);
});

test('a refusal says that the Namespace is private by default, and how to be public where that is allowed', () => {
  const limited = namespaceNamed('limited', { annotations: { [LIMIT]: 'office' } });
  const cluster = new MemoryCluster([limited], { flags });
  const unknown = (namespace, annotations) =>
    cluster.write(ingress({ namespace, annotations, spec: { ingressClassName: 'tunnel' } })).refused;
  expect(unknown('new')).toMatch(/"tunnel".* The Namespace new is private by default; .* "0.0.0.0\/0, ::\/0"$/);
  expect(unknown('limited')).toMatch(/private by default$/);
  expect(unknown('new', { [ALLOW]: 'office' })).toMatch(/^(?!.*by default).*"tunnel"/);
  expect(unknown('new', { [ALLOW]: EVERYONE })).toBeUndefined();
  const nodePort = service({ namespace: 'new', spec: { type: 'NodePort' } });
  expect(cluster.write(nodePort).refused).toMatch(/NodePort.* private by default$/);
});

test('an edit of the providers previews the objects that have the default', () => {
  const cluster = new MemoryCluster([namespaceNamed('new')], { flags });
  cluster.write(ingress({ namespace: 'new' }));
  expect(cluster.write(providers({ office: VPN, vpn: VPN })).said).toContain('new/web');
});

test('an opt-out is recorded as a removed request', () => {
  const { planner, context } = new MemoryCluster([], { flags });
  const write = { before: namespaceNamed('new'), after: namespaceNamed('new', labelled('false')) };
  expect(planner.features.describeChange(write, context)).toBe('--private-by-default: removed, was "office"');
});

test.each([
  [[], 'new', 'vpn'],
  [[], 'lab', undefined],
  [flags, 'new', 'office'],
  [flags, 'edge', 'vpn'],
  [flags, 'lab', 'office'],
])('a replica with %j closes what its flags or the webhook configuration close: %s gets %s', (args, name, text) => {
  const annotations = { 'kube-usher.io/private-by-default': 'vpn', 'kube-usher.io/private-except': 'lab' };
  const type = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'MutatingWebhookConfiguration' };
  const view = new MemoryView([{ ...type, metadata: { name: 'kube-usher', annotations } }]);
  expect(namespaceRequest(name, contextOf(view, { ...configWith(...args), seesInstall: true }))?.text).toBe(text);
});

test('render closes routes and generated routes, with no Namespace among the manifests', async () => {
  const annotations = { 'kube-usher.io/route': 'ingress', 'kube-usher.io/ingress-class': 'nginx' };
  const app = service({ name: 'app', annotations: { ...annotations, 'kube-usher.io/host': 'app.example.com' } });
  const items = [...ingressClasses(), providers({ office: OFFICE }), ingress(), app];
  const stdin = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const { stdout } = await usher(['render', '-f', '-', '-o', 'json', ...flags], { stdin });
  const routes = JSON.parse(stdout).items.filter(({ kind }) => kind === 'Ingress');
  expect(routes.map(({ metadata }) => metadata.annotations[NGINX])).toEqual([OFFICE, OFFICE]);
});

test('an audit with the flags shows that a route which cannot carry the list would go', () => {
  const { objects } = simulate([pod({ labels: { synth: 'a' } })], plannerOf(configWith()));
  const audit = (...args) => auditRows(objects, contextOf(new MemoryView(objects), configWith(...args)));
  expect(audit()).toMatchObject([{ name: 'game-a', state: 'public' }]);
  expect(audit(...flags)).toMatchObject([
    { state: 'out-of-step', notes: [expect.stringContaining('would be removed')] },
  ]);
});

test.each([
  [['--private-by-default='], 'Use providers and addresses'],
  [['--private-by-default=true'], 'Use providers and addresses'],
  [['--private-by-default', '--private-except'], 'Use providers and addresses'],
  [['--private-by-default=office, 10.0.0.0/33'], 'and not "10.0.0.0/33"'],
  [['--private-by-default=office', '--private-except=team-*'], 'lower-case letters, digits and dashes'],
  [['--private-except=edge'], '--private-except needs --private-by-default'],
  [['--private-by-default=office', '--features=routes'], 'needs allowlist among --features'],
])('%j is a usage error', async (args, message) => {
  const { code, stderr } = await usher(['render', '-f', '-', ...args], { stdin: JSON.stringify(ingress()) });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test.each([ALLOW, LIMIT])('%s on a Namespace that is not private is refused where it is new', (key) => {
  const asks = { annotations: { [key]: 'office' } };
  const stored = namespaceNamed('old', asks);
  const cluster = new MemoryCluster([stored, namespaceNamed('plain'), ingress({ namespace: 'old' })]);
  for (const name of ['new', 'plain'])
    expect(cluster.write(namespaceNamed(name, asks)).refused).toMatch(/"office" .* kube-usher.io\/private=true/);
  expect(cluster.inspect(ingress({ namespace: 'old' })).notes.join()).toContain('Namespace that is not private');

  const warned = { refused: undefined, reasons: ['NothingToProtect'] };
  expect(cluster.edit(stored, { [key]: 'vpn' })).toMatchObject(warned);
  expect(cluster.write(namespaceNamed('staged', { ...asks, ...labelled('false') }))).toMatchObject(warned);
  expect(cluster.write(namespaceNamed('staged-too', { ...asks, ...labelled('false') })).said).not.toContain('=false');
  cluster.write(namespaceNamed('opened', { ...asks, labels: PRIVATE }));
  expect(cluster.write(namespaceNamed('opened', asks))).toMatchObject(warned);

  const byDefault = new MemoryCluster([], { flags });
  expect(byDefault.write(namespaceNamed('new', asks))).toMatchObject({ refused: undefined, reasons: [] });
  expect(byDefault.write(namespaceNamed('edge', asks)).refused).toContain('NothingToProtect');
});
