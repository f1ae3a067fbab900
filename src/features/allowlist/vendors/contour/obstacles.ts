// The routes that would get past a list, in the HTTPProxy itself and in those around it.
import { cached } from '../../../../core/cached.ts';
import { previousOf, withoutAdmission, type Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { describe, refOf } from '../../../../core/metadata.ts';
import { withWrite } from '../../../../core/overlay-view.ts';
import { blocker, type Problem } from '../../../../core/problem.ts';
import { includedBy, includesOf, including, isRoot, parentProxiesOf } from '../../../../exposure/contour.ts';
import { HTTPProxy, type IpFilter } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { resolutionAt, resolutionsIn } from '../../request/limit.ts';
import { OTHER_PATHS, pathsAskedBy, under } from '../../request/paths.ts';
import { ownRequest } from '../../request/request.ts';
import { denyAllList, listFor, orDenyAll } from '../../vendor/deny-all.ts';
import { allOf } from '../../vendor/list-in-force.ts';
import { obstructed, type AllowlistContext, type Enforcement, type Obstacle } from '../../vendor/output.ts';
import { asksForPaths, hostOutput, outputOf, routesOutput, whyNoList, withoutPathLists } from './outputs.ts';
import { prefixesOfRoutes } from './paths.ts';
import {
  admittedBy,
  answersItself,
  askedFor,
  denies,
  isManaged,
  pathListTest,
  rootsOf,
  routesOf,
  textOf,
} from './proxy.ts';

const MAX_NAMED = 10;

/** The most that its routes may admit, with those that it includes. Returns undefined if it need not be protected. */
function boundOf(proxy: HTTPProxy, context: AllowlistContext): AddressList | undefined {
  // Nothing that it includes lies under a path with a list of its own.
  const whole = askedFor(proxy, context);
  const asked = whole && resolutionAt(whole, under(OTHER_PATHS));
  if (asked) return asked.isPublic ? undefined : (asked.keepAtMost ?? asked.list);
  const inherited = context.governing(proxy).resolution();
  if (!inherited || inherited.isPublic) return undefined;
  return inherited.limit?.list ?? AddressList.EVERYONE;
}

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
    routesOf(proxy).some(denies) || !outputOf(proxy, withoutAdmission(context)) ? undefined : askedFor(proxy, context);
  if (!asked) return false;
  const [only, another] = parentProxiesOf(proxy, context.view);
  const isCutDown = isRoot(outer) && only !== undefined && !another && same(refOf(only), refOf(outer));
  return isCutDown || resolutionsIn(asked).every(({ list }) => bound.covers(list));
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

/** Under `allow-paths` Usher replaces every list. One of the user's must not lose its effect, unless `allow` takes its place. */
function widenedList(proxy: HTTPProxy, context: AllowlistContext): Obstacle | undefined {
  const stored = context.admission ? previousOf(proxy, context) : proxy;
  const asked = askedFor(proxy, context);
  if (!asked) return undefined;
  const isOwn = pathListTest(proxy, context);
  const filtersOf = (each: HTTPProxy): IpFilter[] => (isRoot(each) ? [each.spec?.virtualhost ?? {}] : routesOf(each));
  const own = new Set(stored && isManaged(stored) ? filtersOf(stored).map((each) => textOf(each.ipAllowPolicy)) : []);
  const isWidened = (filter: IpFilter, path: string): boolean => {
    const written = isOwn(filter) || own.has(textOf(filter.ipAllowPolicy)) ? undefined : admittedBy(filter);
    const wanted = written && listFor(routesOutput, resolutionAt(asked, under(path)).list, proxy, context);
    return wanted !== undefined && written?.concat(denyAllList(context.config)).covers(wanted) === false;
  };
  const prefixAt = prefixesOfRoutes(proxy, pathsAskedBy(ownRequest(proxy)), context);
  const position = (proxy.spec?.routes ?? []).findIndex((route, i) => isWidened(route, prefixAt(i)));
  const isHostWidened = ownRequest(proxy)?.hasOnlyPaths && isWidened(proxy.spec?.virtualhost ?? {}, OTHER_PATHS);
  if (position < 0 && !isHostWidened) return undefined;
  const field = position < 0 ? 'spec.virtualhost' : `spec.routes[${position}]`;
  const message = `${field}.ipAllowPolicy would be replaced by a wider list; move it into ${ANNOTATION.allow} or ${ANNOTATION.allowPaths}`;
  return { message, keepsStoredList: true };
}

export function enforcementOf(proxy: HTTPProxy, context: AllowlistContext): Enforcement<HTTPProxy> {
  const reason = whyNoList(proxy);
  if (reason !== undefined) return obstructed([{ message: reason }]);

  const hasPaths = asksForPaths(proxy);
  const replaced = hasPaths ? widenedList(proxy, context) : undefined;
  if (replaced) return obstructed([replaced]);

  const output = outputOf(proxy, context);
  const isMixed = output === undefined;
  const keepsRouteLists = isMixed || (isRoot(proxy) && !hasPaths);
  const message =
    'spec.routes: the list would replace the ipAllowPolicy of one route; remove that, or move the route into an HTTPProxy of its own';
  return {
    outputs: hasPaths && isRoot(proxy) ? [hostOutput, routesOutput] : output ? [output] : [],
    obstacles: [
      ...(isMixed && askedFor(proxy, context) ? [{ message, keepsStoredList: true }] : []),
      ...routesPastList(proxy, keepsRouteLists ? [withoutPathLists(proxy, context)] : [], true, context),
      ...routesPastList(proxy, includedBy(proxy, context.view), changesScope(proxy, context), context),
      ...answersPastList(proxy, context),
    ],
  };
}

/** The other order of creation: an HTTPProxy that a protected one includes already. */
export function overridesIncluding(proxy: HTTPProxy, context: AllowlistContext): Problem[] {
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
export function exposesAnswers(proxy: HTTPProxy, given: AllowlistContext): Problem[] {
  const context = { ...given, view: withWrite(given.view, proxy, proxy) };
  const below = includedBy(proxy, context.view);
  if (![proxy, ...below].some(hasOwnAnswers)) return [];
  return [...including(proxy, context.view), ...below]
    .flatMap((each) => answersPastList(each, context))
    .map(({ message }) => blocker('CannotProtect', message));
}
