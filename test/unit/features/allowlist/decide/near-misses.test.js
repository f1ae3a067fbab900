import { describe, expect, test } from 'vitest';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import { ALLOW, asking, NGINX, PRIVATE } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { appConfig, entry } from '../../../../support/app-configs.js';
import { ingress, pod, providers, service } from '../../../../support/objects.js';
import { Ingress } from '../../../../../src/kinds/index.ts';
import { routed } from '../../../../support/routing.js';
import { simulate } from '../../../../../src/render/simulate.ts';
import { configWith, contextOf, plannerOf } from '../../../../support/config.js';
import { planService } from '../../../../../src/features/service.ts';
import { planApp } from '../../../../../src/features/apps/plan.ts';

const namespace = 'shop';
const TYPO = { 'kube-usher.io/alow': 'office' };

function expectHeld(cluster, object) {
  cluster.provide({ office: `${OFFICE}, ${VPN}` });
  expect(cluster.annotation(object, NGINX)).toBe(OFFICE);
  cluster.provide({ office: OFFICE, _revoked: '198.51.100.128/25' });
  expect(cluster.annotation(object, NGINX)).toBe('198.51.100.0/25');
}

test.each([
  ['in place of its request', { ...TYPO, [ALLOW]: undefined }],
  ['beside its request', { 'kube-usher.io/deny': VPN }],
])('an object with a near miss %s keeps its list, which only shrinks', (_, mistake) => {
  const cluster = new MemoryCluster();
  const { object } = cluster.write(asking('office', { namespace }));
  expect(cluster.edit(object, mistake).refused).toMatch(/^UnknownKey/);
  cluster.view.set(withAnnotations(object, mistake));
  expect(cluster.edit(object, { note: 'unrelated' }).refused).toBeUndefined();
  expectHeld(cluster, object);
  expect(cluster.inspect(object).notes.join()).toContain('UnknownKey');
});

test.each([{ 'kube-usher.io/private': 'yes' }, { 'kube-usher.io/privat': 'true' }])(
  'a Namespace with %j is refused, and one that is stored opens nothing',
  (labels) => {
    const annotations = { [ALLOW]: 'office' };
    const cluster = new MemoryCluster([namespaceNamed(namespace, { labels: PRIVATE, annotations })]);
    const { object } = cluster.write(ingress({ namespace }));
    const mistaken = namespaceNamed(namespace, { labels, annotations });
    expect(cluster.write(mistaken).refused).toContain('kube-usher.io/priv');
    cluster.view.set(mistaken);
    expectHeld(cluster, object);
  },
);

describe('a generated route gains no address', () => {
  const DENY = { 'kube-usher.io/deny': VPN };
  const home = namespaceNamed(namespace, { labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
  const source = routed({ route: 'ingress', 'ingress-class': 'nginx', host: 'a.test' }, { namespace });
  const app = appConfig([entry('web', { ingress: { host: 'a.test' } })], {
    namespace,
    annotations: { 'kube-usher.io/ingress-class': 'nginx' },
  });

  test.each([
    ['Service', source],
    ['Namespace', source],
    [app.kind, app],
  ])('while its %s has a near miss', (kind, from) => {
    const cluster = new MemoryCluster([home, from], { flags: ['--features', 'allowlist,routes,apps'] });
    const mistake = (annotations) => cluster.view.set(withAnnotations(kind === home.kind ? home : from, annotations));
    const listWith = (data) => {
      cluster.view.set(providers(data));
      while (cluster.pass().changes.length > 0);
      return cluster.view.select(Ingress, {})[0].metadata.annotations[NGINX];
    };
    expect(listWith({ office: OFFICE })).toBe(OFFICE);
    mistake(DENY);
    expect(listWith({ office: `${OFFICE}, ${VPN}` })).toBe(OFFICE);
    expect(listWith({ office: OFFICE, _revoked: '198.51.100.128/25' })).toBe('198.51.100.0/25');
    mistake({ 'kube-usher.io/deny': undefined });
    expect(listWith({ office: VPN })).toBe(VPN);
  });
});

describe('nothing is generated from a near miss', () => {
  const config = configWith();
  const asks = {
    'kube-usher.io/route': 'ingress',
    'kube-usher.io/ingress-class': 'nginx',
    'kube-usher.io/host': 'a.test',
  };

  test('on a Service, whose stored route keeps its list', () => {
    const cluster = new MemoryCluster();
    const writesFor = (annotations) =>
      planService(
        service({ namespace, uid: 'u', annotations: { ...asks, ...annotations } }),
        contextOf(cluster.view, config),
      ).children;
    expect(writesFor(TYPO)).toEqual([]);
    const [{ after }] = writesFor({ [ALLOW]: 'office' });
    cluster.view.set(after);
    expect([after.metadata.annotations[NGINX], writesFor(TYPO)]).toEqual([OFFICE, []]);
  });

  test('on a pod, which is stored all the same', () => {
    const kindsFor = (annotations) =>
      simulate([pod({ labels: { synth: 'm1' }, annotations })], plannerOf(config)).objects.map(({ kind }) => kind);
    expect([kindsFor({}), kindsFor(TYPO)]).toEqual([['Pod', 'Service'], ['Pod']]);
  });

  test('on an app config', () => {
    const spec = { services: [{ name: 'web', deploymentApp: 'web', deploymentPort: 80, servicePort: 80 }] };
    const actionsFor = (annotations) => {
      const type = { apiVersion: 'appconfigmgr.cft.dev/v1alpha1', kind: 'AppEnvConfigTemplateV2' };
      const app = { ...type, metadata: { name: 'shop', namespace, uid: 'u', annotations }, spec };
      return planApp(app, contextOf(new MemoryCluster().view, config)).children.map(({ action }) => action);
    };
    expect(actionsFor({})).toContain('create');
    expect(actionsFor(TYPO)).toEqual(['status']);
  });
});
