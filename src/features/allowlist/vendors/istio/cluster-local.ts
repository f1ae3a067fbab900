// Knative gives one VirtualService a public host and its Service's names, and serves those names only from a second
// Gateway on the same pods, for callers inside the cluster. A list is for the public host, and must leave those callers alone.
import type { Context } from '../../../../core/context.ts';
import { memoized, unique } from '../../../../core/maps.ts';
import { keyOf, refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import type { Index, View } from '../../../../core/view.ts';
import { orOne } from '../../../../exposure/exposure.ts';
import { hostsOf } from '../../../../exposure/index.ts';
import { istioGatewayRef, MESH } from '../../../../exposure/istio.ts';
import { isWildcard } from '../../../../exposure/match.ts';
import { IstioGateway, Service, VirtualService } from '../../../../kinds/index.ts';
import { maySelectSamePods, selectorOf } from './proxies.ts';

/** The route's Service names that no rule matches at a Gateway which faces outward. It has none unless it has other hosts. */
export function clusterLocalHostsOf(route: KubeObject, { view, config }: Context): ReadonlySet<string> {
  if (!VirtualService.is(route)) return new Set();
  const hosts = new Set(hostsOf(route, config));
  const domain = `.svc.${config.clusterDomain}`;
  const isServiceName = (host: string): boolean =>
    host.endsWith(domain) || hosts.has(host + domain) || hosts.has(`${host}.${config.clusterDomain}`);
  const names = [...hosts].filter((host) => !isWildcard(host) && isServiceName(host));
  if (names.length === 0 || names.length === hosts.size) return new Set();

  const isInward = memoized((key: string) => {
    const [namespace = '', name = ''] = key.split('/');
    const gateway = view.get(IstioGateway, namespace, name);
    return gateway !== undefined && facesInward(gateway, view);
  });
  const isInside = (name: string): boolean =>
    name === MESH || isInward(keyOf(istioGatewayRef(name, refOf(route).namespace)));
  // Each outward rule takes the hosts that begin with its text, and so every host if it has none.
  const starts = new Set(
    (route.spec?.http ?? [])
      .flatMap(({ match }) => orOne(match))
      .filter(({ gateways = [] }) => gateways.length === 0 || !gateways.every(isInside))
      .map(({ authority }) => (authority?.exact ?? authority?.prefix ?? '').toLowerCase().replace(/:.*/, '')),
  );
  const lengths = unique([...starts].map(({ length }) => length));
  return new Set(names.filter((host) => !lengths.some((length) => starts.has(host.slice(0, length)))));
}

const BY_OUTWARD_PORT: Index<Service> = {
  name: 'outward-port',
  keysOf({ spec }) {
    const isOutward = spec?.type === 'LoadBalancer' || spec?.type === 'NodePort' || spec?.externalIPs?.length;
    const ports = isOutward ? (spec.ports ?? []) : [];
    return unique(ports.flatMap(({ port, targetPort = port }) => [String(port), String(targetPort)]));
  },
};

/** The web's ports, as a Service has them and as the pods of istioctl's gateway do. */
const WEB_PORTS = [80, 443, 8080, 8443];

/** Whether the Gateway keeps off the web's ports, and no Service leads to its own from outside the cluster. */
function facesInward(gateway: IstioGateway, view: View): boolean {
  const leadsToIt = ({ spec }: Service): boolean => maySelectSamePods(spec?.selector ?? {}, selectorOf(gateway));
  return (gateway.spec?.servers ?? []).every(
    ({ port: { number = 0 } = {} }) =>
      !WEB_PORTS.includes(number) && !view.list(Service, BY_OUTWARD_PORT, String(number)).some(leadsToIt),
  );
}
