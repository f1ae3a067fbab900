import { describe, expect, test } from 'vitest';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import { ALLOW, PRIVATE } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass } from '../../../../support/objects.js';
import { kongConsumer, kongPlugin } from '../../../../support/vendors.js';

const web = ingress({ namespace: 'shop', className: 'kong', annotations: { 'konghq.com/plugins': 'office' } });
const clusterWith = (...objects) =>
  new MemoryCluster([
    ingressClass({ name: 'kong', controller: 'ingress-controllers.konghq.com/kong' }),
    kongPlugin({ name: 'office', fields: { config: { allow: [OFFICE] } } }),
    ...objects,
  ]);

describe.each(['KongConsumer', 'KongConsumerGroup'])("a %s that names an Ingress's plugin", (kind) => {
  const consumer = kongConsumer('login, office', { kind });

  test('is warned that it opens the Ingress, which is then not protected', () => {
    const cluster = clusterWith(web);
    expect(cluster.inspect(web).state).toBe('protected');
    expect(cluster.write(consumer)).toMatchObject({ refused: undefined, reasons: ['NowPublic'] });
    expect(cluster.inspect(web).state).toBe('public');
  });

  test('does not go with it in a private Namespace, in either order', () => {
    for (const [first, second] of [
      [web, consumer],
      [consumer, web],
    ]) {
      const cluster = clusterWith(namespaceNamed('shop', { labels: PRIVATE }));
      expect(cluster.write(first).refused).toBeUndefined();
      expect(cluster.write(second).refused).toMatch(/^CannotProtect: .*KongPlugin/);
    }
  });
});

test('a consumer in another namespace counts only with a grant', () => {
  const stranger = kongConsumer('shop:office', { namespace: 'blog' });
  const grant = {
    apiVersion: 'gateway.networking.k8s.io/v1beta1',
    kind: 'ReferenceGrant',
    metadata: { name: 'blog', namespace: 'shop' },
    spec: { from: [{ kind: 'KongConsumer', namespace: 'blog' }], to: [{ kind: 'KongPlugin' }] },
  };
  expect(clusterWith(web, stranger).inspect(web).state).toBe('protected');
  expect(clusterWith(web, stranger, grant).inspect(web).state).toBe('public');
  expect(clusterWith(web, grant, kongConsumer('office', { namespace: 'blog' })).inspect(web).state).toBe('protected');
});

test.each([
  ['that asks for a list', { [ALLOW]: 'office' }, {}, true],
  ['in a private Namespace', {}, { labels: PRIVATE, annotations: { [ALLOW]: 'office' } }, true],
  ['that has nothing to do with Usher', {}, {}, false],
])("the deletion of an Ingress's plugin %s", (_, annotations, metadata, stays) => {
  const plugin = withAnnotations(kongPlugin({ name: 'office', fields: { config: { allow: [OFFICE] } } }), annotations);
  const objects = [namespaceNamed('shop', metadata), plugin];
  const refusal = stays ? expect.stringContaining('Ingress shop/web would let everyone in') : undefined;
  expect(clusterWith(...objects, web).delete(plugin)).toEqual(refusal);
  expect(clusterWith(...objects).delete(plugin)).toBeUndefined();
});
