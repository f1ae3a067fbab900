// Istio's own API: a VirtualService, on the servers of the Gateways that it names.
import type { Config } from '../core/config.ts';
import { keyOf, refOf, type Ref } from '../core/metadata.ts';
import type { View } from '../core/view.ts';
import { IstioGateway, VirtualService, type IstioServer } from '../kinds/index.ts';
import { orOne, type Reader, type Rule } from './exposure.ts';
import { ANY_HOST, attached, type Offer } from './match.ts';

/** Istio's gateway name for all sidecars. */
export const MESH = 'mesh';

const HTTP_PROTOCOLS = ['HTTP', 'HTTP2', 'GRPC', 'GRPC-WEB'];
const TERMINATING_MODES = ['SIMPLE', 'MUTUAL', 'ISTIO_MUTUAL', 'OPTIONAL_MUTUAL'];
/** The fields of a match that a plain request to a gateway does not have to mind. */
const HARMLESS = new Set(['uri', 'name', 'ignoreUriCase', 'statPrefix', 'gateways', 'withoutHeaders']);

export const virtualService: Reader<VirtualService> = {
  kind: VirtualService,
  hostsOf,
  rulesOf,
  exposuresOf(route, { view, config }) {
    const { gateways = [] } = route.spec ?? {};
    const offers = gatewayRefsOf(route).flatMap((ref) => offersOf(ref, refOf(route).namespace, view));
    if (gateways.length === 0 || gateways.includes(MESH)) offers.push([ANY_HOST, { scheme: 'http', isMesh: true }]);
    return attached(hostsOf(route, config), offers, () => rulesOf(route));
  },
};

/** Istio reads a host without a dot as the name of a Service. */
export function qualifiedHost(host: string, namespace: string, { clusterDomain }: Config): string {
  return (/[.*:]/.test(host) ? host : `${host}.${namespace}.svc.${clusterDomain}`).toLowerCase();
}

function hostsOf(route: VirtualService, config: Config): string[] {
  return (route.spec?.hosts ?? []).map((host) => qualifiedHost(host, refOf(route).namespace, config));
}

/** Reads `name`, `namespace/name`, `./name` or `name.namespace.svc...`, as written in the namespace `own`. */
export function istioGatewayRef(text: string, own: string): Ref {
  const [name = '', namespace = own] = text.includes('/') ? text.split('/').reverse() : text.split('.');
  return { namespace: namespace === '.' ? own : namespace, name };
}

/** Each Gateway that the VirtualService names, once. */
export function gatewayRefsOf(route: VirtualService): Ref[] {
  const named = (route.spec?.gateways ?? []).filter((text) => text !== MESH);
  const refs = named.map((text) => istioGatewayRef(text, refOf(route).namespace));
  return [...new Map(refs.map((ref) => [keyOf(ref), ref])).values()];
}

/** A server without a TLS mode passes connections through. */
export function schemeOf({ port, tls }: IstioServer): 'http' | 'https' | 'tcp' {
  const protocol = port?.protocol?.toUpperCase() ?? '';
  if (HTTP_PROTOCOLS.includes(protocol)) return 'http';
  return protocol === 'HTTPS' && TERMINATING_MODES.includes(tls?.mode ?? '') ? 'https' : 'tcp';
}

function offersOf(ref: Ref, routeNamespace: string, view: View): Offer[] {
  const gateway = view.get(IstioGateway, ref.namespace, ref.name);
  if (!gateway) return [[ANY_HOST, { scheme: 'http', doubt: `Istio's Gateway ${keyOf(ref)} does not exist` }]];
  return (gateway.spec?.servers ?? []).flatMap((server, i) => {
    const scheme = schemeOf(server);
    const redirects = scheme === 'http' && server.tls?.httpsRedirect;
    const { port, bind } = server;
    const entryPoint = { gateway, listener: `${keyOf(ref)}/${i}`, scheme, port: port?.number, bind, redirects };
    return (scheme === 'tcp' ? [] : (server.hosts ?? [])).flatMap((text): Offer[] => {
      // A server's host may begin with the namespace whose VirtualServices it takes.
      const [host = '', from = '*'] = text.split('/').reverse();
      const isTaken = from === '*' || (from === '.' ? ref.namespace : from) === routeNamespace;
      return isTaken ? [[host.toLowerCase(), entryPoint]] : [];
    });
  });
}

function rulesOf(service: VirtualService): Rule[] {
  return (service.spec?.http ?? []).flatMap(({ match, route = [] }) => {
    const backends = route.map(({ destination }) => {
      const [name = '', namespace = refOf(service).namespace] = destination?.host?.split('.') ?? [];
      return { namespace, name };
    });
    return orOne(match).map((each): Rule => {
      const { exact, prefix, regex } = each.uri ?? {};
      const other = Object.keys(each).find((key) => !HARMLESS.has(key));
      const pathType = exact ? 'Exact' : regex ? 'RegularExpression' : 'StringPrefix';
      return { path: exact ?? prefix ?? regex ?? '/', pathType, needs: other && `a match on ${other}`, backends };
    });
  });
}
