// Refuses a listener or a route whose clients would be shut out by a list that is there already.
import { recordedOwnerOf, sourceOf } from '../../../../children/index.ts';
import { previousOf, type Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { grouped } from '../../../../core/maps.ts';
import { describe, refOf } from '../../../../core/metadata.ts';
import { blocker, quote, warning, type Problem } from '../../../../core/problem.ts';
import type { Index } from '../../../../core/view.ts';
import { acceptsSet, gatewayOf, idOf } from '../../../../exposure/gateway-parents.ts';
import { patternsFor } from '../../../../exposure/match.ts';
import {
  AuthorizationPolicy,
  Gateway,
  GRPCRoute,
  HTTPRoute,
  IstioGateway,
  ListenerSet,
  VirtualService,
} from '../../../../kinds/index.ts';
import { writeCheck, type AllowlistContext, type WriteCheck } from '../../vendor/output.ts';
import { hostsIn } from './authorization-policy.ts';
import { bindingsCovering, bindingsOf, hasClientsOf, servedBy, type IstioRoute } from './bindings.ts';
import { closedBy, storedPoliciesOf } from './policy.ts';
import { GATEWAY_NAME_LABEL, maySelectSamePods, selectorOf, tcpPortsOf, type AnyGateway } from './proxies.ts';
import { sameListAs, wouldShutOutAt } from './route.ts';

/** Usher's policies by their Gateway's name, or under `''` if they have a selector. */
const BY_PODS: Index<AuthorizationPolicy> = {
  name: 'pods',
  keysOf: (policy) => (sourceOf(policy) === undefined ? [] : [policy.spec?.targetRefs?.[0]?.name ?? '']),
};

/** Usher's policies by each of their hosts, and by every wildcard that matches one. */
const BY_HOST: Index<AuthorizationPolicy> = {
  name: 'host',
  keysOf: (policy) => (sourceOf(policy) === undefined ? [] : [...new Set(hostsIn(policy).flatMap(patternsFor))]),
};

function anyPolicyOn(gateway: AnyGateway, { view, config }: Context): AuthorizationPolicy | undefined {
  const named = (name: string): readonly AuthorizationPolicy[] => view.list(AuthorizationPolicy, BY_PODS, name);
  const { namespace, name } = refOf(gateway);
  if (Gateway.is(gateway)) return named(name).find((policy) => refOf(policy).namespace === namespace);
  const selector = selectorOf(gateway);
  const gatewayName = selector[GATEWAY_NAME_LABEL];
  if (gatewayName !== undefined) return named(gatewayName)[0];
  return named('').find(
    (policy) =>
      refOf(policy).namespace === config.istioRootNamespace &&
      maySelectSamePods(policy.spec?.selector?.matchLabels ?? {}, selector),
  );
}

function listenerProblems(object: AnyGateway | ListenerSet, context: Context): Problem[] {
  const ports = tcpPortsOf(object);
  const gateway = ListenerSet.is(object) ? gatewayOf(object, context.view) : object;
  if (ports.length === 0 || !gateway) return [];
  if (ListenerSet.is(object) && Gateway.is(gateway) && !acceptsSet(gateway, object, context.view)) return [];
  const policy = anyPolicyOn(gateway, context);
  if (!policy) return [];
  return ports.map((port) => {
    const message = `port ${port} is TCP or passthrough, where Istio would shut out every client outside the list in ${describe(policy)}; serve the port from other pods`;
    return blocker('CannotProtect', message, `port ${port}`);
  });
}

function routeOf(policy: AuthorizationPolicy, { view }: Context): IstioRoute | undefined {
  const { namespace = '', source = '' } = recordedOwnerOf(policy) ?? {};
  const [kind, name = ''] = source.split('/');
  if (kind === VirtualService.kind) return view.get(VirtualService, namespace, name);
  return kind === GRPCRoute.kind ? view.get(GRPCRoute, namespace, name) : view.get(HTTPRoute, namespace, name);
}

function routeProblems(route: IstioRoute, context: AllowlistContext): Problem[] {
  if (!context.view.serves(AuthorizationPolicy)) return [];
  const hosts = new Set(servedBy(route, context).flatMap((each) => each.hosts));
  const policies = new Set([...hosts].flatMap((host) => context.view.list(AuthorizationPolicy, BY_HOST, host)));
  if (policies.size === 0) return [];
  const covering = bindingsCovering(route, context);
  const owners = new Set([...policies].flatMap((policy) => routeOf(policy, context) ?? []));
  // Routes that share a host and a request have to be edited one at a time.
  const previous = previousOf(route, context);
  const hasList = previous !== undefined && storedPoliciesOf(previous, context).length > 0;
  const report = hasList && same(route.spec, previous.spec) ? warning : blocker;
  const sharesList = sameListAs(route, context);
  return [...owners]
    .filter((owner) => idOf(owner) !== idOf(route) && !sharesList(owner))
    .flatMap((owner) => {
      const losesAt = wouldShutOutAt(route, owner, context);
      const closed = bindingsOf(owner, context).bindings.filter(closedBy(owner, context));
      const byHost = grouped(closed.map((binding) => [binding.host, binding]));
      return closed
        .filter((each) => losesAt(each.host) && hasClientsOf(each, byHost.get(each.host) ?? [], covering(each.host)))
        .map(({ host }) =>
          report(
            'CannotProtect',
            `${describe(owner)} has a list for all of ${quote(host)}, which would shut out this route's clients too; use another host, or the same request in that namespace`,
          ),
        );
    });
}

export const checks: readonly WriteCheck[] = [
  ...[Gateway, ListenerSet, IstioGateway].map((kind) =>
    writeCheck<AnyGateway | ListenerSet>({ kind, problemsOf: listenerProblems }),
  ),
  ...[HTTPRoute, GRPCRoute, VirtualService].map((kind) => writeCheck<IstioRoute>({ kind, problemsOf: routeProblems })),
];
