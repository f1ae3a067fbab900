// The made-up cluster in docs/report.png.
import { page } from '../src/audit/html/page.ts';
import { auditObjects } from '../src/audit/report.ts';
import { MemoryView } from '../src/core/memory-view.ts';
import { simulate } from '../src/render/simulate.ts';
import { ALLOW, asking, gateway, httpRoute, ingressClasses, LEGACY } from '../test/support/allowlist.js';
import { loadBalancer, middlewareFilter, traefikObject } from '../test/support/allowlist.js';
import { configWith, contextOf } from '../test/support/config.js';
import { ingress, providers, service } from '../test/support/objects.js';

const site = (namespace, name) => ({ namespace, name, host: `${name}.example.com` });
const middleware = (name) =>
  traefikObject('Middleware', { namespace: 'shop', name, annotations: { [ALLOW]: name } }, {});
const rule = (value, ...middlewares) => ({
  matches: [{ path: { type: 'PathPrefix', value } }],
  filters: middlewares.map(middlewareFilter),
  backendRefs: [{ name: 'web', port: 80 }],
});

export function samplePage() {
  const manifests = [
    ...ingressClasses(),
    providers({ office: '198.51.100.0/24', vpn: '203.0.113.0/25', staff: 'include office, include vpn' }),
    ...gateway({ namespace: 'shop' }),
    service({ namespace: 'shop' }),
    middleware('staff'),
    httpRoute({
      namespace: 'shop',
      name: 'store',
      spec: { hostnames: ['shop.example.com'], rules: [rule('/'), rule('/admin', 'staff')] },
    }),
    httpRoute({
      namespace: 'shop',
      name: 'invoices',
      annotations: { [ALLOW]: 'office, 203.0.113.200' },
      spec: { hostnames: ['shop.example.com'], rules: [rule('/invoices')] },
    }),
    asking('staff', site('tools', 'grafana')),
    asking('vpn', site('tools', 'vault')),
    ingress({ ...site('shop', 'reports'), annotations: { [LEGACY]: '198.51.100.0/24' } }),
    loadBalancer({ namespace: 'shop', name: 'postgres', annotations: { [ALLOW]: 'vpn' } }),
  ];
  const view = new MemoryView(simulate(manifests, configWith()).objects);
  // This one was stored without passing admission.
  view.set(asking('office', site('shop', 'staging')));
  const heading = { time: '2027-01-15T09:30:00Z', cluster: 'https://prod.example.com:6443', notChecked: [] };
  const context = contextOf(view);
  return page(heading, auditObjects(view.all(), context), context);
}
