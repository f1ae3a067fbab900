import { anything, object, readOnlyList, text, type ValueOf } from '../../core/fields.ts';
import { keyOf, refOf } from '../../core/metadata.ts';
import type { Index, View } from '../../core/view.ts';
import { HTTPProxy } from '../../kinds/index.ts';
import { partOf, type HttpEndpoint, type HttpReader } from './endpoint.ts';

const condition = object({ prefix: text, exact: text, regex: text, header: anything, queryParameter: anything });
const fields = object({
  spec: object({
    virtualhost: object({ fqdn: text, tls: anything }),
    routes: readOnlyList(object({ conditions: readOnlyList(condition) })),
    includes: readOnlyList(object({ name: text, namespace: text, conditions: readOnlyList(condition) })),
  }),
});
type Spec = NonNullable<ValueOf<typeof fields>['spec']>;
type Conditions = readonly ValueOf<typeof condition>[];

const specOf = (proxy: HTTPProxy): Spec => partOf(fields, proxy).spec ?? {};

const BY_INCLUDED: Index<HTTPProxy> = {
  name: 'audit-included',
  keysOf: (proxy) => includesOf(proxy).map(({ key }) => key),
};

export const httpProxyReader: HttpReader<HTTPProxy> = {
  kind: HTTPProxy,
  extraFields: new Map([[HTTPProxy, fields]]),
  endpointsOf(proxy, view) {
    // A root that only includes others is reached at their prefixes.
    const { routes = [], includes = [] } = specOf(proxy);
    return basesOf(proxy, view, new Set()).flatMap((base) =>
      (routes.length > 0 ? routes : includes).map(({ conditions }) => narrowed(base, conditions)),
    );
  },
};

/** Where the proxy's routes begin: at its own virtual host, or wherever a root includes it. */
function basesOf(proxy: HTTPProxy, view: View, visited: Set<HTTPProxy>): HttpEndpoint[] {
  if (visited.has(proxy)) return [];
  visited.add(proxy);
  const { fqdn, tls } = specOf(proxy).virtualhost ?? {};
  if (fqdn !== undefined) return [{ host: fqdn, tls: tls !== undefined, path: '/' }];
  const own = keyOf(refOf(proxy));
  return view.list(HTTPProxy, BY_INCLUDED, own).flatMap((parent) => {
    const include = includesOf(parent).find(({ key }) => key === own);
    return basesOf(parent, view, visited).map((base) => narrowed(base, include?.conditions));
  });
}

function includesOf(proxy: HTTPProxy): { key: string; conditions?: Conditions }[] {
  return (specOf(proxy).includes ?? []).map(({ name = '', namespace = refOf(proxy).namespace, conditions }) => ({
    key: keyOf({ namespace, name }),
    conditions,
  }));
}

function narrowed(base: HttpEndpoint, conditions: Conditions = []): HttpEndpoint {
  return conditions.reduce<HttpEndpoint>(
    (endpoint, { prefix, exact, regex, header, queryParameter }) => ({
      ...endpoint,
      path: (endpoint.path + (prefix ?? exact ?? regex ?? '')).replace(/\/\/+/g, '/'),
      isPattern: regex !== undefined || endpoint.isPattern,
      needs: header ? 'a header' : queryParameter ? 'a query' : endpoint.needs,
    }),
    base,
  );
}
