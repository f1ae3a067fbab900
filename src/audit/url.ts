// Answers `--url`: the paths that can answer it, each with the others through which more clients get there.
import type { Context } from '../core/context.ts';
import type { Kind } from '../core/kind.ts';
import { grouped, unique } from '../core/maps.ts';
import { keyOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { hostsOf, routesSharing } from '../exposure/index.ts';
import { ANY_HOST, covers } from '../exposure/match.ts';
import { admitsMore, routesAnswering, type Answer, type ContestedPath, type Url } from '../features/allowlist/index.ts';
import { ApisixRoute, IngressRouteTCP, Mapping, TLSRoute, TransportServer, VirtualServer } from '../kinds/index.ts';

/** Gets all paths of an object, and returns those by which to judge it. */
export type PathChoice = (all: () => ContestedPath[]) => readonly ContestedPath[];

/** These may answer a URL, and Usher does not read their hosts. */
const KINDS_WITHOUT_HOSTS: readonly Kind[] = [ApisixRoute, Mapping, TLSRoute, TransportServer, VirtualServer];

export function pathsAnswering(url: Url, context: Context): Map<KubeObject, PathChoice> {
  const answers = routesAnswering(url, context);
  const choices = url.path === undefined ? atHost(answers, url) : atPath(answers, context);
  for (const route of routesTakingTls(url, context)) choices.set(route, () => []);
  return choices;
}

/** The kinds among these objects of which Usher cannot tell whether they answer a URL. */
export function kindsLeftOut(objects: readonly KubeObject[]): string[] {
  return KINDS_WITHOUT_HOSTS.filter((kind) => objects.some((each) => kind.is(each))).map(({ kind }) => kind);
}

/** Traefik gives a connection to a TCP router for its server name before any path is known. */
function routesTakingTls({ scheme, host }: Url, context: Context): KubeObject[] {
  if (scheme === 'http') return [];
  return routesSharing([host], [IngressRouteTCP], context).filter((route) =>
    hostsOf(route, context.config).some((name) => name !== ANY_HOST && covers(name, host)),
  );
}

/** The routes of a host need not have a URL in common, so each path is judged as in an audit of everything. */
function atHost(answers: readonly Answer[], { host }: Url): Map<KubeObject, PathChoice> {
  const choice: PathChoice = (all) => all().filter(({ served }) => served.hosts.some((each) => covers(each, host)));
  return new Map(answers.map(({ route }) => [route, choice]));
}

function atPath(answers: readonly Answer[], context: Context): Map<KubeObject, PathChoice> {
  const leadingTo = grouped(answers.flatMap((answer) => backendsOf(answer).map((key) => [key, answer] as const)));
  const rivalsOf = (own: Answer): Answer[] =>
    own.dropped
      ? unique([...leadingTo.values()].flat())
      : unique(backendsOf(own).flatMap((key) => leadingTo.get(key) ?? []));
  const byRoute = grouped(
    answers.map((served) => {
      const undercutBy = rivalsOf(served).filter(
        (other) =>
          (other.route !== served.route || served.dropped !== undefined) &&
          admitsMore(other.admits, served.admits, context),
      );
      return [served.route, { served, undercutBy }] as const;
    }),
  );
  return new Map([...byRoute].map(([route, paths]) => [route, () => paths]));
}

function backendsOf({ rule }: Answer): string[] {
  return rule.backends.map(keyOf);
}

export function printUrl({ scheme, host, port, path = '' }: Url): string {
  return `${scheme ? `${scheme}://` : ''}${host}${port ? `:${port}` : ''}${path}`;
}
