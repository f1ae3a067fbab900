import type { Context } from '../../../core/context.ts';
import { annotation, describe, refOf } from '../../../core/metadata.ts';
import { Service, type Ingress } from '../../../kinds/index.ts';
import { DMZ_OUTPUT } from '../compat/keys.ts';
import { annotationDialect } from './dialect.ts';
import type { Obstacle, Vendor } from './output.ts';

const OUTPUT = 'haproxy-ingress.github.io/allowlist-source-range';
const OLD_PREFIX_OUTPUT = 'ingress.kubernetes.io/allowlist-source-range';

/** The community's HAProxy Ingress. */
const dialect = annotationDialect({
  name: 'haproxy-ingress',
  controller: /^haproxy-ingress\.github\.io\/controller(\/|$)/,
  output: OUTPUT,
  fallbacks: [OLD_PREFIX_OUTPUT, 'haproxy-ingress.github.io/whitelist-source-range', DMZ_OUTPUT],
  bypasses: listsOnBackends,
});

export const haproxyIngress: Vendor = { dialects: [dialect] };

/** It prefers a backend Service's annotations to the Ingress's. */
function listsOnBackends(ingress: Ingress, { view }: Context): (Obstacle | undefined)[] {
  const paths = (ingress.spec?.rules ?? []).flatMap((rule) => rule.http?.paths ?? []);
  const backends = [ingress.spec?.defaultBackend, ...paths.map((path) => path.backend)];
  return [...new Set(backends.flatMap((backend) => backend?.service?.name ?? []))].map((name) => {
    const service = view.get(Service, refOf(ingress).namespace, name);
    const key = [OUTPUT, OLD_PREFIX_OUTPUT].find((each) => annotation(service, each) !== undefined);
    return service && key ? { message: `${key} on ${describe(service)} overrules the list; remove it` } : undefined;
  });
}
