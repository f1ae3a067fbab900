// The requests that one of Usher's policies denies to the clients outside its list.
import { same } from '../../../../core/diff.ts';
import { grouped, unique } from '../../../../core/maps.ts';
import { compareText } from '../../../../core/metadata.ts';
import { orOne } from '../../../../exposure/exposure.ts';
import { ANY_HOST, isWildcard } from '../../../../exposure/match.ts';
import type { AuthorizationPolicy } from '../../../../kinds/index.ts';

export type Rule = NonNullable<NonNullable<AuthorizationPolicy['spec']>['rules']>[number];
export type Operation = NonNullable<NonNullable<Rule['to']>[number]['operation']>;

/** The paths that are closed at a host. Each entry is exact, or a text that ends in `*`. */
export interface Region {
  /** If there are none, all paths are closed. */
  paths: readonly string[];
  /** The prefixes that have other lists, and the exact paths of solvers. */
  notPaths: readonly string[];
}

export interface Scope {
  /** Each name that is closed. */
  hosts: ReadonlyMap<string, Region>;
  /** If this is set, every other Host header is closed too, except these. They are exact, with or without a port. */
  allBut?: ReadonlySet<string>;
  /** What is closed at those other hosts. */
  rest: Region;
  /** These ports of the pods are left alone. */
  notPorts: readonly string[];
}

export function withoutPort(host: string): string {
  return host.toLowerCase().replace(/:(\*|\d+)$/, '');
}

/** Whether the scope closes a name, or every host that a wildcard stands for unless it is spared. */
export function closes({ hosts, allBut }: Scope, host: string): boolean {
  return hosts.has(host) || (allBut !== undefined && (isWildcard(host) || !allBut.has(host)));
}

/** What is closed at a host that the scope `closes`. */
export function regionAt({ hosts, rest }: Scope, host: string): Region {
  return hosts.get(host) ?? rest;
}

/** The entries that match a prefix in whole segments, as the Gateway API's `PathPrefix` does. */
export function segmentsOf(prefix: string): string[] {
  return [prefix, `${prefix}/*`];
}

/** The prefixes that the region leaves to other lists. */
export function prefixesLeftOut({ notPaths }: Region): string[] {
  return notPaths.filter((each) => each.endsWith('/*')).map((each) => each.slice(0, -2));
}

export function challengesIn(region: Region): string[] {
  const others = new Set(prefixesLeftOut(region).flatMap(segmentsOf));
  return region.notPaths.filter((each) => !others.has(each));
}

export function withChallenges(region: Region, challenges: readonly string[]): Region {
  return { ...region, notPaths: [...region.notPaths, ...challenges] };
}

/** Whether the region has all of a prefix, apart from the longer ones that it leaves out. */
export function closesPrefix({ paths, notPaths }: Region, prefix: string): boolean {
  const has = (entries: readonly string[], path: string): boolean =>
    entries.some((each) => (each.endsWith('*') ? path.startsWith(each.slice(0, -1)) : each === path));
  return (paths.length === 0 || (has(paths, prefix) && has(paths, `${prefix}/`))) && !has(notPaths, `${prefix}/`);
}

/** Whether the first region surely has all of the second, apart from solvers' paths. */
export function coversRegion(outer: Region, inner: Region): boolean {
  const leftOut = prefixesLeftOut(inner);
  return (
    (outer.paths.length === 0 || same(outer.paths, inner.paths)) &&
    prefixesLeftOut(outer).every((prefix) => leftOut.includes(prefix))
  );
}

export function ruleFor({ hosts, allBut, rest, notPorts }: Scope): Rule {
  const sorted = (key: keyof Operation, values: Iterable<string>): Operation => {
    const list = unique([...values]).sort();
    return list.length > 0 ? { [key]: list } : {};
  };
  const fieldsOf = ({ paths, notPaths }: Region): Operation => ({
    ...sorted('paths', paths),
    ...sorted('notPaths', notPaths),
  });
  // Istio compares a host with its port, while routing ignores the port.
  const withAnyPort = (host: string): string[] => [host, `${host}:*`];
  const names = [...hosts]
    .map(([host, region]) => ({ host, fields: fieldsOf(region), hasSolver: challengesIn(region).length > 0 }))
    .sort((a, b) => Number(a.hasSolver) - Number(b.hasSolver) || compareText(a.host, b.host));
  const alike = grouped(names.map((name) => [JSON.stringify(name.fields), name]));
  const operations: Operation[] = [
    ...[...alike.values()].map((all) => ({ hosts: all.flatMap(({ host }) => withAnyPort(host)), ...all[0]?.fields })),
    ...(allBut ? [{ hosts: [ANY_HOST], ...sorted('notHosts', allBut), ...fieldsOf(rest) }] : []),
  ];
  const ports = sorted('notPorts', notPorts);
  return { to: operations.map((operation) => ({ operation: { ...operation, ...ports } })) };
}

export function withScope(policy: AuthorizationPolicy, scope: Scope): AuthorizationPolicy {
  return { ...policy, spec: { ...policy.spec, rules: [ruleFor(scope)] } };
}

/** Reads back what `ruleFor` wrote. */
export function scopeOf({ spec }: AuthorizationPolicy): Scope {
  const operations = (spec?.rules ?? []).flatMap(({ to }) => orOne(to).map(({ operation = {} }) => operation));
  const catchAll = operations.find(({ hosts }) => hosts?.includes(ANY_HOST));
  const regionIn = ({ paths = [], notPaths = [] }: Operation = {}): Region => ({ paths, notPaths });
  const named = operations
    .filter((operation) => operation !== catchAll)
    .flatMap((operation) => (operation.hosts ?? []).map((host) => [withoutPort(host), regionIn(operation)] as const));
  return {
    hosts: new Map(named),
    allBut: catchAll && new Set(catchAll.notHosts),
    rest: regionIn(catchAll),
    notPorts: operations[0]?.notPorts ?? [],
  };
}

/** Closes all that either does. Solvers' paths and open ports follow from stored objects, of which `wanted` has the later view. */
export function coveringBoth(stored: Scope, wanted: Scope): Scope {
  const [before, after] = [stored.allBut, wanted.allBut];
  const hosts = [...wanted.hosts].map(([host, region]) => [host, joined(stored.hosts.get(host), region)] as const);
  return {
    hosts: new Map([...stored.hosts, ...hosts]),
    allBut: before && after ? new Set([...after].filter((host) => before.has(host))) : (before ?? after),
    rest: after ? joined(before && stored.rest, wanted.rest) : stored.rest,
    notPorts: wanted.notPorts,
  };
}

function joined(stored: Region | undefined, wanted: Region): Region {
  if (!stored) return wanted;
  const leftOut = prefixesLeftOut(wanted).filter((prefix) => prefixesLeftOut(stored).includes(prefix));
  return {
    paths: wanted.paths.length > 0 ? [...stored.paths, ...wanted.paths] : [],
    notPaths: [...leftOut.flatMap(segmentsOf), ...challengesIn(wanted)],
  };
}
