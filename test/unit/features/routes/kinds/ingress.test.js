import { expect, test } from 'vitest';
import { appConfig, entry } from '../../../../support/app-configs.js';
import { ingressClass } from '../../../../support/objects.js';
import { planFor, Rehearsal } from '../../../../support/rehearsal.js';
import { routed } from '../../../../support/routing.js';

const backend = { service: { name: 'web', port: { number: 80 } } };

test('by default the Ingress takes every host and path', () => {
  const paths = [{ path: '/', pathType: 'Prefix', backend }];
  expect(planFor({ route: 'ingress' }).route.spec).toEqual({ rules: [{ http: { paths } }] });
});

test('each host gets the path by whole segments, with the class and the TLS Secret', () => {
  const asks = { route: 'ingress', host: 'a.test,b.test', path: '/cart', 'ingress-class': 'edge', 'tls-secret': 'tls' };
  const paths = [
    { path: '/cart/', pathType: 'Prefix', backend },
    { path: '/cart', pathType: 'Exact', backend },
  ];
  expect(planFor(asks).route.spec).toEqual({
    ingressClassName: 'edge',
    tls: [{ hosts: ['a.test', 'b.test'], secretName: 'tls' }],
    rules: ['a.test', 'b.test'].map((host) => ({ host, http: { paths } })),
  });
});

test("with no class it gets the cluster's default", () => {
  const standard = ingressClass({ annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' } });
  const cluster = new Rehearsal().add(standard, routed({ route: 'ingress' }));
  expect(cluster.get('Ingress', 'web').spec.ingressClassName).toBe('nginx');
});

test.each([
  ['k8s.io/ingress-nginx', '/a_b.c-D', true],
  ['k8s.io/ingress-nginx', '/~me', false],
  ['k8s.io/ingress-nginx', '/a%20b', false],
  ['webapprouting.kubernetes.azure.com/nginx', '/v1:batch', false],
  ['approuting.kubernetes.azure.com/internal', '/v1:batch', false],
  ['k8s.io/ingress-nginx-internal', '/~me', false],
  ['traefik.io/ingress-controller', '/~me', true],
])('%s with the path %s gets an Ingress: %s', (controller, path, isValid) => {
  const standard = ingressClass({ controller, annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' } });
  for (const source of [
    routed({ route: 'ingress', path }),
    appConfig([entry('a', { ingress: { path } })], { name: 'web' }),
  ]) {
    const cluster = new Rehearsal().add(standard, source);
    expect([cluster.all('Ingress').length, cluster.problems]).toEqual(isValid ? [1, []] : [0, ['InvalidRoute web']]);
  }
});
