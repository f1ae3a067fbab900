import { describe, expect, test } from 'vitest';
import { planService } from '../../../../../src/features/service.ts';
import { ALLOW, asking, EVERYONE } from '../../../../support/allowlist.js';
import { contextOf } from '../../../../support/config.js';
import { MemoryCluster, VPN } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass } from '../../../../support/objects.js';
import { routed } from '../../../../support/routing.js';
import { admitUnder, expectOutputs } from './dialect.js';

const CONTROLLER = 'haproxy.org/ingress-controller';
const OUTPUT = 'haproxy.org/allow-list';

test("writes its key, whatever follows the controller's name", () => {
  expectOutputs(admitUnder(CONTROLLER), OUTPUT);
  expectOutputs(admitUnder(`${CONTROLLER}/inner`), OUTPUT);
  expect(admitUnder(`${CONTROLLER}-fork`).refused).toContain('unknown controller');
});

test.each(['haproxy.com/allow-list', 'ingress.kubernetes.io/allow-list', 'allow-list'])('also fills %s', (key) => {
  expectOutputs(admitUnder(CONTROLLER, { annotations: { [key]: '' } }), OUTPUT, key);
});

test('refuses a default backend', () => {
  const spec = { defaultBackend: { service: { name: 'web', port: { number: 80 } } } };
  expect(admitUnder(CONTROLLER, { spec }).refused).toContain('spec.defaultBackend');
});

const className = 'haproxytech';
const closed = asking('office', { namespace: 'shop', className });

test.each([
  ['haproxytech', 'haproxy.org/src-ip-header'],
  ['haproxy-ingress', 'haproxy-ingress.github.io/allowlist-source-header'],
])('on %s, %s is refused beside a request', (name, key) => {
  const cluster = new MemoryCluster();
  const { object } = cluster.write(asking('office', { namespace: 'shop', className: name }));
  expect(cluster.edit(object, { [key]: 'X-Real-IP' }).refused).toContain(key);
  expect(cluster.edit(object, { [key]: 'X-Real-IP', [ALLOW]: EVERYONE }).refused).toBeUndefined();
});

describe('ssl-passthrough and a list in one class', () => {
  const annotations = { 'haproxy.org/ssl-passthrough': 'true' };
  const passthrough = ingress({ namespace: 'other', host: 'other.test', className, annotations });
  const orders = [
    [passthrough, closed],
    [closed, passthrough],
  ];
  const secondWrite = (objects, first, second) => {
    const cluster = new MemoryCluster(objects);
    expect(cluster.write(first).refused).toBeUndefined();
    return cluster.write(second);
  };

  test.each(orders)('are refused in either order (%#)', (first, second) => {
    expect(secondWrite([], first, second).refused).toMatch(
      /^CannotProtect: ssl-passthrough .*Ingress (other|shop)\/web/,
    );
  });

  test.each(orders)('pass where the class permits them (%#)', (first, second) => {
    const permitting = {
      name: className,
      controller: CONTROLLER,
      annotations: { 'kube-usher.io/ssl-passthrough': 'allowed' },
    };
    expect(secondWrite([ingressClass(permitting)], first, second)).toMatchObject({ refused: undefined, reasons: [] });
  });

  test.each([
    ['of another class', asking('office', { namespace: 'shop', className: 'nginx' })],
    ['that is public', asking(EVERYONE, { namespace: 'shop', className })],
    ['with a hand-written list', ingress({ namespace: 'shop', className, annotations: { [OUTPUT]: VPN } })],
  ])('are no concern of an Ingress %s', (_, other) => {
    expect(secondWrite([], other, passthrough).refused).toBeUndefined();
    expect(secondWrite([], passthrough, other).refused).toBeUndefined();
  });

  test('that are stored can be edited, and show in an audit', () => {
    const cluster = new MemoryCluster([passthrough, closed]);
    cluster.reconcile();
    expect(cluster.edit(closed, { [ALLOW]: 'vpn' })).toMatchObject({
      refused: undefined,
      annotations: { [OUTPUT]: VPN },
    });
    expect(cluster.edit(passthrough, { note: 'unrelated' }).refused).toBeUndefined();
    expect(cluster.inspect(closed).state).toBe('unprotectable');
  });

  test('get no new generated route, and lose none', () => {
    const service = routed(
      { route: 'ingress', 'ingress-class': className, host: 'a.test', allow: 'office' },
      { namespace: 'shop' },
    );
    const writesIn = (...objects) => planService(service, contextOf(new MemoryCluster(objects).view)).children;
    const [{ after: route }] = writesIn();
    expect([writesIn(passthrough), writesIn(passthrough, route)]).toEqual([[], []]);
  });
});
