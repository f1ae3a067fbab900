import { expect, test } from 'vitest';
import { DMZ } from '../../support/allowlist.js';
import { appConfig, entry } from '../../support/app-configs.js';
import { auditRows } from '../../support/audit-rows.js';
import { ingress, ingressClass, providers } from '../../support/objects.js';
import { Rehearsal } from '../../support/rehearsal.js';
import { keys } from '../../support/routing.js';

test.each([
  ['alb', ['Ingress protected', 'Service public']],
  ['nginx', ['Ingress protected']],
])('the audit of an app with a list and the class %s has %j', (className, expected) => {
  const annotations = keys({ allow: '192.0.2.1', 'ingress-class': className });
  const cluster = new Rehearsal().add(appConfig([entry('web', { ingress: {} })], { annotations }));
  const rows = auditRows(cluster.objects, cluster.context());
  expect(rows.map(({ kind, state }) => `${kind} ${state}`).sort()).toEqual(expected);
});

test("under dmz-controller's keys, the ranges that stand for ::/0 on HAProxy go with it", () => {
  const cluster = new Rehearsal().add(
    ingressClass({ name: 'proxy', controller: 'haproxy.org/ingress-controller' }),
    providers({ office: '192.0.2.1, ::/0' }),
    ingress({ className: 'proxy', annotations: { [DMZ]: 'office' } }),
  );
  cluster.put(providers({ office: '192.0.2.1' }));
  expect(cluster.get('Ingress', 'web').metadata.annotations['haproxy.org/allow-list']).toBe('192.0.2.1/32');
});
