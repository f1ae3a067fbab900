import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MemoryView } from '../../../../src/core/memory-view.ts';
import { planApp } from '../../../../src/features/apps/plan.ts';
import { simulate } from '../../../../src/render/simulate.ts';
import { appConfig, clients, entry, readyOf } from '../../../support/app-configs.js';
import { configWith, contextOf, plannerOf } from '../../../support/config.js';

const DEFAULTS = configWith();
const mesh = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'default', labels: { 'istio-injection': 'enabled' } },
};

/** Applies a config over the stored objects, and reconciles. */
function settle(config, stored = [], settings = DEFAULTS) {
  const { objects, findings } = simulate([...stored, config], plannerOf(settings));
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const [result] = all(config.kind);
  const reasons = findings
    .filter(({ subject }) => subject.startsWith(config.kind))
    .map(({ problem }) => problem.reason);
  return { objects, all, config: result, ready: readyOf(result), reasons };
}

const plan = (config, objects = []) => planApp(config, contextOf(new MemoryView(objects), DEFAULTS));
const pathsOf = ({ all }) => all('Ingress').flatMap(({ spec }) => spec.rules.map(({ http }) => http.paths[0].path));

describe('entries', () => {
  test.for([
    [{ name: undefined }, 'name'],
    [{ deploymentApp: undefined }, 'deploymentApp'],
    [{ deploymentApp: 'a,b=c' }, 'deploymentApp'],
    [{ servicePort: undefined }, 'servicePort'],
    [{ deploymentPort: 65_536 }, 'deploymentPort'],
    [{ deploymentPortProtocol: 'tcp' }, 'deploymentPortProtocol'],
  ])('one with %j is named, and holds up no other', ([fault, field]) => {
    const { all, ready } = settle(appConfig([entry('bad', fault), entry('good')]));
    expect(all('Service')).toMatchObject([{ metadata: { name: 'shop-good' } }]);
    expect(ready).toMatchObject({
      status: 'False',
      reason: 'InvalidApp',
      message: expect.stringContaining(`].${field}`),
    });
  });

  test('of two with one name the first counts', () => {
    const result = settle(appConfig(['/a', '/b'].map((path) => entry('web', { ingress: { path } }))));
    expect([pathsOf(result), result.reasons]).toEqual([['/a'], ['InvalidApp']]);
  });

  test('one that turns bad keeps its Service and its rule, and still follows its clients', () => {
    const before = settle(appConfig([entry('web', { ingress: {}, ...clients('a', 'b') })]));
    const after = settle(appConfig([entry('web', { ingress: {}, servicePort: 0, ...clients('a') })]), before.objects);
    expect([after.all('Service'), after.all('Ingress')]).toEqual([before.all('Service'), before.all('Ingress')]);
    expect(after.all('NetworkPolicy')[0].spec.ingress[0].from).toHaveLength(1);
  });

  test('one that no longer names its pods keeps its NetworkPolicy', () => {
    const before = settle(appConfig([entry('web', clients('a'))]));
    const after = settle(appConfig([entry('web', { deploymentApp: '', ...clients('a') })]), before.objects);
    expect(after.all('NetworkPolicy')).toEqual([before.all('NetworkPolicy')[0]]);
  });
});

describe('the Ingress', () => {
  test.for([
    ['', '/'],
    ['/*', '/'],
    ['/api/*', '/api'],
    ['/api/', '/api'],
  ])('reads the path %j as %j', ([path, prefix]) => {
    expect(pathsOf(settle(appConfig([entry('web', { ingress: { path } })])))).toEqual([prefix]);
  });

  test.for([
    { ingress: { host: 'https://shop.test' } },
    { ingress: { path: 'api' } },
    { ingress: {}, deploymentPortProtocol: 'UDP' },
  ])('keeps the last good rule for %j', (fault) => {
    const before = settle(appConfig([entry('web', { ingress: { path: '/old' } })]));
    const after = settle(appConfig([entry('web', fault), entry('api', { ingress: { path: '/api' } })]), before.objects);
    expect([pathsOf(after), after.ready.reason]).toEqual([['/old', '/api'], 'InvalidRoute']);
  });

  test('is not made without its certificate, and keeps the last good one', () => {
    const secured = (name) =>
      appConfig([entry('web', { ingress: {} })], { spec: { ingress: { tls: { certSecrets: [name] } } } });
    expect(settle(secured('Bad Name')).all('Ingress')).toEqual([]);
    const after = settle(secured('Bad Name'), settle(secured('tls')).objects);
    expect([after.all('Ingress')[0].spec.tls, after.reasons]).toEqual([[{ secretName: 'tls' }], ['InvalidRoute']]);
  });

  test.for([
    ['192.0.2.1', 'nginx', 'apps,allowlist', [], 1],
    ['192.0.2.1', 'alb', 'apps,allowlist', ['NodePortBypass'], 1],
    ['0.0.0.0/0, ::/0', 'nginx', 'apps,allowlist', [], 1],
    ['192.0.2.1', 'unknown', 'apps,allowlist', ['CannotProtect'], 0],
    ['192.0.2.1', 'nginx', 'apps', ['CannotProtect'], 0],
  ])('for %j, the class %s and the features %s says %j', ([allow, className, features, reasons, count]) => {
    const annotations = { 'kube-usher.io/allow': allow, 'kube-usher.io/ingress-class': className };
    const result = settle(
      appConfig([entry('web', { ingress: {} })], { annotations }),
      [],
      configWith('--features', features),
    );
    expect([result.reasons, result.all('Ingress').length]).toEqual([reasons, count]);
  });

  test.for([
    [undefined, 'nginx', 'NodePort'],
    ['0.0.0.0/0, ::/0', 'nginx', 'NodePort'],
    ['192.0.2.1', 'nginx', 'ClusterIP'],
    ['192.0.2.1', 'unknown', 'ClusterIP'],
    ['192.0.2.1', 'alb', 'NodePort'],
  ])('for %j and the class %s has a %s behind it', ([allow, className, type]) => {
    const annotations = { ...(allow && { 'kube-usher.io/allow': allow }), 'kube-usher.io/ingress-class': className };
    const services = [entry('web', { ingress: {} })];
    for (const stored of [[], settle(appConfig(services)).objects])
      expect(settle(appConfig(services, { annotations }), stored).all('Service')).toMatchObject([{ spec: { type } }]);
  });

  test('a request without one is not ignored in silence', () => {
    const annotations = { 'kube-usher.io/allow': '192.0.2.1' };
    expect(settle(appConfig([entry('web')], { annotations })).reasons).toEqual(['NothingToProtect']);
  });
});

describe('the NetworkPolicy', () => {
  test.for(['', 'a/b/c', '/a', 'a/', 'Team/a', 'a b'])('admits nobody for the client %j', (name) => {
    const { all, reasons } = settle(appConfig([entry('web', clients(name))]));
    expect(all('NetworkPolicy')[0].spec).toEqual({
      podSelector: { matchLabels: { app: 'web-pods' } },
      policyTypes: ['Ingress'],
    });
    expect(reasons).toEqual(['InvalidApp']);
  });

  test('is not made for an empty list', () => {
    expect(settle(appConfig([entry('web', clients())])).all('NetworkPolicy')).toEqual([]);
  });

  const guarded = (...names) => entry('web', { ingress: {}, ...clients(...names) });
  const kindsWritten = (config, stored) =>
    plan(config, stored)
      .children.filter(({ action }) => action !== 'status')
      .map(({ after }) => after.kind);

  test('is stored before anything that leads to the pods, and holds up no other entry', () => {
    const config = appConfig([guarded('a'), entry('api', { ingress: { path: '/api' } })], { namespace: 'default' });
    const [policy, service, ingress] = plan(config).children.map(({ after }) => after);
    expect([policy.kind, service.metadata.name]).toEqual(['NetworkPolicy', 'shop-api']);
    expect(ingress.spec.rules).toHaveLength(1);
    expect(kindsWritten(config, [service, ingress])).toEqual(['NetworkPolicy']);
    expect(kindsWritten(config, [policy, service, ingress])).toEqual(['Service', 'Ingress']);
  });

  test("someone else's policy of that name keeps the entry unexposed", () => {
    const theirs = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'shop-service--web' },
    };
    const { all, ready } = settle(appConfig([guarded('a')]), [theirs]);
    expect([all('Service'), all('Ingress'), ready.reason]).toEqual([[], [], 'NameConflict']);
  });

  test('a renamed entry keeps the Ingress while it waits for its new policy, and the request is not called unused', () => {
    const annotations = { 'kube-usher.io/allow': '192.0.2.1', 'kube-usher.io/ingress-class': 'nginx' };
    const { objects } = settle(appConfig([guarded('a')], { annotations }));
    const { children, problems } = plan(
      appConfig([{ ...guarded('a'), name: 'next' }], { namespace: 'default', annotations }),
      objects,
    );
    expect(children.filter(({ action }) => action === 'delete').map(({ before }) => before.kind)).toEqual([
      'Service',
      'NetworkPolicy',
    ]);
    expect(problems).toMatchObject([{ reason: 'CheckAllowedClients' }]);
  });

  test('admission reports the problems of an entry that will wait for it', () => {
    const config = appConfig([{ ...guarded('a'), ingress: { path: 'invalid' } }], { namespace: 'default' });
    const { problems } = planApp(config, { ...contextOf(new MemoryView(), DEFAULTS), admission: { nonce: '' } });
    expect(problems.map(({ reason }) => reason)).toContain('InvalidRoute');
  });

  test('an edit that closes the entry does not wait for it', () => {
    const { objects } = settle(appConfig([guarded('a')]));
    const { children } = plan(appConfig([entry('web', clients('b'))], { namespace: 'default' }), objects);
    expect(children).toContainEqual(
      expect.objectContaining({ action: 'delete', before: expect.objectContaining({ kind: 'Ingress' }) }),
    );
    expect(children.find(({ after }) => after?.kind === 'Service').after.spec.type).toBe('ClusterIP');
  });

  test('is made under Istio too, before the Service', () => {
    const config = appConfig([entry('web', clients('a'))], { namespace: 'default' });
    expect(kindsWritten(config, [mesh])).toEqual(['NetworkPolicy']);
    const { all, reasons } = settle(config, [mesh]);
    expect([all('NetworkPolicy'), reasons]).toEqual([settle(config).all('NetworkPolicy'), []]);
  });

  test('stays when Istio injection is turned on, and goes on following the clients', () => {
    const { objects } = settle(appConfig([entry('web', clients('a', 'b'))]));
    const { all, reasons } = settle(appConfig([entry('web', clients('a'))]), [...objects, mesh]);
    expect([all('NetworkPolicy')[0].spec.ingress[0].from.length, all('VirtualService').length, reasons]).toEqual([
      1,
      1,
      [],
    ]);
  });
});

test('entries after the first 500 get nothing, and one problem', () => {
  const { all, reasons } = settle(appConfig(Array.from({ length: 600 }, (_, i) => entry(`e${i}`, clients('a')))));
  expect([all('Service').length, all('NetworkPolicy').length, reasons]).toEqual([500, 500, ['InvalidApp']]);
});

describe('the status', () => {
  test.for([
    ['auth', { auth: { jwt: {} } }, []],
    ['allowedEgress', { allowedEgress: [{ hosts: ['example.com'] }] }, []],
  ])('says that %s is not enforced, and is Ready', ([field, spec, stored]) => {
    const { reasons, ready } = settle(appConfig([entry('web', clients('a'))], { spec }), stored);
    expect(reasons).toEqual(['NotEnforced']);
    expect(ready).toMatchObject({ status: 'True', message: expect.stringContaining(field) });
  });

  test('is not Ready before the objects are stored', () => {
    const { children } = plan(appConfig([entry('web')], { namespace: 'default', generation: 3 }));
    expect(children.at(-1).after.status).toMatchObject({
      observedGeneration: 3,
      conditions: [{ type: 'Ready', status: 'False', reason: 'Progressing' }],
    });
  });

  test("is not written again for another controller's condition", () => {
    const { config, objects } = settle(appConfig([entry('web')]));
    const conditions = [...config.status.conditions, { type: 'Scanned', status: 'True' }];
    expect(plan({ ...config, status: { ...config.status, conditions } }, objects).children).toEqual([]);
  });
});

test('the feature apps alone makes mesh routes, for TCP ports', () => {
  const services = [entry('web'), entry('dns', { deploymentPortProtocol: 'UDP' })];
  const { all, ready } = settle(appConfig(services), [mesh], configWith('--features', 'apps'));
  expect([all('VirtualService'), ready]).toMatchObject([[{ metadata: { name: 'shop-web' } }], { status: 'True' }]);
});

test('the objects of a valid config do not depend on what was applied before it', () => {
  const entries = (servicePort) =>
    fc.record({
      name: fc.constantFrom('a', 'b', 'B'),
      deploymentApp: fc.constantFrom('x', 'y'),
      servicePort,
      deploymentPort: fc.constant(8080),
      ingress: fc.constantFrom(undefined, {}, { host: 'shop.test', path: '/p' }),
      allowedClients: fc.subarray([{ name: 'c' }, { name: 'n/c' }]),
    });
  const anything = fc.array(entries(fc.constantFrom(0, 80)), { maxLength: 4 });
  const valid = fc.uniqueArray(entries(fc.constantFrom(80, 81)), { selector: ({ name }) => name, maxLength: 3 });
  // A mesh route goes with its Service by an owner reference, and in a simulation there are no UIDs to refer to.
  const specs = ({ objects }) =>
    Object.fromEntries(
      objects
        .filter(({ kind }) => kind !== 'VirtualService')
        .map(({ kind, metadata, spec }) => [`${kind}/${metadata.name}`, spec]),
    );
  const property = fc.property(anything, valid, fc.subarray([mesh]), (earlier, services, stored) => {
    const edited = settle(appConfig(services), settle(appConfig(earlier), stored).objects);
    expect(specs(edited)).toEqual(specs(settle(appConfig(services), stored)));
    expect(edited.ready.status).toBe('True');
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
