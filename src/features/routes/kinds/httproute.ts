// A Gateway API HTTPRoute.
import type { Config } from '../../../core/config.ts';
import { refOf } from '../../../core/metadata.ts';
import { hash } from '../../../core/names.ts';
import { quote, sample, type Problem } from '../../../core/problem.ts';
import type { View } from '../../../core/view.ts';
import type { ReadContext } from '../../../exposure/exposure.ts';
import { hostnamesOf } from '../../../exposure/gateway-api.ts';
import {
  acceptsRoute,
  controllerNameOf,
  ENVOY_CONTROLLER_NAME,
  listenersOf,
} from '../../../exposure/gateway-parents.ts';
import { MESH } from '../../../exposure/istio.ts';
import { ANY_HOST, commonHost, orAnyHost } from '../../../exposure/match.ts';
import {
  Gateway,
  HTTPRoute,
  type Condition,
  type Listener,
  type ParentRef,
  type RouteFilter,
  type Service,
} from '../../../kinds/index.ts';
import { gatewayRef, missingGateway, notAccepted, readGateways } from '../gateways.ts';
import { InvalidRoute } from '../invalid-route.ts';
import { objectOutput, type Acceptance, type Claim, type Route, type RouteKind, type RouteObject } from '../route.ts';
import { firstNamedHost, origin } from '../syntax.ts';

/** The Gateway API's limit for one route. */
const MAX_RULES = 16;

function replacingPrefix(replacePrefixMatch: string): RouteFilter {
  return { type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch } } };
}

export const httpRoute: RouteKind = {
  name: 'httproute',
  settings: ['gateway', 'listener', 'split', 'stripPrefix', 'timeout', 'routeAnnotations'],
  output: objectOutput({ kind: HTTPRoute, build, acceptanceOf, originOf }),
  reads: [Gateway],
  gatewaysOf,
  impliedHosts,
  rejections,
  validate(service, { listedPaths }) {
    const remedy = `name fewer than ${MAX_RULES} paths, since each takes a rule`;
    if (listedPaths.length >= MAX_RULES) throw new InvalidRoute(service, 'allowPaths', remedy);
  },
};

function gatewaysOf(service: Service, config: Config): string[] {
  const gateways = readGateways(service, config);
  const invalid = (remedy: string): InvalidRoute => new InvalidRoute(service, 'gateway', remedy);
  if (gateways.length === 0) throw invalid('name a Gateway, or run Usher with --default-gateway');
  if (gateways.includes(MESH)) throw invalid('mesh is for istio routes only; name a Gateway');
  return gateways;
}

/** Spells out every field that the CRD would default, so that the stored route compares equal. */
function build(route: Route, { view }: ReadContext): HTTPRoute {
  // Envoy Gateway finds a path's rule by its name. The others get none, since an older CRD would drop it.
  const mayBeEnvoys = (name: string): boolean => {
    const gateway = getGateway(name, route.service.namespace, view);
    return [undefined, ENVOY_CONTROLLER_NAME].includes(gateway && controllerNameOf(gateway, view));
  };
  const named = route.listedPaths.length > 0 && route.gateways.some(mayBeEnvoys);
  return {
    ...HTTPRoute.type,
    metadata: { name: route.service.name },
    spec: {
      parentRefs: route.gateways.map((gateway) => ({
        group: Gateway.group,
        kind: Gateway.kind,
        ...gatewayRef(gateway),
        sectionName: route.listener,
      })),
      hostnames: route.hosts.length > 0 ? route.hosts : undefined,
      rules: [route.path, ...route.listedPaths].map((path) => ({
        ...(named && { name: `path-${hash(path)}` }),
        matches: [{ path: { type: 'PathPrefix', value: path } }],
        filters: route.stripPrefix ? [replacingPrefix(path.slice(route.path.length) || '/')] : undefined,
        backendRefs: route.backends.map((backend) => ({ group: '', kind: 'Service', ...backend })),
        timeouts: route.timeout && { request: route.timeout.text },
      })),
    },
  };
}

/** `name` is `namespace/name`, or a name in the route's namespace. */
function getGateway(name: string, routeNamespace: string, view: View): Gateway | undefined {
  const ref = gatewayRef(name);
  return view.get(Gateway, ref.namespace ?? routeNamespace, ref.name);
}

/** The listeners that may accept an HTTPRoute from the namespace: the one with the given name, or else all. */
function listenersFor(object: Gateway, sectionName: string | undefined, namespace: string, view: View): Listener[] {
  return listenersOf({ object, ref: { ...refOf(object), sectionName } }).filter(
    (listener) => acceptsRoute(listener, object, { kind: HTTPRoute.kind, namespace }, view) !== false,
  );
}

/** A route without hosts takes those of its listeners. */
function impliedHosts({ gateways, listener }: Claim, namespace: string, view: View): string[] {
  return gateways.flatMap((name) => {
    const gateway = getGateway(name, namespace, view);
    const listeners = gateway ? listenersFor(gateway, listener, namespace, view) : [];
    return orAnyHost(listeners.map(({ hostname = ANY_HOST }) => hostname));
  });
}

function rejections(route: Route, stored: RouteObject | undefined, view: View): Problem[] {
  const missing = route.gateways.flatMap((name) => missingParent(name, route, view) ?? []);
  if (missing.length > 0 || !HTTPRoute.is(stored)) return missing;
  return verdictsOn(stored)
    .filter(({ accepted, isCurrent }) => accepted.status === 'False' && isCurrent)
    .map(({ gateway, accepted: { reason = '', message = '' } }) => {
      const answer = [reason, message].filter(Boolean).map(quote).join(', ');
      const remedy = "check its listeners' allowedRoutes and hostname";
      return notAccepted('gateway', `the Gateway ${quote(gateway)} rejects the route (${answer}); ${remedy}`);
    });
}

function missingParent(name: string, { service, listener }: Route, view: View): Problem | undefined {
  const gateway = getGateway(name, service.namespace, view);
  if (!gateway) return missingGateway(name);
  const names = (gateway.spec?.listeners ?? []).map((each) => each.name);
  if (listener === undefined || names.includes(listener)) return undefined;
  const remedy = `use one of ${sample(names.map(quote))}`;
  return notAccepted('listener', `the Gateway ${quote(name)} has no listener ${quote(listener)}; ${remedy}`);
}

function acceptanceOf(route: HTTPRoute): Acceptance {
  const accepted = verdictsOn(route).filter((verdict) => verdict.accepted.status === 'True');
  if (accepted.length === 0) return 'pending';
  return accepted.some(({ isCurrent }) => isCurrent) ? 'accepted' : 'outdated';
}

/** Takes a listener that serves the route, on a Gateway that has accepted it. HTTPS is preferred. */
function originOf(route: HTTPRoute, view: View): string | undefined {
  const { namespace } = refOf(route);
  const origins = verdictsOn(route).flatMap(({ gateway: name, listener, accepted }) => {
    const gateway = accepted.status === 'True' ? getGateway(name, namespace, view) : undefined;
    if (!gateway) return [];
    return listenersFor(gateway, listener, namespace, view).flatMap((each) => {
      const host = hostOn(each, gateway, route);
      return host === undefined ? [] : [origin(each.protocol === 'HTTPS' ? 'https' : 'http', host, each.port)];
    });
  });
  return origins.find((each) => each.startsWith('https:')) ?? origins[0];
}

/** Returns a host that both the route and the listener serve, and that is not a wildcard. */
function hostOn({ hostname, protocol }: Listener, gateway: Gateway, route: HTTPRoute): string | undefined {
  const hosts = hostnamesOf(route).flatMap((host) => commonHost(host, hostname ?? ANY_HOST) ?? []);
  // A certificate rarely covers the Gateway's own address.
  if (hosts.includes(ANY_HOST)) return protocol === 'HTTP' ? gateway.status?.addresses?.[0]?.value : undefined;
  return firstNamedHost(hosts);
}

interface Verdict {
  /** `namespace/name`. */
  gateway: string;
  listener?: string;
  accepted: Condition;
  /** Whether the condition is about the route's current generation. */
  isCurrent: boolean;
}

/** The `Accepted` conditions from the parents that the route names now. */
function verdictsOn(route: HTTPRoute): Verdict[] {
  const { generation } = route.metadata;
  const gatewayOf = ({ namespace, name }: ParentRef): string => `${namespace ?? refOf(route).namespace}/${name}`;
  return (route.status?.parents ?? []).flatMap(({ parentRef, conditions = [] }) => {
    const gateway = gatewayOf(parentRef);
    const parent = route.spec?.parentRefs?.find((each) => gatewayOf(each) === gateway);
    const accepted = conditions.find(({ type }) => type === 'Accepted');
    if (!parent || !accepted) return [];
    // Some controllers report on each listener, also where the route names none.
    const listener = parent.sectionName ?? parentRef.sectionName;
    return [{ gateway, listener, accepted, isCurrent: (accepted.observedGeneration ?? generation) === generation }];
  });
}
