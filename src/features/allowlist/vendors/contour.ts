// Contour takes its list from `ipAllowPolicy`: on the virtual host of a root HTTPProxy, and on each route of an included
// one. A route's own allow or deny policy replaces the virtual host's, so a list holds only if all that it includes keeps to it.
import { cached } from '../../../core/cached.ts';
import { previousOf, withoutAdmission, type Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { ANNOTATION, RECORD } from '../../../core/keys.ts';
import { annotation, describe, refOf } from '../../../core/metadata.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import { blocker, type Problem } from '../../../core/problem.ts';
import { includedBy, includesOf, including, isRoot, parentProxiesOf } from '../../../exposure/contour.ts';
import { HTTPProxy, type IpFilter, type ProxyRoute } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { limitOn, resolveWithinLimit } from '../request/limit.ts';
import { ownRequest } from '../request/request.ts';
import { SOLVER } from '../request/solver.ts';
import type { Resolution } from '../sources/providers.ts';
import { denyAllList, orDenyAll } from '../vendor/deny-all.ts';
import { allOf, anyOf, strictList } from '../vendor/list-in-force.ts';
import {
  obstructed,
  writeCheck,
  type Access,
  type AllowlistContext,
  type Enforcement,
  type Obstacle,
  type Output,
  type Routing,
  type Vendor,
} from '../vendor/output.ts';
import { USE_A_LOAD_BALANCER } from '../vendor/unprotectable.ts';
import { challengeRoutesFor, solverBehind } from './contour-challenges.ts';

/** The bytes around each address: `{"cidr":"","source":"Remote"},`. */
const ENTRY_BYTES = 30;
const MAX_NAMED = 10;

const isManaged = (proxy: HTTPProxy): boolean => annotation(proxy, RECORD.managedKeys) !== undefined;

/** Usher rewrites such routes with the list. Beside a list of the user's, one must lead to cert-manager's Service. */
function isChallenge(route: ProxyRoute, proxy: HTTPProxy): boolean {
  const service = isRoot(proxy) ? solverBehind(route) : undefined;
  return service !== undefined && (isManaged(proxy) || service.startsWith(SOLVER.servicePrefix));
}

const routesOf = (proxy: HTTPProxy): ProxyRoute[] =>
  proxy.spec?.routes?.filter((route) => !isChallenge(route, proxy)) ?? [];
/** Contour ignores the policy of such a route, so only the virtual host's applies there. */
const answersItself = (route: ProxyRoute): boolean =>
  Boolean(route.directResponsePolicy ?? route.requestRedirectPolicy);
const denies = (filter: IpFilter | undefined): boolean => Boolean(filter?.ipDenyPolicy?.length);
const textOf = (policy: IpFilter['ipAllowPolicy']): string | undefined =>
  policy?.length ? policy.map(({ cidr }) => cidr).join(',') : undefined;

// Outputs

/** `Remote` follows the hops that Contour is told to trust. A list that goes by the peer throughout goes on doing so. */
function withPolicy(filter: IpFilter, list: AddressList): IpFilter {
  const byPeer = filter.ipAllowPolicy?.length && filter.ipAllowPolicy.every(({ source }) => source === 'Peer');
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

const hostOutput: Output<HTTPProxy> = {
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
};

const routesOutput: Output<HTTPProxy> = {
  key: 'spec.routes.ipAllowPolicy',
  read: commonListOf,
  sizeOf: (list, proxy) => routesOf(proxy).length * (list.textLength + ENTRY_BYTES * list.size),
  adapt: withinRoots,
  write: (proxy, list) => withSpec(proxy, { routes: proxy.spec?.routes?.map((route) => withPolicy(route, list)) }),
  remove: (proxy) => withSpec(proxy, { routes: proxy.spec?.routes?.map(withoutPolicy) }),
};

/** Returns undefined unless every route has one and the same list. */
function commonListOf(proxy: HTTPProxy): string | undefined {
  const [first, ...rest] = routesOf(proxy).map(({ ipAllowPolicy }) => textOf(ipAllowPolicy));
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

function rootsOf(proxy: HTTPProxy, context: Context): HTTPProxy[] {
  return including(proxy, context.view).filter(isRoot);
}

// Who gets in

/** Returns undefined where there is no policy. One that denies, or that is malformed, counts as admitting everyone. */
function admittedBy(filter: IpFilter | undefined): AddressList | undefined {
  if (denies(filter)) return AddressList.EVERYONE;
  const text = textOf(filter?.ipAllowPolicy);
  return text === undefined ? undefined : (strictList(text) ?? AddressList.EVERYONE);
}

/** The list that Usher keeps on the HTTPProxy. What is stored may be behind that for a moment. */
function askedFor(proxy: HTTPProxy, context: AllowlistContext): Resolution | undefined {
  const { request, handWritten } = context.governing(proxy);
  if (!request || handWritten()) return undefined;
  return resolveWithinLimit(request, refOf(proxy).namespace, withoutAdmission(context));
}

/** The most that its routes may admit, with those that it includes. Returns undefined if it need not be protected. */
function boundOf(proxy: HTTPProxy, context: AllowlistContext): AddressList | undefined {
  const asked = askedFor(proxy, context);
  if (asked) return asked.isPublic ? undefined : (asked.keepAtMost ?? asked.list);
  const { namespace } = refOf(proxy);
  const inherited = context.governing(proxy).request;
  if (!inherited || resolveWithinLimit(inherited, namespace, context).isPublic) return undefined;
  return limitOn(namespace, context)?.list ?? AddressList.EVERYONE;
}

/** One part for each route, and one for all that it includes. */
function accessOf(proxy: HTTPProxy, context: Context): Access<HTTPProxy>[] {
  if (whyNoList(proxy)) return [];
  const roots = isRoot(proxy) ? [proxy] : ownRequest(proxy) ? [] : rootsOf(proxy, context);
  const ofHost = anyOf(roots.map(({ spec }) => admittedBy(spec?.virtualhost)));
  const hostsAbove = (): (AddressList | undefined)[] =>
    (isRoot(proxy) ? [proxy] : rootsOf(proxy, context)).map(({ spec }) => admittedBy(spec?.virtualhost));
  const admittedAt = (route: ProxyRoute): AddressList | undefined => {
    const hosts = answersItself(route) ? hostsAbove() : [];
    return hosts.length > 0 ? anyOf(hosts) : (admittedBy(route) ?? ofHost);
  };
  const output = outputOf(proxy, context);
  // The lists on a root's routes would not cover what it includes, and those on a managed HTTPProxy's are Usher's.
  const hasUsersLists = isRoot(proxy) ? !proxy.spec?.includes?.length : !isManaged(proxy);
  const positions = new Map(proxy.spec?.routes?.map((route, position) => [route, position]));
  const own = routesOf(proxy).map((route) => ({
    rule: positions.get(route),
    output,
    admits: admittedAt(route),
    usersPolicies:
      hasUsersLists && !(isRoot(proxy) && answersItself(route))
        ? strictList(textOf(route.ipAllowPolicy) ?? '')
        : undefined,
  }));
  const included = includedBy(proxy, context.view).flatMap(routesOf);
  if (included.length === 0) return own.length > 0 ? own : [{ output, admits: ofHost }];
  const admits = anyOf([...new Set(included.map(admittedAt))]);
  return [...own, { output, admits, usersPolicies: anyOf(own.map(({ usersPolicies }) => usersPolicies)) }];
}

function routingOf(proxy: HTTPProxy): Routing {
  return {
    isForSolver({ position = -1 }) {
      const route = proxy.spec?.routes?.[position];
      return route !== undefined && isChallenge(route, proxy);
    },
  };
}

function outputOf(proxy: HTTPProxy, context: Context): Output<HTTPProxy> | undefined {
  return isRoot(proxy) ? hostOutput : hasListForOneRoute(proxy, context) ? undefined : routesOutput;
}

/** Says why the HTTPProxy can have no list at all. */
function whyNoList(proxy: HTTPProxy): string | undefined {
  if (proxy.spec?.tcpproxy) return `spec.tcpproxy takes no list; ${USE_A_LOAD_BALANCER}`;
  const filters = isRoot(proxy) ? [proxy.spec?.virtualhost] : routesOf(proxy);
  const message = 'ipDenyPolicy cannot be combined with a list; remove it, and write `except` in the request';
  return filters.some(denies) ? message : undefined;
}

// Obstacles

/** One route for each list. Most routes have the same one, and they are held to the bound of every root. */
const distinctFiltersOf = cached((proxy: HTTPProxy) => [
  ...new Map(routesOf(proxy).map((route) => [denies(route) || textOf(route.ipAllowPolicy), route])).values(),
]);

/** Whether a route admits someone outside the bound. `needsOwn` says that no virtual host's list stands in for a missing one. */
function exceeds(proxy: HTTPProxy, bound: AddressList, needsOwn: boolean, context: Context): boolean {
  const nobody = orDenyAll(AddressList.EMPTY, context);
  return distinctFiltersOf(proxy).some((filter) => {
    const list = admittedBy(filter);
    return denies(filter) || (list ? !bound.covers(list) && !nobody.covers(list) : needsOwn);
  });
}

/** Whether Usher keeps its list within the bound, so that a stored one that exceeds it is only a moment behind. */
function isKeptWithin(proxy: HTTPProxy, outer: HTTPProxy, bound: AddressList, context: AllowlistContext): boolean {
  const asked =
    routesOf(proxy).some(denies) || hasListForOneRoute(proxy, withoutAdmission(context))
      ? undefined
      : askedFor(proxy, context);
  if (!asked) return false;
  const [only, another] = parentProxiesOf(proxy, context.view);
  const isCutDown = isRoot(outer) && only !== undefined && !another && same(refOf(only), refOf(outer));
  return isCutDown || bound.covers(asked.list);
}

/** Names each of `proxies` that has a route through which someone outside the list of `outer` gets in. */
function routesPastList(
  outer: HTTPProxy,
  proxies: readonly HTTPProxy[],
  asStored: boolean,
  context: AllowlistContext,
): Obstacle[] {
  const bound = proxies.length > 0 ? boundOf(outer, context) : undefined;
  if (!bound) return [];
  const remedy = isRoot(outer)
    ? 'remove its ipAllowPolicy or ipDenyPolicy, or narrow it to that list'
    : `set ${ANNOTATION.allow} on it too`;
  return proxies
    .filter((proxy) => exceeds(proxy, bound, !isRoot(outer), context))
    .filter((proxy) => asStored || !isKeptWithin(proxy, outer, bound, context))
    .map((proxy) => ({
      message: `a route of ${describe(proxy)} would get past the list of ${describe(outer)}; ${remedy}`,
    }));
}

/** Names each root whose list lets someone outside that of an included HTTPProxy reach a redirect or a direct response. */
function answersPastList(proxy: HTTPProxy, context: AllowlistContext): Obstacle[] {
  const bound = isRoot(proxy) ? undefined : boundOf(proxy, context);
  const answering = bound && [proxy, ...includedBy(proxy, context.view)].find(hasOwnAnswers);
  if (!answering) return [];
  const allowed = bound.concat(denyAllList(context.config));
  return rootsOf(proxy, context)
    .filter((root) => {
      const asked = askedFor(root, context);
      const list = asked?.keepAtMost ?? asked?.list ?? admittedBy(root.spec?.virtualhost);
      return !list || list.admitsEveryone || !allowed.covers(list);
    })
    .map((root) => ({
      message: `Contour ignores the list of ${describe(proxy)} on a requestRedirectPolicy or directResponsePolicy of ${describe(answering)}; give ${describe(root)} a list as narrow, or move that route into an HTTPProxy without a list`,
    }));
}

const hasOwnAnswers = (proxy: HTTPProxy): boolean => !isRoot(proxy) && routesOf(proxy).some(answersItself);

/** Whether this write brings a new list or new includes. It must not rely on the reconciler to narrow the others. */
function changesScope(proxy: HTTPProxy, context: Context): boolean {
  const previous = previousOf(proxy, context);
  const isSame =
    previous && same(ownRequest(previous), ownRequest(proxy)) && same(includesOf(previous), includesOf(proxy));
  return context.admission !== undefined && !isSame;
}

/** Whether a route has a list that the user wrote for it alone, and that one list for all routes would replace. */
function hasListForOneRoute(proxy: HTTPProxy, context: Context): boolean {
  const previous = previousOf(proxy, context);
  if (commonListOf(proxy) !== undefined || (isManaged(proxy) && !context.admission)) return false;
  const managed = previous && isManaged(previous) ? commonListOf(previous) : undefined;
  return routesOf(proxy).some(({ ipAllowPolicy }) => (textOf(ipAllowPolicy) ?? managed) !== managed);
}

function enforcementOf(proxy: HTTPProxy, context: AllowlistContext): Enforcement<HTTPProxy> {
  const reason = whyNoList(proxy);
  if (reason !== undefined) return obstructed([{ message: reason }]);

  const output = outputOf(proxy, context);
  const isMixed = output === undefined;
  const message =
    'spec.routes: the list would replace the ipAllowPolicy of one route; remove that, or move the route into an HTTPProxy of its own';
  return {
    outputs: output ? [output] : [],
    obstacles: [
      ...(isMixed && askedFor(proxy, context) ? [{ message, keepsStoredList: true }] : []),
      ...routesPastList(proxy, isRoot(proxy) || isMixed ? [proxy] : [], true, context),
      ...routesPastList(proxy, includedBy(proxy, context.view), changesScope(proxy, context), context),
      ...answersPastList(proxy, context),
    ],
  };
}

/** The other order of creation: an HTTPProxy that a protected one includes already. */
function overridesIncluding(proxy: HTTPProxy, context: AllowlistContext): Problem[] {
  const outers = including(proxy, context.view).filter((outer) => boundOf(outer, context));
  const tightest = allOf(outers.map((outer) => boundOf(outer, context)));
  if (!tightest) return [];
  // One pass against the tightest bound comes first, so that a long chain of includes does not cost its square.
  const needsOwn = !outers.every(isRoot);
  const suspects = [proxy, ...includedBy(proxy, context.view)].filter((each) =>
    exceeds(each, tightest, needsOwn, context),
  );
  return outers
    .flatMap((outer) => routesPastList(outer, suspects.slice(0, MAX_NAMED), true, context))
    .map(({ message }) => blocker('CannotProtect', message));
}

/** The other order of creation: a root, an include or an answer that comes after the HTTPProxy with the list. */
function exposesAnswers(proxy: HTTPProxy, given: AllowlistContext): Problem[] {
  const context = { ...given, view: withWrite(given.view, proxy, proxy) };
  const below = includedBy(proxy, context.view);
  if (![proxy, ...below].some(hasOwnAnswers)) return [];
  return [...including(proxy, context.view), ...below]
    .flatMap((each) => answersPastList(each, context))
    .map(({ message }) => blocker('CannotProtect', message));
}

export const contour: Vendor = {
  targets: [{ kind: HTTPProxy, outputs: [hostOutput, routesOutput], enforcementOf, accessOf, routingOf }],
  checks: [overridesIncluding, exposesAnswers].map((problemsOf) => writeCheck({ kind: HTTPProxy, problemsOf })),
};
