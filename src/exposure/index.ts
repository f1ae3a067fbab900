// What routes and Services expose, and which of them may serve a host.
import { cached } from '../core/cached.ts';
import type { Config } from '../core/config.ts';
import type { Kind, TypeMeta } from '../core/kind.ts';
import { unique } from '../core/maps.ts';
import type { KubeObject } from '../core/objects.ts';
import type { Index } from '../core/view.ts';
import { httpProxy } from './contour.ts';
import type { Exposure, ReadContext, Reader } from './exposure.ts';
import { grpcRoute, httpRoute, tcpRoute } from './gateway-api.ts';
import { ingress } from './ingress.ts';
import { virtualService } from './istio.ts';
import { isWildcard, patternsFor, wholeLabels, wildcardsOver } from './match.ts';
import { openShiftRoute } from './openshift.ts';
import { service } from './service.ts';
import { ingressRoute, ingressRouteTcp } from './traefik.ts';

/** One line for each kind. */
const READERS: readonly Reader[] = [
  service,
  ingress,
  httpRoute,
  grpcRoute,
  tcpRoute,
  ingressRoute,
  ingressRouteTcp,
  virtualService,
  httpProxy,
  openShiftRoute,
];

/** The kinds that answer HTTP requests by host and path. */
export const HTTP_ROUTE_KINDS: readonly Kind[] = READERS.filter(
  (each) => ![service, tcpRoute, ingressRouteTcp].includes(each),
).map(({ kind }) => kind);

export const readerOf = (type: TypeMeta): Reader | undefined => READERS.find(({ kind }) => kind.is(type));

/** Only what a listener accepts is exposed. An object of a kind that has no reader exposes nothing. */
export function exposuresOf(object: KubeObject, context: ReadContext): Exposure[] {
  return readerOf(object)?.exposuresOf(object, context) ?? [];
}

/** The hosts that the object asks for, whether or not a listener accepts them. */
export function hostsOf(object: KubeObject, config: Config): string[] {
  return unique(readerOf(object)?.hostsOf?.(object, config) ?? []);
}

/**
 * Files an object by each host, alone and with each parent, and as `under` each wildcard that covers one. It is cached
 * because a view with a pending write asks for that object's keys at every search.
 */
const hostKeysOf = cached((object: KubeObject, config: Config) => {
  const hosts = hostsOf(object, config).map(wholeLabels);
  const parents = ['', ...(readerOf(object)?.parentIdsOf?.(object) ?? [])];
  const exact = parents.flatMap((parent) => hosts.map((host) => `${parent} ${host}`));
  const wider = hosts.flatMap(wildcardsOver);
  return unique([...exact, ...wider.map((pattern) => `under ${pattern}`)]);
});

/**
 * The objects that may serve a host in common with one of these. `exposuresOf` tells whether they do. With `parentId`,
 * a name finds only those that attach to that parent.
 */
export function routesSharing<T extends KubeObject>(
  hosts: readonly string[],
  kinds: readonly Kind<T>[],
  { view, config }: ReadContext,
  parentId = '',
): T[] {
  if (hosts.length === 0) return [];
  const wider = hosts.flatMap(patternsFor).map((host) => `${parentId} ${host}`);
  const narrower = hosts.filter(isWildcard).map((host) => `under ${wholeLabels(host)}`);
  const keys = unique([...wider, ...narrower]);
  const index: Index = { name: 'exposed-host', keysOf: (object) => hostKeysOf(object, config) };
  return unique(kinds.flatMap((kind) => view.list(kind, index, keys)));
}
