// An app config in a Namespace with kube-usher.io/allow-at-most.
import { expect, test } from 'vitest';
import { planApp } from '../../../../src/features/apps/plan.ts';
import { appConfig, clients, entry, readyOf } from '../../../support/app-configs.js';
import { Rehearsal } from '../../../support/rehearsal.js';
import { keys, namespaceWith } from '../../../support/routing.js';

const privateWith = (asks) => namespaceWith('default', { allow: '192.0.2.1', ...asks }, keys({ private: 'true' }));
const LIMITED = privateWith({ 'allow-at-most': '192.0.2.0/24' });
const shop = (fields, asks) =>
  appConfig([entry('web', { ingress: {}, ...fields })], {
    uid: 'shop',
    // This class needs node ports, so only the limit takes them away.
    annotations: keys({ 'ingress-class': 'alb', ...asks }),
  });
const specOf = (cluster) => cluster.get('Service', 'shop-web').spec;

function withNodePort(cluster) {
  const spec = specOf(cluster);
  expect(spec.type).toBe('NodePort');
  const ports = [{ ...spec.ports[0], nodePort: 30_080 }];
  return cluster.put({ ...cluster.get('Service', 'shop-web'), spec: { ...spec, ports } });
}

test.each([
  [{}, '192.0.2.1/32', []],
  [{ allow: '0.0.0.0/0, ::/0' }, '192.0.2.0/24', ['Limited shop']],
])('with %j it gets a ClusterIP behind its Ingress, and is ready', (asks, list, problems) => {
  const cluster = new Rehearsal().add(LIMITED, shop({}, asks));
  expect([specOf(cluster).type, cluster.problems]).toEqual(['ClusterIP', problems]);
  expect(cluster.get('Ingress', 'shop').metadata.annotations['alb.ingress.kubernetes.io/inbound-cidrs']).toBe(list);
  expect(readyOf(cluster.get('AppEnvConfigTemplateV2', 'shop')).status).toBe('True');
});

test.each([
  ['a valid entry', {}],
  ['an invalid entry', { servicePort: undefined }],
  ['an entry that waits for its NetworkPolicy', clients('edge/proxy')],
])('%s loses its node port when the limit comes', (_, fields) => {
  const cluster = withNodePort(new Rehearsal().add(privateWith(), shop()));
  const config = { ...cluster.get('AppEnvConfigTemplateV2', 'shop'), spec: shop(fields).spec };
  const planIn = (namespace) => {
    const { children, problems } = planApp(config, cluster.context(namespace, config));
    const writes = children.filter(({ before }) => before?.kind === 'Service').map(({ after }) => after.spec);
    return [writes, problems.some(({ reason }) => reason === 'NodePortBypass')];
  };
  expect(planIn(privateWith())).toEqual([[], true]);
  const ports = [{ ...specOf(cluster).ports[0], nodePort: undefined }];
  expect(planIn(LIMITED)).toEqual([[{ ...specOf(cluster), type: 'ClusterIP', ports }], false]);
});
