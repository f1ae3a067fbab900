// Which of Traefik's routers answers a request. The longest rule wins, and a router that it cannot build is dropped.
import type { Context } from '../../../../core/context.ts';
import { memoized, once } from '../../../../core/maps.ts';
import { annotation, commaList, keyOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { quote } from '../../../../core/problem.ts';
import { backendOf, type PathMatch, type Rule } from '../../../../exposure/exposure.ts';
import { hostsOf } from '../../../../exposure/index.ts';
import { ANY_HOST, isWildcard, widened } from '../../../../exposure/match.ts';
import {
  IngressRoute,
  IngressRouteTCP,
  Middleware,
  MiddlewareTCP,
  Service,
  type Ingress,
} from '../../../../kinds/index.ts';
import { hostsBeyond } from '../../vendor/added-parts.ts';
import type { RuleMatch } from '../../vendor/by-path.ts';
import type { Dropped, Listener, Routing } from '../../vendor/output.ts';
import { PROVIDER, referredTo, type MiddlewareRef } from './middleware.ts';
import { INGRESS_KEY } from './references.ts';

const ROUTER = 'traefik.ingress.kubernetes.io/router.';
const ROUTER_SETTING = /^(entrypoints|middlewares|pathmatcher|priority|rulesyntax|tls(\..+)?|observability\..+)$/i;
const EVERY_PATH: PathMatch = { path: '/', pathType: 'StringPrefix' };

export function ingressRouting(ingress: Ingress, context: Context): Routing {
  const settings = new Map(settingsOf(ingress).map(([name, value]) => [name.toLowerCase(), value]));
  const hasTls = [...settings].some(
    ([name, value]) => name.startsWith('tls.') || (name === 'tls' && /^(1|t|true)$/i.test(value)),
  );
  const hasOwnMatcher = settings.has('pathmatcher');
  const whyAllDropped = once(() => {
    const names = commaList(annotation(ingress, INGRESS_KEY));
    const references = names.map((name) => ({ name }));
    return unreadableSetting(ingress) ?? withoutProvider(names) ?? missingMiddleware(references, ingress, context);
  });
  return {
    listenersAt: () => listenersFor(entryPointsOf(ingress), hasTls),
    // By default Traefik takes a prefix as text, so `/app` also gets `/apple`.
    pathsTakenBy: (rule) =>
      rule.pathType === 'Prefix'
        ? { path: rule.path, pathType: 'StringPrefix' }
        : hasOwnMatcher && rule.pathType !== 'Exact'
          ? EVERY_PATH
          : widened(rule),
    priorityOf: (rule, host) => Number(settings.get('priority')) || (hasOwnMatcher ? NaN : ruleLength(rule, host)),
    whyDropped: memoized((rule) => whyAllDropped() ?? missingBackend(rule, context)),
  };
}

export function ingressRouteRouting(route: IngressRoute, context: Context): Routing {
  const { entryPoints = [], parentRefs = [], routes = [], tls } = route.spec ?? {};
  return {
    // One with parents gets only what those pass on to it.
    listenersAt: () =>
      parentRefs.length > 0
        ? listenersFor([`below ${parentRefs.map((each) => keyOf(backendOf(each, route))).join()}`], false)
        : listenersFor(entryPoints, tls != null),
    pathsTakenBy: unanchored,
    priorityOf: (rule) => priorityIn(route, rule),
    whyDropped: (rule) =>
      missingMiddleware(routes[rule.position ?? 0]?.middlewares ?? [], route, context) ?? missingBackend(rule, context),
  };
}

export function priorityIn({ spec }: IngressRoute | IngressRouteTCP, { position = 0 }: RuleMatch): number {
  const { priority = 0, match = '' } = spec?.routes?.[position] ?? {};
  if (priority !== 0) return priority;
  return match === 'HostSNI(`*`)' ? -1 : match.length;
}

/** Traefik adds a method, headers and a query to a path's length, so with those a shorter prefix may win. `/` never does. */
export function gatewayMatchGoesBefore(narrower: RuleMatch, broader: RuleMatch): boolean {
  if (narrower.pathType === 'Exact') return true;
  return broader.pathType === 'Prefix' && (broader.path === '/' || (!broader.needs && !broader.onlyGet));
}

/** One list holds for all of a route's hosts and entry points, so the whole route stands for whatever is new. */
export function addedParts<T extends KubeObject>(route: T, before: T, { config }: Context): T[] {
  const [now, earlier] = [entryPointsOf(route), entryPointsOf(before)];
  // A route that names no entry point is on the default ones, which may be any.
  const hasNewEntryPoint = now.length > 0 ? now.some((name) => !earlier.includes(name)) : earlier.length > 0;
  const hasNewHost = hostsBeyond(hostsOf(route, config), hostsOf(before, config)).length > 0;
  return hasNewEntryPoint || hasNewHost ? [route] : [];
}

function entryPointsOf(route: KubeObject): readonly string[] {
  if (IngressRoute.is(route) || IngressRouteTCP.is(route)) return route.spec?.entryPoints ?? [];
  return commaList(settingsOf(route).find(([name]) => name.toLowerCase() === 'entrypoints')?.[1]);
}

export function gatewayRouting(route: KubeObject, context: Context, middlewaresOf: (rule: Rule) => string[]): Routing {
  return {
    pathsTakenBy: unanchored,
    whyDropped: (rule) =>
      missingMiddleware(
        middlewaresOf(rule).map((name) => ({ name })),
        route,
        context,
      ) ?? missingBackend(rule, context),
  };
}

/**
 * Only Traefik's own configuration says which entry points are the default ones, and which of them add TLS to a router
 * that has none.
 */
function listenersFor(entryPoints: readonly string[], hasTls: boolean): Listener[] {
  return (entryPoints.length > 0 ? entryPoints : ['']).map((name) =>
    hasTls ? { name: `${name} with TLS`, schemes: ['https'] } : { name, schemes: ['http', 'https'] },
  );
}

/** The length of the rule that Traefik writes for a path of an Ingress. That for a wildcard differs by version. */
function ruleLength({ path, pathType }: Rule, host: string): number {
  const matcher = `${pathType === 'Exact' ? 'Path' : 'PathPrefix'}(\`${path}\`)`;
  if (host === ANY_HOST) return matcher.length;
  return isWildcard(host) ? NaN : `Host(\`${host}\`) && ${matcher}`.length;
}

/** Without `^`, a regular expression may match anywhere in a path. */
export function unanchored(rule: PathMatch): PathMatch {
  return rule.pathType === 'RegularExpression' && !rule.path.startsWith('^') ? EVERY_PATH : widened(rule);
}

function settingsOf({ metadata }: KubeObject): [name: string, value: string][] {
  return Object.entries(metadata.annotations ?? {})
    .filter(([key]) => key.startsWith(ROUTER))
    .map(([key, value]) => [key.slice(ROUTER.length), value]);
}

function unreadableSetting(ingress: Ingress): Dropped | undefined {
  for (const [name, value] of settingsOf(ingress)) {
    if (!ROUTER_SETTING.test(name))
      return dropped(`${quote(ROUTER + name)} is not a setting of a router; correct or remove it`, {
        isOwnMistake: true,
      });
    if (name.toLowerCase() === 'priority' && !/^[-+]?\d+$/.test(value))
      return dropped(`${ROUTER}${name}: ${quote(value)} is not a whole number; correct or remove it`, {
        isOwnMistake: true,
      });
  }
  return undefined;
}

function dropped(cause: string, traits?: Omit<Dropped, 'message'>): Dropped {
  return { message: `Traefik drops the rule: ${cause}`, ...traits };
}

/** Traefik looks such a name up among the Ingress provider's own Middlewares, and that provider has none. */
function withoutProvider(references: readonly string[]): Dropped | undefined {
  const bare = references.find((name) => !name.includes('@'));
  if (bare === undefined) return undefined;
  return dropped(`${INGRESS_KEY}: ${quote(bare)} names no provider; write NAMESPACE-NAME${PROVIDER}`, {
    isOwnMistake: true,
  });
}

/** It follows chains too. A reference to another provider, such as `auth@file`, cannot be checked. */
function missingMiddleware(
  references: readonly MiddlewareRef[],
  route: KubeObject,
  context: Context,
): Dropped | undefined {
  const kind = IngressRouteTCP.is(route) ? MiddlewareTCP : Middleware;
  // A Map visits what is added while it is iterated, and each Middleware once, so a cycle ends.
  const referring = new Map([[route, references]]);
  for (const [from, each] of referring)
    for (const reference of each.filter(({ name }) => !name.includes('@') || name.endsWith(PROVIDER))) {
      const [found] = referredTo(kind, [reference], from, context);
      if (!found) return dropped(`there is no ${kind.kind} ${quote(reference.name)}; create it, or correct the name`);
      referring.set(found, found.spec?.chain?.middlewares ?? []);
    }
  return undefined;
}

function missingBackend({ backends }: Rule, { view }: Context): Dropped | undefined {
  for (const { kind = Service.kind, port, ...ref } of backends) {
    if (kind !== Service.kind) continue;
    const service = view.get(Service, ref.namespace, ref.name);
    if (!service)
      return dropped(`there is no Service ${quote(keyOf(ref))}; create it, or correct the name`, {
        lacksService: true,
      });
    const { type, ports = [] } = service.spec ?? {};
    const isThere = ports.some((each) => each.port === port || each.name === port);
    // An ExternalName Service need not list its ports.
    if (port !== undefined && !isThere && (type !== 'ExternalName' || typeof port === 'string' || ports.length > 0))
      return dropped(`the Service ${keyOf(ref)} has no port ${quote(String(port))}; name one that it has`);
  }
  return undefined;
}
