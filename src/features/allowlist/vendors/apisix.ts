import { ApisixRoute } from '../../../kinds/index.ts';
import { annotationObstacle } from '../vendor/annotation.ts';
import { annotationDialect } from '../vendor/dialect.ts';
import type { Vendor } from '../vendor/output.ts';
import { unprotectable } from '../vendor/unprotectable.ts';

const dialect = annotationDialect({
  name: 'apisix',
  controller: /^apisix\.apache\.org\/apisix-ingress(-controller)?$/,
  wellKnownClass: 'apisix',
  output: 'k8s.apisix.apache.org/allowlist-source-range',
  // Both lists go into one plugin, which APISIX then rejects, so that the route stays as it was before.
  bypasses: (ingress) => [
    annotationObstacle(ingress, 'k8s.apisix.apache.org/blocklist-source-range', 'cannot be combined with a list'),
  ],
});

export const apisix: Vendor = {
  clientAddressSetting: "nginx_config.http.real_ip_from in APISIX's configuration",
  dialects: [dialect],
  targets: [unprotectable(ApisixRoute, 'use an Ingress')],
};
