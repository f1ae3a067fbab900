// Reads and validates a Service's route annotations.
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { unique } from '../../core/maps.ts';
import { annotation, commaList, refOf } from '../../core/metadata.ts';
import { isDnsName } from '../../core/names.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { Problem } from '../../core/problem.ts';
import { durationMs } from '../../core/time.ts';
import { coversPath } from '../../exposure/match.ts';
import type { Service } from '../../kinds/index.ts';
import { ownRequest, pathsAskedBy } from '../allowlist/index.ts';
import { readBackends } from './backends.ts';
import { InvalidRoute } from './invalid-route.ts';
import { ROUTE_KIND_NAMES, routeKindNamed } from './kinds/index.ts';
import { readRouteAnnotations } from './route-annotations.ts';
import type { Route, RouteKind, RouteMatch } from './route.ts';
import { unsupportedSetting } from './settings.ts';
import { HOST_REMEDY, MAX_NAMES, PATH_REMEDY, readHost, readPath } from './syntax.ts';

const MAX_TIMEOUT = 24 * 3_600_000;

export function asksForRoute(object: KubeObject): boolean {
  return (kindNameOf(object) ?? 'none') !== 'none';
}

/** Returns the route that the Service asks for, or the first problem in its annotations. */
export function readRoute(service: Service, { view, config }: Context): Route | Problem {
  return InvalidRoute.caught(() => {
    const match = matchOf(service, config);
    const { kind } = match;
    const route = {
      ...match,
      stripPrefix: stripsPrefix(service, kind) && match.path !== '/',
      listedPaths: pathsAskedBy(ownRequest(service)).filter(
        (path) =>
          path !== match.path && coversPath({ path: match.path, pathType: 'Prefix' }, { path, pathType: 'Prefix' }),
      ),
      ...readBackends(service, kind, view),
      timeout: readTimeout(service, kind),
      tlsSecret: readName(service, kind, 'tlsSecret'),
      annotations: readRouteAnnotations(service, config),
    };
    kind.validate?.(service, route, view);
    return route;
  });
}

/** Returns undefined if the Service asks for no route, or for an invalid one. */
export function readMatch(service: Service, config: Config): RouteMatch | undefined {
  const match = asksForRoute(service) ? InvalidRoute.caught(() => matchOf(service, config)) : undefined;
  return match && 'kind' in match ? match : undefined;
}

function kindNameOf(object: KubeObject): string | undefined {
  return annotation(object, ANNOTATION.route)?.trim().toLowerCase();
}

function matchOf(service: Service, config: Config): RouteMatch {
  const kind = routeKindNamed(kindNameOf(service));
  if (!kind) throw new InvalidRoute(service, 'route', `use one of ${ROUTE_KIND_NAMES.join(', ')} or none`);
  const path = readPath(annotation(service, ANNOTATION.path) ?? '/');
  if (path === undefined) throw new InvalidRoute(service, 'path', PATH_REMEDY);
  const match = {
    kind,
    service: refOf(service),
    gateways: kind.gatewaysOf?.(service, config) ?? [],
    listener: readName(service, kind, 'listener'),
    ingressClass: readName(service, kind, 'ingressClass'),
    hosts: readHosts(service),
    path,
  };
  return kind.hostsOf ? { ...match, hosts: kind.hostsOf(service, match, config) } : match;
}

function readHosts(service: Service): string[] {
  const written = commaList(annotation(service, ANNOTATION.host));
  if (written.length === 1 && written[0] === '*') return [];
  if (written.length > MAX_NAMES) throw new InvalidRoute(service, 'host', `name at most ${MAX_NAMES} hosts`);
  const hosts = written.map(readHost);
  if (!hosts.every((host) => host !== undefined)) throw new InvalidRoute(service, 'host', HOST_REMEDY);
  return unique(hosts);
}

function stripsPrefix(service: Service, kind: RouteKind): boolean {
  const value = annotation(service, ANNOTATION.stripPrefix)?.trim().toLowerCase() ?? 'false';
  if (value === 'false') return false;
  if (value !== 'true') throw new InvalidRoute(service, 'stripPrefix', 'write true or false');
  if (!kind.settings.includes('stripPrefix')) throw unsupportedSetting(service, kind, 'stripPrefix');
  return true;
}

function readTimeout(service: Service, kind: RouteKind): Route['timeout'] {
  const written = annotation(service, ANNOTATION.timeout)?.trim();
  if (!written || !kind.settings.includes('timeout')) return undefined;
  const text = written === '0' ? '0s' : written;
  const milliseconds = /^(\d{1,5}(h|ms|m|s)){1,4}$/.test(text) ? durationMs(text) : undefined;
  if (milliseconds === undefined || milliseconds > MAX_TIMEOUT)
    throw new InvalidRoute(service, 'timeout', 'write a duration of up to 24h, such as 30s or 1m30s, or 0s for none');
  return { text, milliseconds };
}

/** Reads a setting whose value is a Kubernetes name. Returns undefined if it is unset, or the kind does not use it. */
function readName(
  service: Service,
  kind: RouteKind,
  setting: 'listener' | 'ingressClass' | 'tlsSecret',
): string | undefined {
  const name = annotation(service, ANNOTATION[setting])?.trim();
  if (!name || !kind.settings.includes(setting)) return undefined;
  if (!isDnsName(name)) throw new InvalidRoute(service, setting, 'write a valid name, in lower case');
  return name;
}
