import { annotationDialect } from './dialect.ts';
import type { Vendor } from './output.ts';

/** HAProxy Technologies' controller. */
const dialect = annotationDialect({
  name: 'haproxytech',
  controller: /^haproxy\.org\/ingress-controller(\/|$)/,
  output: 'haproxy.org/allow-list',
  // It drops any prefix before it looks a key up, and which of two equal keys it keeps is left to chance.
  overruledBy: /(^|\/)allow-list$/,
  fallbacks: ['haproxy.org/whitelist', 'haproxy.com/whitelist', 'ingress.kubernetes.io/whitelist'],
  bypasses: ({ spec }) => [
    spec?.defaultBackend && {
      message: 'spec.defaultBackend: HAProxy serves it without the list; use a rule for the path /',
    },
  ],
});

export const haproxytech: Vendor = { dialects: [dialect] };
