// The keys and manifests that the allowlist tests share. The keys are spelled out, since they are public.
import { ingress, ingressClass, service } from './objects.js';

export const ALLOW = 'kube-usher.io/allow';
export const DIALECT = 'kube-usher.io/dialect';
export const MANAGED_KEYS = 'kube-usher.io/managed-keys';
export const PRIVATE = { 'kube-usher.io/private': 'true' };
export const SOLVER = { 'acme.cert-manager.io/http01-solver': 'true' };
export const NOBODY = '192.0.2.0/32';
export const EVERYONE = '0.0.0.0/0, ::/0';

export const NGINX = 'nginx.ingress.kubernetes.io/whitelist-source-range';
export const NGINX_NEWER = 'nginx.ingress.kubernetes.io/allowlist-source-range';
export const TRAEFIK = 'traefik.ingress.kubernetes.io/router.middlewares';
export const LEGACY = 'ingress.kubernetes.io/whitelist-source-range';
export const DMZ = 'armesto.net/ingress-providers';
export const DMZ_BOOK = 'armesto.net/dmz-controller-managed-cidr';

/** By class name: the controller, and the annotation that it reads. */
export const CLASSES = {
  nginx: ['k8s.io/ingress-nginx', NGINX],
  traefik: ['traefik.io/ingress-controller', TRAEFIK],
  haproxytech: ['haproxy.org/ingress-controller/haproxy', 'haproxy.org/allow-list'],
  'haproxy-ingress': ['haproxy-ingress.github.io/controller', 'haproxy-ingress.github.io/allowlist-source-range'],
  alb: ['ingress.k8s.aws/alb', 'alb.ingress.kubernetes.io/inbound-cidrs'],
  apisix: ['apisix.apache.org/apisix-ingress-controller', 'k8s.apisix.apache.org/allowlist-source-range'],
};

/** One IngressClass for each dialect, and `f5`, which has none. */
export function ingressClasses() {
  const known = Object.entries(CLASSES).map(([name, [controller]]) => ingressClass({ name, controller }));
  return [...known, ingressClass({ name: 'f5', controller: 'nginx.org/ingress-controller' })];
}

/** An Ingress with a request. */
export function asking(request, { annotations, ...rest } = {}) {
  return ingress({ ...rest, annotations: { [ALLOW]: request, ...annotations } });
}

/** cert-manager's Ingress for one HTTP-01 challenge. With other `paths` it only has the label. */
export function solver({
  paths = ['/.well-known/acme-challenge/Xk3-_9'],
  backend = 'cm-acme-http-solver-x7k2p',
  ...rest
} = {}) {
  const object = ingress({ labels: SOLVER, ...rest });
  const { http } = object.spec.rules[0];
  http.paths = paths.map((path) => ({
    path,
    pathType: 'ImplementationSpecific',
    backend: { service: { name: backend, port: { number: 8089 } } },
  }));
  return object;
}

export function solverService(metadata) {
  return service({
    ...metadata,
    labels: SOLVER,
    spec: { type: 'NodePort', selector: SOLVER, ports: [{ port: 8089 }] },
  });
}

export function loadBalancer({ spec, ...metadata } = {}) {
  return service({ ...metadata, spec: { type: 'LoadBalancer', ...spec } });
}

export function traefikObject(kind, metadata, spec) {
  return { apiVersion: 'traefik.io/v1alpha1', kind, metadata, spec };
}

function gatewayObject(kind, metadata, spec) {
  return { apiVersion: 'gateway.networking.k8s.io/v1', kind, metadata, spec };
}

/** A Gateway and its class, both of one name. */
export function gateway({ name = 'traefik', controllerName = 'traefik.io/gateway-controller', namespace, port = 80 }) {
  const listeners = [{ name: 'web', protocol: 'HTTP', port }];
  return [
    gatewayObject('GatewayClass', { name }, { controllerName }),
    gatewayObject('Gateway', { name, namespace }, { gatewayClassName: name, listeners }),
  ];
}

export function httpRoute({ spec, ...metadata } = {}) {
  return gatewayObject('HTTPRoute', { name: 'web', ...metadata }, { parentRefs: [{ name: 'traefik' }], ...spec });
}

export function middlewareFilter(name) {
  return { type: 'ExtensionRef', extensionRef: { group: 'traefik.io', kind: 'Middleware', name } };
}

/** The address with this number in 10.0.0.0/8. */
export function tenDot(n) {
  return `10.${n >> 16}.${(n >> 8) & 255}.${n & 255}`;
}

/** A provider of single addresses. With a step of 2, none of them merge. */
export function manyAddresses(count, step) {
  return Array.from({ length: count }, (_, i) => tenDot(i * step)).join('\n');
}

/** The reasons of the warnings that a write got from the API server. */
export function reasonsIn(warnings) {
  return warnings.map((warning) => warning.split(':')[0]);
}
