// Each list that an object can have. A shape is `{ title, size, holder, lists, objects }`. `objects(count, namespace)`
// gives manifests in which that list has `count` entries, and the last of them asks for the provider `team`. `holder` is
// the kind in which the addresses end up, and `lists(count)` is the least number of those, if that is more than one.
// Where only some objects of that kind get them, `fieldSelector` picks those.
// `size` is the larger size. Where a CRD or Usher sets a maximum, it is the largest multiple of ten within that.
import { asking, loadBalancer } from '../../../test/support/allowlist.js';
import * as gateways from '../../../test/support/gateways.js';
import { routed } from '../../../test/support/routing.js';
import * as vendors from '../../../test/support/vendors.js';
import { times } from '../../rig/rounds.js';

const { gatewayNamed, istioGateway, listener, routeOn, server, virtualService } = gateways;

const allow = 'team';
const SHARING = 50;
const each = (count) => count;
const hostsIn = (namespace, count) => times(count, (index) => `h${index}.${namespace}.test`);
const hostOf = (namespace) => hostsIn(namespace, 1)[0];
const named = (vendor, holder, shapes) =>
  shapes.map((shape) => ({ holder, ...shape, title: `${vendor}: ${shape.title}` }));

/** `route(metadata, host, path)` makes one of the routes. */
const sharing = (route, given = () => []) => ({
  title: 'routes that share a host',
  size: SHARING,
  lists: each,
  objects: (count, namespace) => [
    ...given(namespace),
    ...times(count, (index) => route({ namespace, name: `web-${index}`, allow }, hostOf(namespace), `/p${index}`)),
  ],
});

function ingressShapes(className) {
  const backend = { service: { name: 'web', port: { number: 80 } } };
  const rule = (host, paths) => ({
    host,
    http: { paths: paths.map((path) => ({ path, pathType: 'Prefix', backend })) },
  });
  const ingress = (namespace, name, rules) => asking(allow, { namespace, name, className, spec: { rules } });
  return [
    {
      title: 'hosts, each with a rule',
      size: 2000,
      objects: (count, namespace) => [
        ingress(
          namespace,
          'web',
          hostsIn(namespace, count).map((host) => rule(host, ['/'])),
        ),
      ],
    },
    {
      title: 'paths',
      size: 2000,
      objects: (count, namespace) => [
        ingress(namespace, 'web', [
          rule(
            hostOf(namespace),
            times(count, (index) => `/p${index}`),
          ),
        ]),
      ],
    },
    sharing(({ namespace, name }, host, path) => ingress(namespace, name, [rule(host, [path])])),
  ];
}

const ingressRouteShapes = [
  {
    title: 'rules, each with a host',
    size: 1000,
    objects(count, namespace) {
      const routes = hostsIn(namespace, count).map((host) => ({ match: `Host(\`${host}\`)` }));
      return [vendors.ingressRoute({ namespace, allow, routes })];
    },
  },
  {
    title: 'hosts in one rule',
    size: 1000,
    objects(count, namespace) {
      const match = hostsIn(namespace, count)
        .map((host) => `Host(\`${host}\`)`)
        .join(' || ');
      return [vendors.ingressRoute({ namespace, allow, routes: [{ match }] })];
    },
  },
  sharing((metadata, host, path) => vendors.ingressRoute({ ...metadata, host, routes: [{ path }] })),
];

const tcpRules = {
  title: 'rules, each with a host',
  size: 1000,
  objects(count, namespace) {
    const routes = hostsIn(namespace, count).map((host) => ({ match: `HostSNI(\`${host}\`)` }));
    return [vendors.ingressRouteTcp({ namespace, allow, routes, spec: { tls: { passthrough: true } } })];
  },
};

const gatewayOf = (gatewayClassName, namespace, index = 0, listeners = 1) =>
  gatewayNamed(`g${index}`, {
    namespace,
    spec: { gatewayClassName, listeners: times(listeners, (port) => listener(`l${port}`, { port: 8000 + port })) },
  });

function gatewayApiShapes(className) {
  const ruleFor = (value) => ({ matches: [{ path: { value } }], backendRefs: [{ name: 'web', port: 80 }] });
  // The lists are short, so those that do not grow are long enough to multiply the cost of the one that does.
  const growing = (title, size) => ({
    title,
    size,
    objects(count, namespace) {
      const { hosts = 16, rules = 16, parents = 3, listeners = 16 } = { [title]: count };
      const given = times(parents, (index) => gatewayOf(className, namespace, index, listeners));
      const spec = { hostnames: hostsIn(namespace, hosts), rules: times(rules, (index) => ruleFor(`/p${index}`)) };
      return [...given, routeOn(given, { namespace, allow, spec })];
    },
  });
  const route = (metadata, host, path) =>
    routeOn(gatewayOf(className, metadata.namespace), {
      ...metadata,
      spec: { hostnames: [host], rules: [ruleFor(path)] },
    });
  return [
    growing('hosts', 10),
    growing('rules', 10),
    growing('parents', 30),
    growing('listeners', 60),
    sharing(route, (namespace) => [gatewayOf(className, namespace)]),
  ];
}

const istioGatewayOf = (namespace, index = 0, ports = 1) =>
  istioGateway({
    namespace,
    name: `g${index}`,
    selector: { istio: `${namespace}-${index}` },
    servers: times(ports, (port) => server('HTTP', 8000 + port)),
  });

function virtualServiceShapes() {
  const ruleFor = (prefix) => ({ match: [{ uri: { prefix } }], route: [{ destination: { host: 'web' } }] });
  const growing = (title, size, countsOf) => ({
    title,
    size,
    objects(count, namespace) {
      const { hosts = 10, rules = 1, parents = 1, ports = 1 } = countsOf(count);
      const given = times(parents, (index) => istioGatewayOf(namespace, index, ports));
      const spec = {
        hosts: hostsIn(namespace, hosts),
        gateways: given.map(({ metadata }) => metadata.name),
        http: times(rules, (index) => ruleFor(`/p${index}`)),
      };
      return [...given, virtualService({ namespace, allow, spec })];
    },
  });
  const route = (metadata, host, path) =>
    virtualService({ ...metadata, spec: { hosts: [host], gateways: ['g0'], http: [ruleFor(path)] } });
  return [
    growing('hosts, on a Gateway with 16 ports', 600, (hosts) => ({ hosts, ports: 16 })),
    growing('rules', 1000, (rules) => ({ rules })),
    growing('gateways', 50, (parents) => ({ parents })),
    growing("its Gateway's ports", 300, (ports) => ({ ports })),
    sharing(route, (namespace) => [istioGatewayOf(namespace)]),
  ];
}

function contourShapes() {
  const fieldSelector = 'metadata.name=web';
  const root = (namespace, rest) =>
    vendors.httpProxy({ namespace, allow, virtualhost: { fqdn: hostOf(namespace) }, ...rest });
  const child = (namespace, index, includes) =>
    vendors.httpProxy({ namespace, name: `child-${index}`, virtualhost: false, includes });
  return [
    {
      title: 'routes',
      size: 1000,
      objects: (count, namespace) => [
        root(namespace, { routes: times(count, (index) => ({ conditions: [{ prefix: `/p${index}` }] })) }),
      ],
    },
    {
      title: 'includes',
      fieldSelector,
      size: 100,
      objects(count, namespace) {
        const includes = times(count, (index) => child(namespace, index));
        return [...includes, root(namespace, { includes })];
      },
    },
    {
      title: 'includes in a chain',
      fieldSelector,
      size: 100,
      objects(count, namespace) {
        const chain = times(count, (index) =>
          child(namespace, index, index > 0 ? [child(namespace, index - 1)] : undefined),
        );
        return [...chain, root(namespace, { includes: chain.slice(-1) })];
      },
    },
  ];
}

const ports = {
  title: 'ports',
  size: 1000,
  objects(count, namespace) {
    const spec = {
      allocateLoadBalancerNodePorts: false,
      ports: times(count, (index) => ({ name: `p${index}`, port: 1 + index })),
    };
    return [loadBalancer({ namespace, annotations: { 'kube-usher.io/allow': allow }, spec })];
  },
};

/** The rules of a policy object that the user wrote. */
const ownRules = (holder, size, rule, policy) => ({
  title: `Your own ${holder}: rules`,
  holder,
  size,
  objects: (count, namespace) => [policy(times(count, rule), { namespace, allow })],
});

const ownPolicyShapes = [
  ownRules(
    'AuthorizationPolicy',
    500,
    (index) => ({ to: [{ operation: { paths: [`/p${index}`] } }] }),
    (rules, metadata) =>
      gateways.authorizationPolicy({ selector: { matchLabels: { app: 'web' } }, action: 'ALLOW', rules }, metadata),
  ),
  ownRules(
    'SecurityPolicy',
    500,
    (index) => ({ name: `r${index}`, action: 'Allow', operation: { methods: ['GET'] } }),
    (rules, metadata) =>
      gateways.securityPolicy({ ...gateways.targeting(routeOn([])), authorization: { rules } }, metadata),
  ),
  ownRules(
    'NetworkPolicy',
    500,
    (index) => ({ ports: [{ port: 1 + index }] }),
    (ingress, metadata) => vendors.networkPolicy({ ...metadata, spec: { ingress } }),
  ),
];

/** `gateway(namespace, index)` makes one of the gateways that the kind needs, if it needs any. */
function generatedShapes(asks, gateway) {
  const given = (namespace, count) => (gateway ? times(count, (index) => gateway(namespace, index)) : []);
  // Headless Services need no cluster address, and allocating those is what makes creating Services slow.
  const service = ({ namespace, name }, { parents = 1, ...more }) =>
    routed(
      { ...asks, ...more, allow, ...(gateway && { gateway: times(parents, (index) => `g${index}`).join() }) },
      { namespace, name, spec: { clusterIP: 'None' } },
    );
  const growing = (title) => ({
    title,
    size: 10,
    objects(count, namespace) {
      const { hosts = 16, gateways: parents = 3 } = { [title]: count };
      return [
        ...given(namespace, parents),
        service({ namespace, name: 'web' }, { parents, host: hostsIn(namespace, hosts).join() }),
      ];
    },
  });
  return [
    growing('hosts'),
    ...(gateway ? [growing('gateways')] : []),
    sharing(
      (metadata, host, path) => service(metadata, { host, path }),
      (namespace) => given(namespace, 1),
    ),
  ];
}

export const SHAPES = [
  ...named('Ingress of ingress-nginx', 'Ingress', ingressShapes('nginx')),
  ...named('Ingress of Traefik', 'Middleware', ingressShapes('traefik')),
  ...named('IngressRoute', 'Middleware', ingressRouteShapes),
  ...named('IngressRouteTCP', 'MiddlewareTCP', [tcpRules]),
  ...named('HTTPRoute of Traefik', 'Middleware', gatewayApiShapes('traefik')),
  ...named('HTTPRoute of Envoy Gateway', 'SecurityPolicy', gatewayApiShapes('envoy')),
  ...named('HTTPRoute of Istio', 'AuthorizationPolicy', gatewayApiShapes('istio')),
  ...named('VirtualService', 'AuthorizationPolicy', virtualServiceShapes()),
  ...named('HTTPProxy', 'HTTPProxy', contourShapes()),
  ...named('Route of OpenShift', 'Route', [
    sharing((metadata, host, path) => vendors.openShiftRoute({ ...metadata, spec: { host, path } })),
  ]),
  ...named('LoadBalancer', 'Service', [ports]),
  ...ownPolicyShapes,
  ...named('Generated Ingress', 'Ingress', generatedShapes({ route: 'ingress', 'ingress-class': 'nginx' })),
  ...named(
    'Generated HTTPRoute',
    'SecurityPolicy',
    generatedShapes({ route: 'httproute' }, (namespace, index) => gatewayOf('envoy', namespace, index)),
  ),
  ...named('Generated VirtualService', 'AuthorizationPolicy', generatedShapes({ route: 'istio' }, istioGatewayOf)),
];
