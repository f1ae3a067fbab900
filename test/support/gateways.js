// The manifests of Envoy Gateway's and Istio's tests.
import { BlockList } from 'node:net';
import { ALLOW } from './allowlist.js';

export const ENVOY = 'gateway.envoyproxy.io/gatewayclass-controller';
export const ISTIO = 'istio.io/gateway-controller';
export const GROUP = 'gateway.networking.k8s.io';

const manifest = (apiVersion, kind, { allow, annotations, ...metadata }, spec) => ({
  apiVersion,
  kind,
  metadata: { ...metadata, annotations: allow === undefined ? annotations : { [ALLOW]: allow, ...annotations } },
  spec,
});

export function gatewayClass(name, controllerName) {
  return manifest(`${GROUP}/v1`, 'GatewayClass', { name }, { controllerName });
}

/** A listener that takes routes from every namespace. */
export function listener(name = 'web', rest) {
  return { name, protocol: 'HTTP', port: 80, allowedRoutes: { namespaces: { from: 'All' } }, ...rest };
}

/** A Gateway whose class has its name, unless `spec` names another. */
export function gatewayNamed(name, { spec, ...metadata } = {}) {
  const defaults = {
    gatewayClassName: name,
    listeners: [listener()],
    allowedListeners: { namespaces: { from: 'All' } },
  };
  return manifest(`${GROUP}/v1`, 'Gateway', { name, namespace: 'edge', ...metadata }, { ...defaults, ...spec });
}

export function listenerSet(gateway, { listeners = [listener('extra')], ...metadata } = {}) {
  const spec = { parentRef: parentRef(gateway), listeners };
  return manifest(`${GROUP}/v1`, 'ListenerSet', { name: 'more', namespace: 'shop', ...metadata }, spec);
}

export function parentRef({ kind, metadata: { name, namespace } }, rest) {
  return { group: GROUP, kind, namespace, name, ...rest };
}

export function routeOn(parents, { kind = 'HTTPRoute', spec, ...metadata } = {}) {
  const defaults = { parentRefs: [parents].flat().map((each) => parentRef(each)), hostnames: ['shop.example.com'] };
  return manifest(`${GROUP}/v1`, kind, { name: 'web', namespace: 'shop', ...metadata }, { ...defaults, ...spec });
}

/** A named rule of an HTTPRoute, for a prefix. */
export function ruleAt(value, service = 'web') {
  const name = `rule${value.replace(/\/$/, '').replaceAll('/', '-')}`;
  return { name, matches: [{ path: { type: 'PathPrefix', value } }], backendRefs: [{ name: service, port: 80 }] };
}

/** The `targetRefs` of a policy for one object. */
export function targeting({ kind, metadata: { name } }, sectionName) {
  return { targetRefs: [{ group: GROUP, kind, name, sectionName }] };
}

export function securityPolicy(spec, metadata) {
  const defaults = { name: 'mine', namespace: 'shop' };
  return manifest('gateway.envoyproxy.io/v1alpha1', 'SecurityPolicy', { ...defaults, ...metadata }, spec);
}

export const LOGIN = { basicAuth: { users: { group: '', kind: 'Secret', name: 'users' } } };

export function allowing(...clientCIDRs) {
  return { authorization: { defaultAction: 'Deny', rules: [{ action: 'Allow', principal: { clientCIDRs } }] } };
}

function isListed(ranges, cidr) {
  const list = new BlockList();
  for (const [address, length] of ranges.filter((each) => !each.includes(':')).map((each) => each.split('/')))
    list.addSubnet(address, Number(length ?? 32));
  return list.check(cidr.split('/')[0]);
}

/** Whether the IPv4 client gets past the policy of the rule with the longest prefix, or else that of the route. */
export function envoyAdmits(policies, route, { path, from }) {
  const lengthOf = ({ matches }) =>
    Math.max(
      ...matches.map(({ path: { value } }) => (`${path}/`.startsWith(value.replace(/\/?$/, '/')) ? value.length : 0)),
    );
  const [rule] = route.spec.rules.toSorted((a, b) => lengthOf(b) - lengthOf(a));
  const policyFor = (section) =>
    policies.find(
      ({
        spec: {
          targetRefs: [ref],
        },
      }) => ref.name === route.metadata.name && ref.sectionName === section,
    );
  const policy = policyFor(rule.name) ?? policyFor(undefined);
  return !policy || isListed(policy.spec.authorization.rules[0].principal.clientCIDRs, from);
}

export function authorizationPolicy(spec, metadata) {
  return manifest(
    'security.istio.io/v1',
    'AuthorizationPolicy',
    { name: 'mine', namespace: 'edge', ...metadata },
    spec,
  );
}

export function server(protocol = 'HTTP', number = 80, rest) {
  return { port: { name: `port-${number}`, number, protocol }, hosts: ['*'], ...rest };
}

export function istioGateway({ selector = { istio: 'ingressgateway' }, servers = [server()], ...metadata } = {}) {
  const defaults = { name: 'public', namespace: 'edge' };
  return manifest('networking.istio.io/v1beta1', 'Gateway', { ...defaults, ...metadata }, { selector, servers });
}

export function virtualService({ spec, ...metadata } = {}) {
  const http = [{ route: [{ destination: { host: 'web' } }] }];
  const defaults = { hosts: ['shop.example.com'], gateways: ['edge/public'], http };
  const identity = { name: 'web', namespace: 'shop', ...metadata };
  return manifest('networking.istio.io/v1beta1', 'VirtualService', identity, { ...defaults, ...spec });
}

/**
 * Whether the DENY policies turn a request away, by Istio's rules for matching. `host` is the Host header. Without one
 * the request is a TCP connection, for which a rule loses its hosts and paths. The client has an IPv4 address.
 */
export function istioDenies(policies, { host, path = '/', port = 80, from = '192.0.2.1/32' }) {
  const like = (text) => (pattern) => {
    if (pattern.startsWith('*')) return text.endsWith(pattern.slice(1));
    return pattern.endsWith('*') ? text.startsWith(pattern.slice(0, -1)) : text === pattern;
  };
  const passes = (text, values, notValues) => (values?.some(like(text)) ?? true) && !notValues?.some(like(text));
  const matches = ({ operation: { hosts, notHosts, paths, notPaths, ports, notPorts } }) =>
    passes(String(port), ports, notPorts) &&
    (host === undefined || (passes(host.toLowerCase(), hosts, notHosts) && passes(path, paths, notPaths)));
  return policies
    .flatMap(({ spec }) => (spec.action === 'DENY' ? spec.rules : []))
    .some((rule) => !isListed(rule.from[0].source.notRemoteIpBlocks, from) && rule.to.some(matches));
}
