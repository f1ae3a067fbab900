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
} from '../../../../support/allowlist.js';
import { IngressClass } from '../../../../../src/kinds/index.ts';
import { MemoryCluster, VPN } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass } from '../../../../support/objects.js';

const CLASS = 'kubernetes.io/ingress.class';
const [ALB, APISIX] = [CLASSES.alb[1], CLASSES.apisix[1]];
const web = (className, annotations) => asking('office', { namespace: 'shop', className, annotations });
const defaultClass = ingressClass({
  name: 'main',
  controller: 'ingress.k8s.aws/alb',
  annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' },
});
const marked = ingressClass({ annotations: { [DIALECT]: 'apisix' } });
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
