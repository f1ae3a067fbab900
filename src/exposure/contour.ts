// Contour's HTTPProxy. A root has a host, and every other one is served wherever a root includes it.
import { keyOf, refOf, type Ref } from '../core/metadata.ts';
import type { Index, View } from '../core/view.ts';
import { HTTPProxy, type ProxyRoute } from '../kinds/index.ts';
import type { Exposure, Reader, Rule } from './exposure.ts';

export const isRoot = ({ spec }: HTTPProxy): boolean => spec?.virtualhost != null;

export function includesOf(proxy: HTTPProxy): Ref[] {
  const own = refOf(proxy).namespace;
  return (proxy.spec?.includes ?? []).map(({ name, namespace }) => ({ name, namespace: namespace || own }));
}

const BY_INCLUDE: Index<HTTPProxy> = { name: 'include', keysOf: (proxy) => includesOf(proxy).map(keyOf) };

/** Those that include the HTTPProxy directly. Contour ignores a root that another one includes. */
export function parentProxiesOf(proxy: HTTPProxy, view: View): readonly HTTPProxy[] {
  return isRoot(proxy) ? [] : view.list(HTTPProxy, BY_INCLUDE, keyOf(refOf(proxy)));
}

/** All that can be reached from the start in such steps, each with the one that it was first reached from. */
function reachable(start: HTTPProxy, next: (proxy: HTTPProxy) => readonly HTTPProxy[]): Map<HTTPProxy, HTTPProxy> {
  const [found, queue] = [new Map<HTTPProxy, HTTPProxy>(), [start]];
  const seen = new Set([keyOf(refOf(start))]);
  for (const proxy of queue)
    for (const each of next(proxy)) {
      if (seen.has(keyOf(refOf(each)))) continue;
      seen.add(keyOf(refOf(each)));
      found.set(each, proxy);
      queue.push(each);
    }
  return found;
}

export function includedBy(proxy: HTTPProxy, view: View): HTTPProxy[] {
  const below = (each: HTTPProxy): HTTPProxy[] =>
    includesOf(each).flatMap(({ namespace, name }) => view.get(HTTPProxy, namespace, name) ?? []);
  return [...reachable(proxy, (each) => below(each).filter((included) => !isRoot(included))).keys()];
}

export function including(proxy: HTTPProxy, view: View): HTTPProxy[] {
  return [...reachable(proxy, (each) => parentProxiesOf(each, view)).keys()];
}

export const httpProxy: Reader<HTTPProxy> = {
  kind: HTTPProxy,
  hostsOf: ({ spec }) => [spec?.virtualhost?.fqdn?.toLowerCase() ?? []].flat(),
  exposuresOf(proxy, { view }) {
    // A root that only includes others is reached at their prefixes.
    const routes: ProxyRoute[] = (proxy.spec?.routes?.length ? proxy.spec.routes : proxy.spec?.includes) ?? [];
    const childOf = reachable(proxy, (each) => parentProxiesOf(each, view));
    return [proxy, ...childOf.keys()].flatMap((root): Exposure[] => {
      const { fqdn, tls } = root.spec?.virtualhost ?? {};
      if (fqdn === undefined || routes.length === 0) return [];
      const rules = (): Rule[] => {
        const base = baseOf(root, childOf);
        return routes.map(({ conditions, services = [] }, position) => ({
          position,
          ...narrowed(base, conditions),
          backends: services.map(({ name = '' }) => ({ ...refOf(proxy), name })),
        }));
      };
      return [{ hosts: [fqdn.toLowerCase()], entryPoints: [{ scheme: tls ? 'https' : 'http' }], rules }];
    });
  },
};

/** Adds up the conditions of the includes on the way down from the root. */
function baseOf(root: HTTPProxy, childOf: ReadonlyMap<HTTPProxy, HTTPProxy>): Rule {
  let base: Rule = { path: '/', pathType: 'StringPrefix', backends: [] };
  for (let parent = root, child = childOf.get(root); child; parent = child, child = childOf.get(child)) {
    const key = keyOf(refOf(child));
    const position = includesOf(parent).findIndex((each) => keyOf(each) === key);
    base = narrowed(base, parent.spec?.includes?.[position]?.conditions);
  }
  return base;
}

function narrowed(base: Rule, conditions: ProxyRoute['conditions'] = []): Rule {
  return conditions.reduce<Rule>(
    (rule, { prefix, exact, regex, header, queryParameter }) => ({
      ...rule,
      path: (rule.path + (prefix ?? exact ?? regex ?? '')).replace(/\/\/+/g, '/'),
      pathType: regex ? 'RegularExpression' : exact ? 'Exact' : rule.pathType,
      needs: header ? 'a header' : queryParameter ? 'a query' : rule.needs,
    }),
    base,
  );
}
