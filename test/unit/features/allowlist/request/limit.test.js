import { describe, expect, test } from 'vitest';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import {
  ALLOW,
  asking,
  EVERYONE,
  loadBalancer,
  MANAGED_KEYS,
  NGINX,
  NOBODY,
  PRIVATE,
  solver,
  solverService,
  TRAEFIK,
} from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass, providers, service } from '../../../../support/objects.js';
import { simulate } from '../../../../../src/render/simulate.ts';
import { configWith, plannerOf } from '../../../../support/config.js';

const namespace = 'shop';
const LIMIT = 'kube-usher.io/allow-at-most';
const home = (limit, labels = PRIVATE) =>
  namespaceNamed(namespace, { labels, annotations: { [ALLOW]: 'office', [LIMIT]: limit } });
const limitedTo = (limit, ...others) => new MemoryCluster([home(limit), ...others]);

test.each([
  ['inside it', 'vpn', VPN, []],
  ['partly outside', '198.51.0.0/16, 10.0.0.1', OFFICE, ['Limited']],
  ['public', EVERYONE, `${OFFICE},${VPN}`, ['Limited']],
  ['wholly outside', '10.0.0.1', NOBODY, ['Limited', 'NobodyAllowed']],
])('a request %s', (_, request, list, reasons) => {
  expect(limitedTo('office, vpn').write(asking(request, { namespace }))).toMatchObject({
    annotations: { [NGINX]: list },
    reasons,
  });
});

test('its names are cluster-wide only, and _revoked is cut out of it', () => {
  const cluster = limitedTo('office, local', providers({ office: EVERYONE, local: EVERYONE }, namespace));
  cluster.provide({ office: OFFICE, _revoked: '198.51.100.128/25' });
  expect(cluster.write(asking(EVERYONE, { namespace })).annotations[NGINX]).toBe('198.51.100.0/25');
});

test('a hand-written list is cut in place and stays hand-written, also when the limit narrows later', () => {
  const cluster = limitedTo('office, vpn');
  const { object, annotations } = cluster.write(
    ingress({ namespace, annotations: { [NGINX]: `${VPN},${OFFICE},10.0.0.1` } }),
  );
  expect([annotations[NGINX], annotations[MANAGED_KEYS]]).toEqual([`${VPN},${OFFICE}`, undefined]);
  cluster.view.set(home('office'));
  cluster.reconcile();
  expect([cluster.annotation(object, NGINX), cluster.annotation(object, MANAGED_KEYS)]).toEqual([OFFICE, undefined]);
});

test('a pattern file gives way to the limit, and a family without ranges is closed', () => {
  const cluster = limitedTo('office');
  const key = 'haproxy.org/allow-list';
  expect(
    cluster.write(ingress({ namespace, className: 'haproxytech', annotations: { [key]: 'patterns/all' } })).annotations[
      key
    ],
  ).toBe(OFFICE);
  const spec = { ipFamilyPolicy: 'RequireDualStack', loadBalancerSourceRanges: [OFFICE] };
  expect(cluster.write(loadBalancer({ namespace, spec })).object.spec.loadBalancerSourceRanges).toEqual([
    OFFICE,
    '2001:db8::/128',
  ]);
});

test.each([
  [
    "Azure's own list",
    loadBalancer({ namespace, annotations: { 'service.beta.kubernetes.io/azure-allowed-ip-ranges': OFFICE } }),
  ],
  [
    'a NodePort with a public request',
    service({ namespace, annotations: { [ALLOW]: EVERYONE }, spec: { type: 'NodePort' } }),
  ],
])('%s is refused only under a limit', (_, object) => {
  expect(limitedTo('office').write(object).refused).toContain('CannotProtect');
  expect(limitedTo(undefined).write(object).refused).toBeUndefined();
});

test.each([
  ['a second class', ingress({ namespace, annotations: { 'kubernetes.io/ingress.class': 'f5' } })],
  [
    "Emissary's Mappings beside a forged claim",
    service({ namespace, annotations: { 'getambassador.io/config': 'kind: Mapping', 'kube-usher.io/claim': 'x' } }),
  ],
  [
    'an error page from the backend',
    ingress({
      namespace,
      annotations: {
        'nginx.ingress.kubernetes.io/custom-http-errors': '404, 403',
        'nginx.ingress.kubernetes.io/default-backend': 'web',
      },
    }),
  ],
])('%s is refused with or without a limit', (_, object) => {
  expect(limitedTo('office').write(object).refused).toContain('CannotProtect');
  expect(limitedTo(undefined).write(object).refused).toMatch(/Protect|AmbiguousClass/);
});

test('an Ingress cannot give up its class, since any controller might then serve it', () => {
  const cluster = limitedTo(
    'office',
    ingressClass({ annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' } }),
  );
  const { object } = cluster.write(ingress({ namespace }));
  expect(cluster.edit(object, {}, { ingressClassName: undefined }).refused).toContain('names no class');
});

test("Flagger's marks do not take a policy object out of Usher's hands", () => {
  const cluster = limitedTo('office, vpn');
  cluster.write(asking(EVERYONE, { namespace, className: 'traefik' }));
  cluster.view.set(withAnnotations(cluster.middlewares()[0], { 'flagger.kubernetes.io/original-configuration': '{}' }));
  cluster.view.set(home('office'));
  cluster.reconcile();
  expect(cluster.middlewares()[0].spec.ipAllowList.sourceRange).toEqual([OFFICE]);
});

test('the deny-all range is not blamed for reaching outside it', () => {
  const spec = {
    ipFamilyPolicy: 'RequireDualStack',
    allocateLoadBalancerNodePorts: false,
    loadBalancerSourceRanges: [OFFICE, '2001:db8::/128'],
  };
  expect(limitedTo('office').write(loadBalancer({ namespace, spec })).reasons).toEqual([]);
});

test('it is refused where it does nothing, and warned of where it names an unknown provider', () => {
  expect(new MemoryCluster().write(home('office', {})).refused).toContain(
    `${LIMIT}: "office" is on a Namespace that is not private`,
  );
  expect(new MemoryCluster().write(home('ofice')).reasons).toContain('UnknownProvider');
});

describe("a LoadBalancer's node ports", () => {
  const plain = loadBalancer({ namespace });
  const pinned = loadBalancer({ namespace, spec: { ports: [{ port: 80, nodePort: 30_080 }] } });
  const allocates = ({ object }) => object.spec.allocateLoadBalancerNodePorts !== false;

  test('are not allocated for a new one, nor by a later sync', () => {
    const cluster = limitedTo('office');
    expect([cluster.write(plain), cluster.write(plain)].map(allocates)).toEqual([false, false]);
    expect(cluster.write(pinned).refused).toMatch(/nodePort 30080.*node-ports=allowed/);
  });

  test('are judged by render as they are at admission', () => {
    const rendered = (manifest) => simulate([home(OFFICE), manifest], plannerOf(configWith())).objects[1];
    expect([rendered(plain).spec.allocateLoadBalancerNodePorts, rendered(pinned)]).toEqual([false, undefined]);
  });

  test('stay on one that is stored', () => {
    const cluster = limitedTo('office', { ...pinned, metadata: { ...pinned.metadata, uid: 'stored' } });
    cluster.reconcile();
    const written = cluster.write(cluster.get(pinned));
    expect([written.refused, allocates(written)]).toEqual([undefined, true]);
  });

  test.each([home(undefined), withAnnotations(home('office'), { 'kube-usher.io/node-ports': 'allowed' })])(
    'are left alone under $metadata.annotations',
    (place) => {
      const written = new MemoryCluster([place]).write(pinned);
      expect([written.refused, allocates(written)]).toEqual([undefined, true]);
    },
  );
});

test.each([
  ['a Middleware', { annotations: { [TRAEFIK]: 'shop-strip@kubernetescrd' } }, false],
  ['a rewrite', { annotations: { 'example.com/path-rewrite': '/' } }, false],
  ['an unknown setting', { annotations: { 'nginx.ingress.kubernetes.io/mirror-target': 'http://web' } }, true],
  ['another backend', { backend: 'web' }, true],
])('a solver with %s is refused', (_, options, isExemptWithoutLimit) => {
  const object = solver({ namespace, ...options });
  expect(limitedTo('office').write(object).refused).toContain("cert-manager's solver does not have");
  expect(MANAGED_KEYS in limitedTo(undefined).write(object).annotations).toBe(!isExemptWithoutLimit);
});

test("cert-manager's own solver is left alone, and its NodePort only where there is no limit", () => {
  const route = solver({
    namespace,
    annotations: { [NGINX]: '0.0.0.0/0,::/0', 'kubernetes.io/ingress.class': 'nginx' },
  });
  expect(limitedTo('office').write(route)).toMatchObject({ object: route, refused: undefined, reasons: [] });
  expect(limitedTo(undefined).write(solverService({ namespace }))).toMatchObject({ refused: undefined, reasons: [] });
  expect(limitedTo('office').write(solverService({ namespace })).refused).toContain('NodePort');
});

test('a list that was cut returns whole when the label goes, unless it was edited since', () => {
  const listAfter = (...edits) => {
    const cluster = limitedTo('office, vpn');
    const { object } = cluster.write(ingress({ namespace, annotations: { [NGINX]: `${VPN},${OFFICE},10.0.0.1` } }));
    for (const edit of edits) cluster.edit(object, edit);
    for (const next of [home('office'), home('office', {})]) {
      cluster.view.set(next);
      cluster.reconcile();
    }
    return cluster.get(object).metadata.annotations;
  };
  expect(listAfter()).toEqual({ [NGINX]: `${VPN},${OFFICE},10.0.0.1` });
  expect(listAfter({ [NGINX]: OFFICE })).toEqual({ [NGINX]: OFFICE });
});
