// Where the list goes: on the virtual host of a root, and on each route of any other HTTPProxy.
import { previousOf, type Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { nearMisses } from '../../../../core/unknown-keys.ts';
import { isRoot } from '../../../../exposure/contour.ts';
import { HTTPProxy, type IpFilter, type ProxyRoute } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { OTHER_PATHS } from '../../request/paths.ts';
import { ownRequest } from '../../request/request.ts';
import { recordedPaths } from '../../vendor/by-path.ts';
import { orDenyAll } from '../../vendor/deny-all.ts';
import { anyOf, strictList } from '../../vendor/list-in-force.ts';
import type { AllowlistContext, Output } from '../../vendor/output.ts';
import { USE_A_LOAD_BALANCER } from '../../vendor/unprotectable.ts';
import { challengeRoutesFor, solverBehind } from './challenges.ts';
import { pathObstacles, prefixesOfRoutes } from './paths.ts';
import {
  askedFor,
  denies,
  isChallenge,
  isManaged,
  pathListTest,
  rootsOf,
  ROUTES_KEY,
  routesOf,
  textOf,
} from './proxy.ts';

/** The bytes around each address: `{"cidr":"","source":"Remote"},`. */
const ENTRY_BYTES = 30;

/** `Remote` follows the hops that Contour is told to trust. A list that goes by the peer throughout goes on doing so. */
function withPolicy(filter: IpFilter, list: AddressList, { ipAllowPolicy: model } = filter): IpFilter {
  const byPeer = model?.length && model.every(({ source }) => source === 'Peer');
  const ipAllowPolicy = list.texts.map((cidr) => ({ cidr, source: byPeer ? 'Peer' : 'Remote' }));
  return same(ipAllowPolicy, filter.ipAllowPolicy) ? filter : { ...filter, ipAllowPolicy };
}

const withoutPolicy = (filter: IpFilter): IpFilter => ({ ...filter, ipAllowPolicy: undefined });

function withSpec(proxy: HTTPProxy, fields: HTTPProxy['spec']): HTTPProxy {
  const spec = { ...proxy.spec, ...fields };
  return same(spec, proxy.spec ?? {}) ? proxy : { ...proxy, spec };
}

/** The user's routes, and then these challenges in place of earlier ones. */
function routesWith(challenges: readonly ProxyRoute[], { spec }: HTTPProxy): ProxyRoute[] | undefined {
  const routes = [...(spec?.routes ?? []).filter((route) => solverBehind(route) === undefined), ...challenges];
  if (same(routes, spec?.routes ?? [])) return spec?.routes;
  return routes.length > 0 ? routes : undefined;
}

export const hostOutput: Output<HTTPProxy> = {
  key: 'spec.virtualhost.ipAllowPolicy',
  read: ({ spec }) => textOf(spec?.virtualhost?.ipAllowPolicy),
  sizeOf: (list) => list.textLength + ENTRY_BYTES * list.size,
  write: (proxy, list, context) =>
    withSpec(proxy, {
      virtualhost: proxy.spec?.virtualhost && withPolicy(proxy.spec.virtualhost, list),
      routes: routesWith(list.admitsEveryone ? [] : challengeRoutesFor(proxy, context), proxy),
    }),
  remove: (proxy) =>
    withSpec(proxy, {
      virtualhost: proxy.spec?.virtualhost && withoutPolicy(proxy.spec.virtualhost),
      routes: routesWith([], proxy),
    }),
  byPath: { obstaclesOf: () => [], outputAt: (path) => (path === OTHER_PATHS ? hostOutput : undefined) },
};

export const routesOutput: Output<HTTPProxy> = {
  ...routesOutputAt(OTHER_PATHS, [OTHER_PATHS]),
  byPath: { obstaclesOf: pathObstacles, outputAt: routesOutputAt },
};

function routesOutputAt(path: string, paths: readonly string[]): Output<HTTPProxy> {
  const chosenIn = (proxy: HTTPProxy, context: Context): Set<ProxyRoute> => {
    const prefixAt = prefixesOfRoutes(proxy, paths, context);
    return new Set(proxy.spec?.routes?.filter((route, i) => prefixAt(i) === path && !isChallenge(route, proxy)));
  };
  const edited = (proxy: HTTPProxy, context: Context, edit: (route: ProxyRoute) => ProxyRoute): HTTPProxy => {
    const chosen = chosenIn(proxy, context);
    return withSpec(proxy, { routes: proxy.spec?.routes?.map((route) => (chosen.has(route) ? edit(route) : route)) });
  };
  return {
    key: ROUTES_KEY,
    read: (proxy, context) => commonListOf([...chosenIn(proxy, context)]),
    sizeOf: (list, proxy) => routesOf(proxy).length * (list.textLength + ENTRY_BYTES * list.size),
    adapt: withinRoots,
    write: (proxy, list, context) =>
      edited(proxy, context, (route) => withPolicy(route, list, proxy.spec?.virtualhost ?? route)),
    // The user may write lists on a root's routes in the very edit that takes `allow-paths` away.
    remove: (proxy, context) =>
      isRoot(proxy) ? withoutPathLists(proxy, context) : edited(proxy, context, withoutPolicy),
  };
}

export function withoutPathLists(proxy: HTTPProxy, context: Context): HTTPProxy {
  const isOwn = pathListTest(proxy, context);
  const routes = proxy.spec?.routes?.map((route) =>
    isOwn(route) && !isChallenge(route, proxy) ? withoutPolicy(route) : route,
  );
  return withSpec(proxy, { routes });
}

/** Returns undefined unless every route has one and the same list. */
function commonListOf(routes: readonly ProxyRoute[]): string | undefined {
  const [first, ...rest] = routes.map(({ ipAllowPolicy }) => textOf(ipAllowPolicy));
  return rest.every((text) => text === first) ? first : undefined;
}

/**
 * The list replaces that of the roots, so it is cut down to theirs. Anyone can write a root that includes this HTTPProxy, so
 * it is cut only by what none of them admits.
 */
function withinRoots(list: AddressList, proxy: HTTPProxy, context: AllowlistContext): AddressList {
  const admitted = anyOf(
    rootsOf(proxy, context).map((root) => {
      const { ipAllowPolicy, ipDenyPolicy } = root.spec?.virtualhost ?? {};
      const denied = strictList(textOf(ipDenyPolicy) ?? '');
      if (denied) return AddressList.EVERYONE.without(denied);
      return askedFor(root, context)?.list ?? strictList(textOf(ipAllowPolicy) ?? '');
    }),
  );
  return admitted ? orDenyAll(list.intersect(admitted), context) : list;
}

/** While a key is mistyped, the stored paths stay. */
export function asksForPaths(proxy: HTTPProxy): boolean {
  return ownRequest(proxy)?.paths !== undefined || (recordedPaths(proxy).length > 1 && nearMisses(proxy).length > 0);
}

export function outputOf(proxy: HTTPProxy, context: Context): Output<HTTPProxy> | undefined {
  if (isRoot(proxy)) return hostOutput;
  return !asksForPaths(proxy) && hasListForOneRoute(proxy, context) ? undefined : routesOutput;
}

/** Says why the HTTPProxy can have no list at all. */
export function whyNoList(proxy: HTTPProxy): string | undefined {
  if (proxy.spec?.tcpproxy) return `spec.tcpproxy takes no list; ${USE_A_LOAD_BALANCER}`;
  const filters = [proxy.spec?.virtualhost, ...(!isRoot(proxy) || asksForPaths(proxy) ? routesOf(proxy) : [])];
  const message = 'ipDenyPolicy cannot be combined with a list; remove it, and write `except` in the request';
  return filters.some(denies) ? message : undefined;
}

/** Whether a route has a list that the user wrote for it alone, and that one list for all routes would replace. */
function hasListForOneRoute(proxy: HTTPProxy, context: Context): boolean {
  const previous = previousOf(proxy, context);
  if (commonListOf(routesOf(proxy)) !== undefined || (isManaged(proxy) && !context.admission)) return false;
  const managed = previous && isManaged(previous) ? commonListOf(routesOf(previous)) : undefined;
  return routesOf(withoutPathLists(proxy, context)).some(
    ({ ipAllowPolicy }) => (textOf(ipAllowPolicy) ?? managed) !== managed,
  );
}
