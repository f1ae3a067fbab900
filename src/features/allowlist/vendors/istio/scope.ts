// The requests that one of Usher's policies denies to the clients outside its list.
import { orOne } from '../../../../exposure/exposure.ts';
import { ANY_HOST, isWildcard } from '../../../../exposure/match.ts';
import type { AuthorizationPolicy } from '../../../../kinds/index.ts';

export type Rule = NonNullable<NonNullable<AuthorizationPolicy['spec']>['rules']>[number];
export type Operation = NonNullable<NonNullable<Rule['to']>[number]['operation']>;

export interface Scope {
  /** Each name that is closed, with the exact paths that stay open there. */
  hosts: ReadonlyMap<string, readonly string[]>;
  /** If this is set, every other Host header is closed too, except these. They are exact, with or without a port. */
  allBut?: ReadonlySet<string>;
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

export function ruleFor({ hosts, allBut, notPorts }: Scope): Rule {
  const sorted = (key: keyof Operation, values: Iterable<string>): Operation => {
    const list = [...new Set(values)].sort();
    return list.length > 0 ? { [key]: list } : {};
  };
  // Istio compares a host with its port, while routing ignores the port.
  const withAnyPort = (host: string): string[] => [host, `${host}:*`];
  const names = [...hosts.keys()].sort();
  const whole = names.filter((host) => hosts.get(host)?.length === 0);
  const operations: Operation[] = [
    ...(whole.length > 0 ? [{ hosts: whole.flatMap(withAnyPort) }] : []),
    ...names
      .filter((host) => hosts.get(host)?.length)
      .map((host) => ({ hosts: withAnyPort(host), ...sorted('notPaths', hosts.get(host) ?? []) })),
    ...(allBut ? [{ hosts: [ANY_HOST], ...sorted('notHosts', allBut) }] : []),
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
  const named = operations
    .filter((operation) => operation !== catchAll)
    .flatMap(({ hosts = [], notPaths = [] }) => hosts.map((host) => [withoutPort(host), notPaths] as const));
  return {
    hosts: new Map(named),
    allBut: catchAll && new Set(catchAll.notHosts),
    notPorts: operations[0]?.notPorts ?? [],
  };
}

/** Closes the hosts of both. Open paths and ports follow from stored objects, of which `wanted` has the later view. */
export function coveringBoth(stored: Scope, wanted: Scope): Scope {
  const [before, after] = [stored.allBut, wanted.allBut];
  return {
    hosts: new Map([...stored.hosts, ...wanted.hosts]),
    allBut: before && after ? new Set([...after].filter((host) => before.has(host))) : (before ?? after),
    notPorts: wanted.notPorts,
  };
}
