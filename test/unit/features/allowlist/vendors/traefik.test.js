import { expect, test } from 'vitest';
import { ALLOW, asking, TRAEFIK, traefikObject } from '../../../../support/allowlist.js';
import { MemoryCluster, OFFICE } from '../../../../support/memory-cluster.js';

const namespace = 'my--shop';
const web = (annotations) => asking('office', { namespace, className: 'traefik', annotations });

function protectedWith(annotations, options) {
  const cluster = new MemoryCluster([], options);
  const { object } = cluster.write(web(annotations));
  cluster.reconcile();
  const [middleware] = cluster.middlewares();
  return { cluster, object, middleware, own: `my-shop-${middleware.metadata.name}@kubernetescrd` };
}

test("its Middleware comes first, and the user's own stay, also when it goes", () => {
  const { cluster, object, middleware, own } = protectedWith({ [TRAEFIK]: 'login@file,gzip@file' });
  expect(middleware.spec).toEqual({ ipAllowList: { sourceRange: [OFFICE] } });
  expect(cluster.annotation(object, TRAEFIK)).toBe(`${own},login@file,gzip@file`);
  expect(cluster.edit(object, { [TRAEFIK]: `gzip@file,${own}` }).annotations[TRAEFIK]).toBe(`${own},gzip@file`);

  expect(cluster.edit(object, { [ALLOW]: undefined }).annotations).toEqual({ [TRAEFIK]: 'gzip@file' });
  cluster.reconcile();
  expect(cluster.middlewares()).toEqual([]);
});

test('a value that starts with it is unchanged', () => {
  const { cluster, object, own } = protectedWith();
  const value = `${own}, login@file`;
  expect(cluster.edit(object, { [TRAEFIK]: value }).annotations[TRAEFIK]).toBe(value);
});

test("a copy of an Ingress drops the original's Middleware", () => {
  const { cluster, object } = protectedWith();
  const { annotations } = cluster.write({ ...object, metadata: { ...object.metadata, name: 'copy' } });
  expect(annotations[TRAEFIK]).toMatch(/^my-shop-usher-allow-copy-\w+@kubernetescrd$/);
});

test('--traefik-safe-naming folds nothing', () => {
  const { object, middleware } = protectedWith({}, { flags: ['--traefik-safe-naming'] });
  expect(object.metadata.annotations[TRAEFIK]).toBe(`my--shop_${middleware.metadata.name}@kubernetescrd`);
});

test('refuses where the Middleware cannot be made', () => {
  expect(new MemoryCluster([], { unserved: ['Middleware'] }).write(web()).refused).toContain(
    'install the CRD middlewares.traefik.io',
  );
  const { name } = protectedWith().middleware.metadata;
  const taken = new MemoryCluster([traefikObject('Middleware', { name, namespace }, {})]);
  expect(taken.write(web()).refused).toContain('is not managed by Usher');
});
