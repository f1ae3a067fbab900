import { describe, expect, test } from 'vitest';
import * as kinds from '../../../../src/kinds/index.ts';
import { MemoryView } from '../../../../src/core/memory-view.ts';
import { withAnnotations } from '../../../../src/core/metadata.ts';
import { planService } from '../../../../src/features/service.ts';
import { ingress, ingressClass, providers } from '../../../support/objects.js';
import { planFor, Rehearsal } from '../../../support/rehearsal.js';
import { gamePod, gateway, keys, KIND_OF, mappingsOf, routed, WHITELIST } from '../../../support/routing.js';

const NGINX = { route: 'ingress', 'ingress-class': 'nginx' };
const privateNamespace = (asks = {}) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'default', labels: keys({ private: 'true' }), annotations: keys(asks) },
});
const web = (cluster) => cluster.get('Service', 'web');
const listIn = (cluster) => cluster.get('Ingress', 'web').metadata.annotations[WHITELIST];

describe.each(Object.entries(KIND_OF))('%s', (route, kind) => {
  const start = (...flags) => new Rehearsal(...flags).add(routed({ route, gateway: 'edge', path: '/cart' }));

  test('a new UID of the Service reaches the owner reference', () => {
    const cluster = start();
    cluster.put({ ...web(cluster), metadata: { ...web(cluster).metadata, uid: 'restored' } });
    const owner = { apiVersion: 'v1', kind: 'Service', name: 'web', uid: 'restored', controller: true };
    expect(cluster.get(kind, 'web').metadata.ownerReferences).toEqual([owner]);
  });

  test('the last good route stays while the annotations are invalid', () => {
    const cluster = start();
    const good = cluster.get(kind, 'web');
    cluster.annotate(web(cluster), { route: 'typo', path: '/other' });
    expect([cluster.get(kind, 'web'), cluster.problems]).toEqual([good, ['InvalidRoute web']]);
  });

  test('a route that would be too large counts as invalid', () => {
    const cluster = start();
    const good = cluster.get(kind, 'web');
    cluster.annotate(web(cluster), { 'route-annotations': `{"cert-manager.io/a":"${'x'.repeat(262_000)}"}` });
    expect([cluster.get(kind, 'web'), cluster.problems]).toEqual([good, ['InvalidRoute web']]);
  });

  test('without its CRD there is MissingApi and no write', () => {
    const context = { ...start().context(), view: new MemoryView([], { unserved: new Set([kinds[kind]]) }) };
    const plan = planService(routed({ route, gateway: 'edge' }), context);
    expect(plan).toMatchObject({ children: [], problems: [{ reason: 'MissingApi' }] });
  });
});

test('an annotation that leaves route-annotations leaves the route', () => {
  const cluster = new Rehearsal().add(routed({ ...NGINX, 'route-annotations': '{"cert-manager.io/issuer":"a"}' }));
  cluster.annotate(web(cluster), { 'route-annotations': undefined });
  expect(cluster.get('Ingress', 'web').metadata.annotations).not.toHaveProperty(['cert-manager.io/issuer']);
});

test('the last good Mappings outlast a replace that drops them', () => {
  const cluster = new Rehearsal().add(routed({ route: 'emissary', path: '/cart' }));
  const replaced = routed({ route: 'emissary', path: 'cart' }, { namespace: 'default' });
  const { object } = planService(replaced, { ...cluster.context(), admission: { previous: web(cluster) } });
  expect(mappingsOf(object).map(({ prefix }) => prefix)).toEqual(['/cart/', '/cart']);
});

test('without the feature routes, only pods get one', () => {
  const cluster = new Rehearsal('--features', 'pods').add(routed(NGINX), gamePod('abc', NGINX));
  expect(cluster.all('Ingress').map(({ metadata }) => metadata.name)).toEqual(['game-abc']);
});

describe('what is not its own', () => {
  test('an Ingress of the same name stays, also after the request goes', () => {
    const cluster = new Rehearsal().add(ingress());
    const theirs = cluster.get('Ingress', 'web');
    expect(cluster.add(routed(NGINX)).problems).toEqual(['NameConflict web']);
    expect(cluster.annotate(web(cluster), { route: undefined }).get('Ingress', 'web')).toEqual(theirs);
  });

  test("Flagger's Service gets no Mappings", () => {
    const canary = { apiVersion: 'flagger.app/v1beta1', kind: 'Canary', name: 'web', uid: 'c', controller: true };
    const cluster = new Rehearsal().add(routed({ route: 'emissary' }, { ownerReferences: [canary] }));
    expect(web(cluster).metadata.annotations).toEqual(keys({ route: 'emissary' }));
    expect(cluster.problems).toEqual(['NameConflict web']);
  });
});

describe('allowlists', () => {
  test('the last good route takes on, follows and loses its list', () => {
    const cluster = new Rehearsal().add(providers({ office: '192.0.2.1' }), routed(NGINX));
    expect(listIn(cluster.annotate(web(cluster), { path: 'bad', allow: 'office' }))).toBe('192.0.2.1/32');
    expect(listIn(cluster.put(providers({ office: '192.0.2.2' })))).toBe('192.0.2.2/32');
    expect(listIn(cluster.annotate(web(cluster), { allow: undefined }))).toBeUndefined();
  });

  test.each([
    ['istio', {}],
    ['istio', { path: 'bad' }],
    ['emissary', {}],
    ['emissary', { path: 'bad' }],
    ['httproute', {}],
    ['ingress', { path: 'bad' }],
  ])('a route of kind %s that cannot carry a new list goes, with %j too', (route, asks) => {
    const foreign = gateway('default', { controllerName: 'example.com/other' });
    const cluster = new Rehearsal().add(...foreign, routed({ route, gateway: 'edge' }));
    const routes = () => [...cluster.all(KIND_OF[route]), ...mappingsOf(web(cluster))];
    expect(routes()).toHaveLength(1);
    const plan = planService(withAnnotations(web(cluster), keys({ allow: '192.0.2.1', ...asks })), cluster.context());
    expect(plan.children.map(({ action }) => action)).toEqual(route === 'emissary' ? [] : ['delete']);
    expect(mappingsOf(plan.object)).toEqual([]);
    expect(plan.problems.at(-1)).toEqual({ reason: 'CannotProtect', message: expect.any(String) });
  });

  test('a request that admits everyone suits every kind', () => {
    expect(planFor({ route: 'istio', allow: '0.0.0.0/0, ::/0' })).toMatchObject({ problems: [], children: [{}] });
  });

  test('without the feature allowlist, a route that asks for one is not made', () => {
    const plan = planFor({ ...NGINX, allow: '192.0.2.1' }, '--features', 'routes');
    expect(plan).toMatchObject({ children: [], problems: [{ reason: 'CannotProtect' }] });
  });

  test("a private Namespace's request applies where the Service has none", () => {
    const cluster = new Rehearsal().add(ingressClass(), privateNamespace(), routed(NGINX));
    expect(listIn(cluster)).toBe('192.0.2.0/32');
    expect(listIn(cluster.put(privateNamespace({ allow: '192.0.2.1' })))).toBe('192.0.2.1/32');
    expect(listIn(cluster.annotate(web(cluster), { allow: '192.0.2.2' }))).toBe('192.0.2.2/32');
  });

  test.each([
    [{ gateway: 'mesh' }, []],
    [{ gateway: 'mesh, edge' }, ['CannotProtect web']],
    [{ gateway: 'mesh', allow: '192.0.2.1' }, ['CannotProtect web']],
  ])('in a private Namespace, istio with %j gives %j', (asks, problems) => {
    const cluster = new Rehearsal().add(privateNamespace(), routed({ route: 'istio', ...asks }));
    expect([cluster.problems, cluster.all('VirtualService').length]).toEqual([problems, 1 - problems.length]);
  });

  test('a mesh route moves to a gateway where the Namespace admits everyone', () => {
    const cluster = new Rehearsal().add(privateNamespace({ allow: '0.0.0.0/0, ::/0' }), routed({ route: 'istio' }));
    cluster.annotate(web(cluster), { gateway: 'edge' });
    expect(cluster.get('VirtualService', 'web').spec.gateways).toEqual(['edge']);
  });

  test.each([undefined, '192.0.2.0/24'])('a list is never eased to %s on the path that a route leaves', (allow) => {
    const cluster = new Rehearsal().add(routed({ ...NGINX, path: '/admin', allow: '192.0.2.1' }));
    const moved = withAnnotations(web(cluster), keys({ path: '/public', allow }));
    const [{ after }] = planService(moved, cluster.context()).children;
    expect(after.spec.rules[0].http.paths[1].path).toBe('/public');
  });
});
