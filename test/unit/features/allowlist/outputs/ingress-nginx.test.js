import { expect, test } from 'vitest';
import { asking, NGINX, NGINX_NEWER, PRIVATE } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed } from '../../../../support/memory-cluster.js';
import { ingress } from '../../../../support/objects.js';
import { admitUnder, expectOutputs } from './dialect.js';

const admit = (options, others) => admitUnder('k8s.io/ingress-nginx', options, others);
const setting = (key, value) => ({ annotations: { [`nginx.ingress.kubernetes.io/${key}`]: value } });
const place = { namespace: 'shop', host: 'shop.test' };

test('writes its key, and the one that would overrule it', () => {
  expectOutputs(admit(), NGINX);
  expectOutputs(admit({ annotations: { [NGINX_NEWER]: '' } }), NGINX, NGINX_NEWER);
});

test.each([
  ['satisfy', 'any', 'all'],
  ['ssl-passthrough', 'true', 'false'],
  ['ssl-passthrough', '1', '0'],
  ['canary', 'True', 'false'],
])('refuses %s: %s, and not %s', (key, bad, good) => {
  expect(admit(setting(key, bad)).refused).toContain(`CannotProtect: nginx.ingress.kubernetes.io/${key}`);
  expect(admit(setting(key, good)).refused).toBeUndefined();
});

test('a canary needs a main Ingress with the same request', () => {
  const beside = (request) =>
    admit({ ...place, ...setting('canary', 'true') }, [asking(request, { ...place, name: 'main' })]);
  expect(beside('office, vpn').refused).toBeUndefined();
  expect(beside('0.0.0.0/0').refused).toContain('canary');
});

test("a canary takes a private Namespace's list only if its main Ingress does", () => {
  const beside = (annotations) => {
    const cluster = new MemoryCluster([namespaceNamed('shop', { labels: PRIVATE })]);
    cluster.write(ingress({ ...place, name: 'main', annotations }));
    return cluster.write(ingress({ ...place, ...setting('canary', 'true') }));
  };
  expect(beside({}).refused).toBeUndefined();
  expect(beside({ [NGINX]: '0.0.0.0/0' }).refused).toContain('canary');
});
