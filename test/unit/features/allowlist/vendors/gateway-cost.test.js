import { expect, test, vi } from 'vitest';
import { ENVOY, gatewayClass, gatewayNamed, ISTIO, istioGateway } from '../../../../support/gateways.js';
import { listener, listenerSet, routeOn, virtualService } from '../../../../support/gateways.js';
import { MemoryCluster } from '../../../../support/memory-cluster.js';

const [envoy, istio] = [gatewayNamed('envoy'), gatewayNamed('istio')];
const gateways = [gatewayClass('envoy', ENVOY), gatewayClass('istio', ISTIO), envoy, istio, istioGateway()];

const onOwnListenerSet = (gateway) => (name, host) => {
  const set = listenerSet(gateway, { name, listeners: [listener('web', { hostname: host })] });
  return [set, routeOn(set, { name, allow: 'office', spec: { hostnames: [host] } })];
};
const onOwnGateway = (name, host) => [
  istioGateway({ name, namespace: 'shop' }),
  virtualService({ name, allow: 'office', spec: { hosts: [host], gateways: [name] } }),
];

test.each([
  ['Envoy Gateway', onOwnListenerSet(envoy)],
  ["Istio's Gateway API", onOwnListenerSet(istio)],
  ["Istio's own API", onOwnGateway],
])('a write for %s reads as many objects beside 50 routes as beside one', (_, objectsFor) => {
  const objectsRead = (others) => {
    const cluster = new MemoryCluster(gateways);
    const add = (name) => objectsFor(name, `${name}.example.com`).map((object) => cluster.write(object).refused);
    for (let i = 0; i < others; i++) add(`app-${i}`);
    cluster.reconcile();
    const [get, list] = [vi.spyOn(cluster.view, 'get'), vi.spyOn(cluster.view, 'list')];
    expect(add('new')).toEqual([undefined, undefined]);
    return get.mock.calls.length + list.mock.results.flatMap(({ value }) => value).length;
  };
  expect(objectsRead(50)).toBe(objectsRead(1));
});
