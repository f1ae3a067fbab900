// The pods that an AuthorizationPolicy applies to. It knows nothing of routes, so it holds for all that those pods serve.
import type { Config } from '../../../../core/config.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { compareText, describe, keyOf, refOf } from '../../../../core/metadata.ts';
import type { Strings } from '../../../../core/objects.ts';
import type { Index, View } from '../../../../core/view.ts';
import {
  acceptsSet,
  gatewayIdOf,
  idOf,
  ISTIO_CONTROLLER_NAME,
  servesHttp,
} from '../../../../exposure/gateway-parents.ts';
import { schemeOf } from '../../../../exposure/istio.ts';
import { Gateway, IstioGateway, ListenerSet, type AuthorizationPolicy } from '../../../../kinds/index.ts';

export const CONTROLLER_NAME = ISTIO_CONTROLLER_NAME;

/** A Gateway of the Gateway API has pods of its own. One of Istio's API selects pods, which others may select too. */
export type AnyGateway = Gateway | IstioGateway;

/** Istio labels the pods of a Gateway API Gateway with this, and finds its policies by it. */
export const GATEWAY_NAME_LABEL = 'gateway.networking.k8s.io/gateway-name';

export const USE_OWN_POLICY = `put ${ANNOTATION.allow} on an AuthorizationPolicy of your own`;

/** The ports on which a DENY rule loses its hosts, and so shuts out every client outside its list. */
export function tcpPortsOf(object: AnyGateway | ListenerSet): number[] {
  if (IstioGateway.is(object))
    return (object.spec?.servers ?? [])
      .filter((server) => schemeOf(server) === 'tcp')
      .map(({ port }) => port?.number ?? 0);
  return (object.spec?.listeners ?? [])
    .filter((each) => !servesHttp(each) && each.protocol !== 'UDP')
    .map(({ port = 0 }) => port);
}

export function selectorOf(gateway: IstioGateway): Strings {
  return gateway.spec?.selector ?? {};
}

/** Usher does not see the pods, so only a label with two different values tells two selectors apart. */
export function maySelectSamePods(a: Strings, b: Strings): boolean {
  return Object.entries(a).every(([key, value]) => (b[key] ?? value) === value);
}

export function maySharePods(a: AnyGateway, b: AnyGateway): boolean {
  if (IstioGateway.is(a) && IstioGateway.is(b)) return maySelectSamePods(selectorOf(a), selectorOf(b));
  return Gateway.is(a) && Gateway.is(b) && keyOf(refOf(a)) === keyOf(refOf(b));
}

/** A Gateway can have a ListenerSet for each team, so they are found by a listener's hostname, or by having a TCP port. */
const BY_LISTENER: Index<ListenerSet> = {
  name: 'listener',
  keysOf(set) {
    const hostnames = (set.spec?.listeners ?? []).map(({ hostname = '*' }) => `host ${hostname}`);
    return [...new Set([...hostnames, ...tcpPortsOf(set).map(() => 'tcp')])].map((key) => `${gatewayIdOf(set)} ${key}`);
  },
};

export function acceptedSetsOf(gateway: Gateway, key: 'tcp' | `host ${string}`, view: View): ListenerSet[] {
  return view.list(ListenerSet, BY_LISTENER, `${idOf(gateway)} ${key}`).filter((set) => acceptsSet(gateway, set, view));
}

/** The namespace and the fields that attach a policy to the gateway's pods. */
export function attachmentFor(
  gateway: AnyGateway,
  { istioRootNamespace }: Config,
): { namespace: string; spec: NonNullable<AuthorizationPolicy['spec']> } {
  if (Gateway.is(gateway)) {
    const { namespace, name } = refOf(gateway);
    return { namespace, spec: { targetRefs: [{ group: Gateway.group, kind: Gateway.kind, name }] } };
  }
  const labels = Object.entries(selectorOf(gateway)).sort(([a], [b]) => compareText(a, b));
  return { namespace: istioRootNamespace, spec: { selector: { matchLabels: Object.fromEntries(labels) } } };
}

const WITH_TCP: Index<IstioGateway> = {
  name: 'tcp',
  keysOf: (gateway) => (tcpPortsOf(gateway).length > 0 ? [''] : []),
};
const BY_GATEWAY_NAME: Index<IstioGateway> = {
  name: 'gateway-name',
  keysOf: (gateway) => [selectorOf(gateway)[GATEWAY_NAME_LABEL] ?? []].flat(),
};

/** Why a policy for the gateway's pods might not reach them. Each reason names the way out. */
export function reasonsToMissPods(gateway: AnyGateway): string[] {
  const addresses = Gateway.is(gateway) ? (gateway.spec?.addresses ?? []) : [];
  if (addresses.length < 2 && addresses.every(({ type = 'IPAddress' }) => type === 'IPAddress')) return [];
  return [
    `${describe(gateway)} has pods that Istio does not deploy (spec.addresses), which a policy may miss; ${USE_OWN_POLICY}`,
  ];
}

/** Why a policy for the gateway's pods would shut out more than the clients of its hosts. */
export function othersShutOutOnPods(gateway: AnyGateway, config: Config, view: View): string[] {
  const sharing = Gateway.is(gateway)
    ? [gateway, ...acceptedSetsOf(gateway, 'tcp', view)]
    : view.list(IstioGateway, WITH_TCP, '').filter((other) => maySharePods(gateway, other));
  const tcp = sharing.flatMap((each) =>
    tcpPortsOf(each).map(
      (port) =>
        `${describe(each)} has the TCP or passthrough port ${port} on the pods that serve this route, and a list would shut out its clients too; move that port to other pods, or ${USE_OWN_POLICY} that names the HTTP ports`,
    ),
  );
  return [...tcp, ...othersShutOutBySelector(gateway, config, view)];
}

function othersShutOutBySelector(gateway: AnyGateway, { istioRootNamespace }: Config, view: View): string[] {
  const mixed = (other: IstioGateway): string =>
    `Istio's ${describe(other)} selects the pods of a Gateway API Gateway, and Usher cannot tell whose hosts they serve; use one API for these pods, or ${USE_OWN_POLICY}`;
  if (Gateway.is(gateway)) return view.list(IstioGateway, BY_GATEWAY_NAME, refOf(gateway).name).map(mixed);
  const selector = selectorOf(gateway);
  if (GATEWAY_NAME_LABEL in selector) return [mixed(gateway)];
  // A policy in the root namespace applies to sidecars too, so a tenant's selector must not be able to name any workload.
  const isTrusted = refOf(gateway).namespace === istioRootNamespace && Object.keys(selector).length > 0;
  if (isTrusted || 'istio' in selector) return [];
  return [
    `the selector of ${describe(gateway)} may match workloads that are not gateways; select the pods by their label "istio"`,
  ];
}
