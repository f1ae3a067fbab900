// Refuses a listener or a route whose clients would be shut out by a list that is there already.
import { recordedOwnerOf, sourceOf } from '../../../../children/index.ts';
import { previousOf, type Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { grouped, unique } from '../../../../core/maps.ts';
import { describe, keyOf, refOf } from '../../../../core/metadata.ts';
import type { Strings } from '../../../../core/objects.ts';
import { withWrite } from '../../../../core/overlay-view.ts';
import { blocker, quote, warning, type Problem } from '../../../../core/problem.ts';
import type { Index } from '../../../../core/view.ts';
import { acceptsSet, gatewayOf, idOf } from '../../../../exposure/gateway-parents.ts';
import { isWildcard, patternsFor } from '../../../../exposure/match.ts';
import {
  AuthorizationPolicy,
  Gateway,
  GRPCRoute,
  HTTPRoute,
  Ingress,
  IstioGateway,
  ListenerSet,
  VirtualService,
} from '../../../../kinds/index.ts';
import { writeCheck, type AllowlistContext, type WriteCheck } from '../../vendor/output.ts';
import {
  bindingsCovering,
  bindingsOf,
  hasBackends,
  hasClientsOf,
  routesOn,
  servedBy,
  type AnyRoute,
  type Binding,
  type IstioRoute,
} from './bindings.ts';
import { foreignSelectorsOf, GATEWAY_NAME_LABEL } from './gateway-service.ts';
import { othersUnderWildcard, sameListAs, wouldShutOutAt } from './other-routes.ts';
import { closedBy, storedPoliciesOf, storedPoliciesOn, wildcardPoliciesNear } from './policy.ts';
import {
  httpPortsOf,
  maySelectSamePods,
  podsIdOf,
  remedyForTcpPort,
  selectorOf,
  tcpPortsOn,
  type AnyGateway,
} from './proxies.ts';
import { scopeOf } from './scope.ts';
import { takenIn, WILDCARD_RULE } from './wildcard.ts';

/** Usher's policies by their Gateway's name, or under `''` if they have a selector. */
const BY_PODS: Index<AuthorizationPolicy> = {
  name: 'pods',
  keysOf: (policy) => (sourceOf(policy) === undefined ? [] : [policy.spec?.targetRefs?.[0]?.name ?? '']),
};

/** Usher's policies by each of their hosts, and by every wildcard that matches one. */
const BY_HOST: Index<AuthorizationPolicy> = {
  name: 'host',
  keysOf: (policy) =>
    sourceOf(policy) === undefined ? [] : unique([...scopeOf(policy).hosts.keys()].flatMap(patternsFor)),
};

function policiesOn(gateway: AnyGateway, context: Context): readonly AuthorizationPolicy[] {
  const named = (name: string): readonly AuthorizationPolicy[] => context.view.list(AuthorizationPolicy, BY_PODS, name);
  const { namespace, name } = refOf(gateway);
  if (Gateway.is(gateway)) return named(name).filter((policy) => refOf(policy).namespace === namespace);
  const gatewayName = selectorOf(gateway)[GATEWAY_NAME_LABEL];
  return gatewayName === undefined ? policiesSelecting(selectorOf(gateway), context) : named(gatewayName);
}

function policiesSelecting(labels: Strings, { view, config }: Context): AuthorizationPolicy[] {
  return view
    .list(AuthorizationPolicy, BY_PODS, '')
    .filter(
      (policy) =>
        refOf(policy).namespace === config.istioRootNamespace &&
        maySelectSamePods(policy.spec?.selector?.matchLabels ?? {}, labels),
    );
}

function listenerProblems(object: AnyGateway | ListenerSet, context: Context): Problem[] {
  const view = withWrite(context.view, object, object);
  const gateway = ListenerSet.is(object) ? gatewayOf(object, view) : object;
  if (!gateway || (ListenerSet.is(object) && Gateway.is(gateway) && !acceptsSet(gateway, object, view))) return [];
  const closed = tcpPortsOn(gateway, view).filter(
    ({ owner, canSpare }) => !canSpare && (Gateway.is(gateway) || owner === object),
  );
  const [policy] = closed.length > 0 ? policiesOn(gateway, context) : [];
  const tcp = closed.flatMap(({ port }) => {
    if (!policy) return [];
    const message = `port ${port} is TCP or passthrough, where Istio would shut out every client outside the list in ${describe(policy)}; ${remedyForTcpPort(gateway)}`;
    return blocker('CannotProtect', message, `port ${port}`);
  });
  const ports = IstioGateway.is(object) ? tcp : [...tcp, ...sparedPortProblems(object, gateway, context)];
  return ports.length > 0 ? ports : openedRouteProblems(routesOn(object, view), gateway, { ...context, view });
}

/** A listener can give a route a host that its policy does not close yet, or lead a name that it spares to its wildcard. */
function openedRouteProblems(routes: readonly IstioRoute[], gateway: AnyGateway, context: Context): Problem[] {
  return routes.filter(hasBackends).flatMap((route) => {
    const stored = storedPoliciesOn(route, context)(gateway);
    if (stored.length === 0) return [];
    const bindings = bindingsOf(route, context).bindings.filter((each) => idOf(each.gateway) === idOf(gateway));
    if (stored.every(({ scope }) => bindings.every(takenIn(scope, route, bindings, context)))) return [];
    const message = `${describe(route)} would be served at a host that its list does not close yet; first keep it off these listeners, by its hosts or by sectionName, or take out its backends, then apply this`;
    return blocker('CannotProtect', message);
  });
}

/** Usher's policies that leave a TCP port alone, by their Gateway and that port. */
const BY_SPARED_PORT: Index<AuthorizationPolicy> = {
  name: 'spared-port',
  keysOf(policy) {
    const gateway = keyOf({ namespace: refOf(policy).namespace, name: policy.spec?.targetRefs?.[0]?.name ?? '' });
    return sourceOf(policy) === undefined ? [] : scopeOf(policy).notPorts.map((port) => `${gateway} ${port}`);
  },
};

/** A TCP port that turns into an HTTP one would serve the routes without their lists, until the reconciler follows. */
function sparedPortProblems(object: Gateway | ListenerSet, gateway: AnyGateway, { view }: Context): Problem[] {
  return unique(httpPortsOf(object)).flatMap((port) => {
    const [policy] = view.list(AuthorizationPolicy, BY_SPARED_PORT, `${keyOf(refOf(gateway))} ${port}`);
    if (!policy) return [];
    const message = `the list in ${describe(policy)} leaves out port ${port} as a TCP or passthrough port; first remove that listener, then add the HTTP one`;
    return blocker('CannotProtect', message, `spared port ${port}`);
  });
}

/** A Gateway that names a Service of the user's may move onto pods that have a VirtualService's list. */
function sharedPodsProblems(gateway: Gateway, context: Context): Problem[] {
  const [policy] = foreignSelectorsOf(gateway, context.view).flatMap((labels) => policiesSelecting(labels, context));
  if (!policy) return [];
  const message = `the Gateway's Service may lead to pods that have the list in ${describe(policy)}, which could shut out its clients; use one API for these pods, or let Istio deploy the Gateway's`;
  return [blocker('CannotProtect', message, 'shared pods')];
}

function routeOf(policy: AuthorizationPolicy, { view }: Context): IstioRoute | undefined {
  const { namespace = '', source = '' } = recordedOwnerOf(policy) ?? {};
  const [kind, name = ''] = source.split('/');
  if (kind === VirtualService.kind) return view.get(VirtualService, namespace, name);
  return kind === GRPCRoute.kind ? view.get(GRPCRoute, namespace, name) : view.get(HTTPRoute, namespace, name);
}

function routeProblems(route: AnyRoute, context: AllowlistContext): Problem[] {
  const { view } = context;
  const served = view.serves(AuthorizationPolicy) ? servedBy(route, context) : [];
  if (served.length === 0) return [];
  const hosts = new Set(served.flatMap((each) => each.hosts));
  const gateways = new Set(served.flatMap((each) => each.gateways.map(({ gateway }) => gateway)));
  const policies = new Set([
    ...[...hosts].flatMap((host) => view.list(AuthorizationPolicy, BY_HOST, host)),
    ...[...gateways].flatMap((gateway) => wildcardPoliciesNear(gateway, view)),
  ]);
  // The reconciler opens a solver's path once the solver is stored.
  if (policies.size === 0 || context.isSolver(route)) return [];
  const covering = bindingsCovering(route, context);
  const owners = new Set([...policies].flatMap((policy) => routeOf(policy, context) ?? []));
  // Routes that share a host and a request have to be edited one at a time.
  const previous = previousOf(route, context);
  const hasList = previous !== undefined && !Ingress.is(previous) && storedPoliciesOf(previous, context).length > 0;
  const report = hasList && same(route.spec, previous.spec) ? warning : blocker;
  const sharesList = sameListAs(route, context);
  return [...owners]
    .filter((owner) => idOf(owner) !== idOf(route) && !sharesList(owner))
    .flatMap((owner) => {
      const losesAt = wouldShutOutAt(route, owner, context);
      const closed = bindingsOf(owner, context).bindings.filter(closedBy(storedPoliciesOn(owner, context)));
      const byHost = grouped(closed.map((binding) => [binding.host, binding]));
      const atNames = closed
        .filter(({ host }) => !isWildcard(host) && losesAt(host))
        .filter((each) => hasClientsOf(each, byHost.get(each.host) ?? [], covering(each.host)))
        .map(
          ({ host }) =>
            `${describe(owner)} has a list for all of ${quote(host)}, which would shut out this route's clients too; use another host, or the same request in that namespace`,
        );
      const underWildcards = hostsUnderWildcards(route, owner, closed, context).map(
        (host) =>
          `${describe(owner)} has a list for a wildcard, which would shut out the clients of ${quote(host)}, since ${WILDCARD_RULE}; serve a name on those listeners, or name that route's hosts`,
      );
      return [...atNames, ...underWildcards].map((message) => report('CannotProtect', message));
    });
}

/** The route's hosts that the owner's policies could not spare, once the route is stored. */
function hostsUnderWildcards(
  route: AnyRoute,
  owner: IstioRoute,
  closed: readonly Binding[],
  context: AllowlistContext,
): string[] {
  const after = { ...context, view: withWrite(context.view, route, route) };
  const gateways = new Map(
    closed.filter(({ host }) => isWildcard(host)).map(({ gateway }) => [podsIdOf(gateway), gateway]),
  );
  const blocked = [...gateways].flatMap(([id, gateway]) => {
    const own = closed.filter((each) => podsIdOf(each.gateway) === id);
    return othersUnderWildcard(owner, gateway, own, after).blocked;
  });
  return unique(blocked.filter((each) => each.route === route).map(({ host }) => host));
}

export const checks: readonly WriteCheck[] = [
  ...[Gateway, ListenerSet, IstioGateway].map((kind) =>
    writeCheck<AnyGateway | ListenerSet>({ kind, problemsOf: listenerProblems }),
  ),
  writeCheck({ kind: Gateway, problemsOf: sharedPodsProblems }),
  ...[HTTPRoute, GRPCRoute, VirtualService, Ingress].map((kind) =>
    writeCheck<AnyRoute>({ kind, problemsOf: routeProblems }),
  ),
];
