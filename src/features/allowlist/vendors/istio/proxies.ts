// The pods that an AuthorizationPolicy applies to. It knows nothing of routes, so it holds for all that those pods serve.
import type { Config } from '../../../../core/config.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { memoized, unique } from '../../../../core/maps.ts';
import { compareText, describe, keyOf, refOf } from '../../../../core/metadata.ts';
import type { Strings } from '../../../../core/objects.ts';
import type { Index, View } from '../../../../core/view.ts';
import { acceptsSet, gatewayIdOf, idOf, servesHttp } from '../../../../exposure/gateway-parents.ts';
import { schemeOf } from '../../../../exposure/istio.ts';
import { Gateway, IstioGateway, ListenerSet, type AuthorizationPolicy } from '../../../../kinds/index.ts';
import {
  foreignSelectorsOf,
  foreignServicesOf,
  GATEWAY_NAME_LABEL,
  gatewaysNamingAService,
  listensOnItsOwnPorts,
  namesItsServices,
} from './gateway-service.ts';

/** A Gateway of the Gateway API has pods of its own. One of Istio's API selects pods, which others may select too. */
export type AnyGateway = Gateway | IstioGateway;

/** The mesh's tunnels arrive here, and may carry HTTP. */
const HBONE_PORT = 15008;

export const USE_OWN_POLICY = `put ${ANNOTATION.allow} on an AuthorizationPolicy of your own`;

/** The ports on which a DENY rule loses its hosts, and so shuts out every client outside its list. */
function tcpPortsOf(object: AnyGateway | ListenerSet): number[] {
  if (IstioGateway.is(object))
    return (object.spec?.servers ?? [])
      .filter((server) => schemeOf(server) === 'tcp')
      .map(({ port }) => port?.number ?? 0);
  return (object.spec?.listeners ?? [])
    .filter((each) => !servesHttp(each) && each.protocol !== 'UDP')
    .map(({ port = 0 }) => port);
}

export function httpPortsOf({ spec }: Gateway | ListenerSet): number[] {
  return (spec?.listeners ?? []).filter(servesHttp).map(({ port = 0 }) => port);
}

export function selectorOf(gateway: IstioGateway): Strings {
  return gateway.spec?.selector ?? {};
}

/** Gateways with the same id have the same pods. */
export function podsIdOf(gateway: AnyGateway): string {
  return Gateway.is(gateway) ? idOf(gateway) : JSON.stringify(sortedLabels(selectorOf(gateway)));
}

export function sortedLabels(labels: Strings): Strings {
  return Object.fromEntries(Object.entries(labels).sort(([a], [b]) => compareText(a, b)));
}

/** Usher does not see the pods, so only a label with two different values tells two selectors apart. */
export function maySelectSamePods(a: Strings, b: Strings): boolean {
  return Object.entries(a).every(([key, value]) => (b[key] ?? value) === value);
}

export function maySharePods(a: AnyGateway, b: AnyGateway): boolean {
  if (IstioGateway.is(a) && IstioGateway.is(b)) return maySelectSamePods(selectorOf(a), selectorOf(b));
  return Gateway.is(a) && Gateway.is(b) && keyOf(refOf(a)) === keyOf(refOf(b));
}

/** A Gateway can have a ListenerSet for each team, so they are found by a listener's hostname, by an HTTP port, or by having a TCP port. */
const BY_LISTENER: Index<ListenerSet> = {
  name: 'listener',
  keysOf(set) {
    const hostnames = (set.spec?.listeners ?? []).map(({ hostname = '*' }) => `host ${hostname}`);
    const ports = [...httpPortsOf(set).map((port) => `http ${port}`), ...tcpPortsOf(set).map(() => 'tcp')];
    return unique([...hostnames, ...ports]).map((key) => `${gatewayIdOf(set)} ${key}`);
  },
};

export function acceptedSetsOf(
  gateway: Gateway,
  key: 'tcp' | `${'host' | 'http'} ${string}`,
  view: View,
): ListenerSet[] {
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
  return { namespace: istioRootNamespace, spec: { selector: { matchLabels: sortedLabels(selectorOf(gateway)) } } };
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
export function reasonsToMissPods(gateway: AnyGateway, view: View): string[] {
  if (!Gateway.is(gateway)) return [];
  const [service] = foreignServicesOf(gateway, view);
  const cause = namesItsServices(gateway) ? 'spec.addresses' : service && describe(service);
  if (cause === undefined) return [];
  return [
    `${describe(gateway)} has pods that Istio does not deploy (${cause}), which a policy may miss; ${USE_OWN_POLICY}`,
  ];
}

export interface TcpPort {
  owner: AnyGateway | ListenerSet;
  port: number;
  /** A policy can leave the port out, since its number on the pods is known and no HTTP listener has it too. */
  canSpare: boolean;
}

/** The TCP and passthrough ports on the gateway's pods. A Gateway of Istio's API has only the numbers of some Service. */
export function tcpPortsOn(gateway: AnyGateway, view: View): TcpPort[] {
  if (!Gateway.is(gateway))
    return view
      .list(IstioGateway, WITH_TCP, '')
      .filter((other) => maySharePods(gateway, other))
      .flatMap((owner) => tcpPortsOf(owner).map((port) => ({ owner, port, canSpare: false })));
  const ports = [gateway, ...acceptedSetsOf(gateway, 'tcp', view)].flatMap((owner) =>
    tcpPortsOf(owner).map((port) => ({ owner, port })),
  );
  const areKnown = ports.length > 0 && listensOnItsOwnPorts(gateway, view);
  const http = new Set(httpPortsOf(gateway));
  const canSpare = memoized(
    (port: number) =>
      areKnown && port !== HBONE_PORT && !http.has(port) && acceptedSetsOf(gateway, `http ${port}`, view).length === 0,
  );
  return ports.map((each) => ({ ...each, canSpare: canSpare(each.port) }));
}

export function remedyForTcpPort(gateway: AnyGateway): string {
  return Gateway.is(gateway)
    ? 'give it a port of its own that its Service does not remap'
    : 'serve the port from other pods';
}

/** Why a policy for the gateway's pods would shut out more than the clients of its hosts. */
export function othersShutOutOnPods(gateway: AnyGateway, config: Config, view: View): string[] {
  const tcp = tcpPortsOn(gateway, view)
    .filter(({ canSpare }) => !canSpare)
    .map(
      ({ owner, port }) =>
        `${describe(owner)} has the TCP or passthrough port ${port} on the pods that serve this route, and a list would shut out its clients too; ${remedyForTcpPort(gateway)}, or ${USE_OWN_POLICY} that names the HTTP ports`,
    );
  return [...tcp, ...othersShutOutBySelector(gateway, config, view)];
}

function othersShutOutBySelector(gateway: AnyGateway, { istioRootNamespace }: Config, view: View): string[] {
  const mixed = (other: IstioGateway): string =>
    `Istio's ${describe(other)} selects the pods of a Gateway API Gateway, and Usher cannot tell whose hosts they serve; use one API for these pods, or ${USE_OWN_POLICY}`;
  if (Gateway.is(gateway)) return view.list(IstioGateway, BY_GATEWAY_NAME, refOf(gateway).name).map(mixed);
  const selector = selectorOf(gateway);
  if (GATEWAY_NAME_LABEL in selector) return [mixed(gateway)];
  const sharing = gatewaysNamingAService(view).find((other) =>
    foreignSelectorsOf(other, view).some((labels) => maySelectSamePods(labels, selector)),
  );
  if (sharing)
    return [
      `${describe(sharing)} of the Gateway API may be served by the pods of Istio's ${describe(gateway)}, where a list could shut out its clients; use one API for these pods, or ${USE_OWN_POLICY}`,
    ];
  // A policy in the root namespace applies to sidecars too, so a tenant's selector must not be able to name any workload.
  const isTrusted = refOf(gateway).namespace === istioRootNamespace && Object.keys(selector).length > 0;
  if (isTrusted || 'istio' in selector) return [];
  return [
    `the selector of ${describe(gateway)} may match workloads that are not gateways; select the pods by their label "istio"`,
  ];
}
