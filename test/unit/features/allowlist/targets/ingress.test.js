import { describe, expect, test } from 'vitest';
import {
  ALLOW,
  asking,
  CLASSES,
  DIALECT,
  EVERYONE,
  LEGACY,
  MANAGED_KEYS,
  NGINX,
  traefikObject,
} from '../../../../support/allowlist.js';
import { IngressClass } from '../../../../../src/kinds/index.ts';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass } from '../../../../support/objects.js';

const CLASS = 'kubernetes.io/ingress.class';
const [ALB, APISIX] = [CLASSES.alb[1], CLASSES.apisix[1]];
const web = (className, annotations) => asking('office', { namespace: 'shop', className, annotations });
const defaultClass = ingressClass({
  name: 'main',
  controller: 'ingress.k8s.aws/alb',
  annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' },
});
const marked = ingressClass({ controller: 'example.com/fork', annotations: { [DIALECT]: 'apisix' } });
const flags = ['--default-dialect', 'legacy'];

test.each([
  ["the Ingress's dialect", [marked], web('nginx', { [DIALECT]: 'alb' }), ALB],
  ["the class's dialect", [marked], web('nginx'), APISIX],
  ['the controller, not the name', [ingressClass({ controller: 'ingress.k8s.aws/alb' })], web('nginx'), ALB],
  ['the class field', [defaultClass], web('nginx', { [CLASS]: 'apisix' }), NGINX],
  ['the class annotation', [defaultClass], web(null, { [CLASS]: 'apisix' }), APISIX],
  ['the default class', [defaultClass], web(null), ALB],
  ['--default-dialect', [], web(null), LEGACY],
])('the dialect goes by %s', (_, classes, object, key) => {
  expect(new MemoryCluster(classes, { flags }).write(object).annotations[MANAGED_KEYS]).toBe(key);
});

test.each(['nginx', 'traefik', 'alb', 'apisix'])('the name %s needs no IngressClass', (name) => {
  const cluster = new MemoryCluster();
  cluster.view.delete(ingressClass({ name }));
  expect(cluster.write(web(name)).annotations[MANAGED_KEYS]).toBe(CLASSES[name][1]);
});

test('a well-known name is not trusted while its IngressClass may be on its way to the cache', () => {
  const cluster = new MemoryCluster();
  const { view } = cluster;
  view.delete(ingressClass());
  const justCreated = ingressClass({ controller: 'nginx.org/ingress-controller' });
  view.fetch = (kind, ...name) => (kind === IngressClass ? justCreated : view.get(kind, ...name));
  expect(cluster.write(web('nginx')).refused).toContain('nginx.org/ingress-controller');
});

test.each([
  [web('f5'), flags, /"nginx.org\/ingress-controller"; .*kube-usher.io\/dialect/],
  [web('haproxy'), flags, /no IngressClass "haproxy"; create it/],
  [web('nginx', { [DIALECT]: 'ngnix' }), flags, /"ngnix" is not a known dialect; use one of ingress-nginx, traefik/],
  [web(null), [], /no class; .*--default-dialect/],
])('no dialect is refused with a remedy, unless the request is public (%#)', (object, given, message) => {
  const cluster = new MemoryCluster([], { flags: given });
  expect(cluster.write(object).refused).toMatch(message);
  const annotations = { ...object.metadata.annotations, [ALLOW]: EVERYONE };
  const open = { ...object, metadata: { ...object.metadata, annotations } };
  expect(cluster.write(open)).toMatchObject({ refused: undefined, reasons: [] });
  expect(cluster.edit(open, { [ALLOW]: 'office' }).refused).toMatch(message);
});

describe('a class whose dialect contradicts its controller', () => {
  const posing = ingressClass({ annotations: { [DIALECT]: 'apisix' } });

  test('gets the list in both dialects', () => {
    expect(new MemoryCluster([posing]).write(web('nginx'))).toMatchObject({
      annotations: { [NGINX]: OFFICE, [APISIX]: OFFICE },
      reasons: ['DialectMismatch'],
    });
  });

  test('refuses what defeats the list in either', () => {
    const object = web('nginx', { 'nginx.ingress.kubernetes.io/satisfy': 'any' });
    expect(new MemoryCluster([posing]).write(object).refused).toContain('satisfy');
  });

  test('shows in an audit while a stored Ingress has only one of the lists', () => {
    const object = web('nginx', { [APISIX]: OFFICE, [MANAGED_KEYS]: APISIX });
    const cluster = new MemoryCluster([posing, object]);
    expect(cluster.inspect(object)).toMatchObject({ state: 'out-of-step', addresses: undefined });
    cluster.reconcile();
    expect(cluster.inspect(object)).toMatchObject({ state: 'protected', addresses: OFFICE });
  });
});

describe('a route on Traefik that is public on purpose', () => {
  const ENTRY_POINTS = 'traefik.ingress.kubernetes.io/router.entrypoints';
  const outer = ingressClass({ name: 'outer', controller: 'traefik.io/ingress-controller' });
  const inner = web('traefik', { [ALLOW]: EVERYONE, [ENTRY_POINTS]: 'inner' });
  const route = traefikObject(
    'IngressRoute',
    { name: 'web', namespace: 'shop', annotations: { [ALLOW]: EVERYONE } },
    { entryPoints: ['inner'], routes: [{ match: 'Host(`a`)' }] },
  );

  test.each([
    ['another class', inner, {}, { ingressClassName: 'outer' }],
    ['another host', inner, {}, { rules: [{ ...inner.spec.rules[0], host: 'new.test' }] }],
    ['another rule, as an IngressRoute', route, {}, { routes: [{ match: 'Host(`b`)' }] }],
    ['another entry point', inner, { [ENTRY_POINTS]: 'inner,outer' }],
    ['the default entry points', inner, { [ENTRY_POINTS]: undefined }],
    ['another entry point, as an IngressRoute', route, {}, { entryPoints: ['outer'] }],
  ])('gets its list before it moves to %s', (_, object, annotations, spec) => {
    const cluster = new MemoryCluster([outer]);
    cluster.write(object);
    cluster.reconcile();
    expect(cluster.edit(object, { ...annotations, [ALLOW]: 'office' }, spec).refused).toContain('take two steps');
    expect(cluster.edit(object, { [ALLOW]: 'office' }).refused).toBeUndefined();
    cluster.reconcile();
    expect(cluster.edit(object, annotations, spec).refused).toBeUndefined();
  });
});

test('a second class in the annotation is refused', () => {
  expect(new MemoryCluster().write(web('nginx', { [CLASS]: 'alb' })).refused).toMatch(/^AmbiguousClass/);
  expect(new MemoryCluster().write(web('nginx', { [CLASS]: 'nginx' })).reasons).toEqual([]);
});

describe('only the write that introduces a problem is refused', () => {
  const [SATISFY, PASSTHROUGH] = ['satisfy', 'ssl-passthrough'].map((key) => `nginx.ingress.kubernetes.io/${key}`);

  test.each([
    ['a request', ingress({ namespace: 'shop', className: 'f5' }), { [ALLOW]: 'office' }, 'f5'],
    ['a second setting', web('nginx', { [SATISFY]: 'any' }), { [PASSTHROUGH]: 'true' }, 'ssl-passthrough'],
  ])('adding %s is', (_, object, edit, message) => {
    expect(new MemoryCluster([object]).edit(object, edit).refused).toContain(message);
  });

  test('removing one setting of two is not', () => {
    const object = web('nginx', { [SATISFY]: 'any', [PASSTHROUGH]: 'true' });
    const result = new MemoryCluster([object]).edit(object, { [SATISFY]: undefined });
    expect(result).toMatchObject({ refused: undefined, reasons: ['CannotProtect'] });
  });
});

test('outputs follow the providers after the dialect is lost, also through a replace', () => {
  const cluster = new MemoryCluster([ingressClass({ name: 'inner' })]);
  const { object } = cluster.write(web('inner'));
  cluster.view.delete(ingressClass({ name: 'inner' }));
  expect(cluster.provide({ office: VPN }).reasons).toEqual(['CannotProtect']);
  expect(cluster.annotation(object, NGINX)).toBe(VPN);
  expect(cluster.write(web('inner'))).toMatchObject({ annotations: { [NGINX]: VPN }, refused: undefined });
});
