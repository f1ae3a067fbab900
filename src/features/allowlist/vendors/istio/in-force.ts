// Who gets past the AuthorizationPolicies on a gateway: those whom no DENY rule matches, and, if there is any ALLOW
// policy, some ALLOW rule does. Where that is in doubt, the answer is the wider one.
import { sourceOf } from '../../../../children/index.ts';
import { idOf } from '../../../../core/cached.ts';
import type { Context } from '../../../../core/context.ts';
import { grouped, memoized, unique } from '../../../../core/maps.ts';
import { label, refOf } from '../../../../core/metadata.ts';
import type { Strings } from '../../../../core/objects.ts';
import type { Index } from '../../../../core/view.ts';
import { orOne } from '../../../../exposure/exposure.ts';
import { commonHost, isWildcard } from '../../../../exposure/match.ts';
import { AuthorizationPolicy, Gateway } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { otherFields } from '../../vendor/in-place.ts';
import { allOf, anyOf, strictEntries } from '../../vendor/list-in-force.ts';
import { actionOf, isDryRun, refsOf, REVISION } from './authorization-policy.ts';
import type { Binding } from './bindings.ts';
import { foreignServicesOf, listensOnItsOwnPorts } from './gateway-service.ts';
import { maySelectSamePods, selectorOf, type AnyGateway } from './proxies.ts';
import type { Operation, Rule } from './scope.ts';

/** The user's policies, by their namespace and by each label that they select. Those that allow are also under `ALLOW`. */
const USERS_OWN: Index<AuthorizationPolicy> = {
  name: 'users-own',
  keysOf(policy) {
    if (sourceOf(policy) !== undefined) return [];
    return [refOf(policy).namespace, ...pairsOf(labelsOf(policy)), ...(actionOf(policy) === 'ALLOW' ? ['ALLOW'] : [])];
  },
};

function labelsOf({ spec }: AuthorizationPolicy): Strings {
  return spec?.selector?.matchLabels ?? {};
}

function pairsOf(labels: Strings): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

export interface Applying {
  /** These apply to the gateway's pods. */
  certain: readonly AuthorizationPolicy[];
  /** These do or may, depending on the pods' labels and namespace, which Usher does not see. */
  possible: readonly AuthorizationPolicy[];
  /** A policy's ports are the pods', and these are known to be the listeners'. */
  knowsPorts: boolean;
}

export function usersPoliciesOn(gateway: AnyGateway, { view, config }: Context): Applying {
  const { namespace, name } = refOf(gateway);
  const labels = Gateway.is(gateway) ? {} : selectorOf(gateway);
  const isTarget = (policy: AuthorizationPolicy): boolean =>
    Gateway.is(gateway) &&
    refOf(policy).namespace === namespace &&
    refsOf(policy).some((ref) => ref.group === Gateway.group && ref.kind === Gateway.kind && ref.name === name);
  const maySelect = (policy: AuthorizationPolicy): boolean =>
    refsOf(policy).length === 0 && maySelectSamePods(labelsOf(policy), labels);
  const mustSelect = (policy: AuthorizationPolicy): boolean =>
    !Gateway.is(gateway) &&
    refOf(policy).namespace === config.istioRootNamespace &&
    Object.keys(labelsOf(policy)).every((key) => key in labels);

  const found = (keys: readonly string[]): AuthorizationPolicy[] =>
    unique(keys.flatMap((key) => view.list(AuthorizationPolicy, USERS_OWN, key))).filter(
      (policy) => isTarget(policy) || maySelect(policy),
    );
  const keys = [namespace, config.istioRootNamespace, ...pairsOf(labels)];
  const near = found(keys);
  const hasItsLabel = Gateway.is(gateway) && near.length > 0 && foreignServicesOf(gateway, view).length === 0;
  // Usher cannot tell which revision of istiod the pods follow.
  const certain = near.filter(
    (policy) => label(policy, REVISION) === undefined && ((hasItsLabel && isTarget(policy)) || mustSelect(policy)),
  );
  // The pods of Istio's own Gateway may be in any namespace, where another ALLOW policy lets more clients in.
  const restsOnAllow = !Gateway.is(gateway) && certain.some((policy) => actionOf(policy) === 'ALLOW');
  return {
    certain,
    possible: restsOnAllow ? found([...keys, 'ALLOW']) : near,
    knowsPorts: Gateway.is(gateway) && certain.length > 0 && listensOnItsOwnPorts(gateway, view),
  };
}

/** One operation of a rule, with only those of its hosts that have one name. */
interface Part {
  policy: AuthorizationPolicy;
  rule: Rule;
  operation: Operation;
}

/** Returns a function that finds the parts that may match a host, so that no host is compared with all of them. */
function partsOf(policies: readonly AuthorizationPolicy[]): (host: string) => Part[] {
  // The name is empty for a pattern, and where there are no hosts.
  const nameOf = (host: string): string => /^([^:*]*)(:|$)/.exec(host)?.[1] ?? '';
  const split = (part: Part): [string, Part][] => {
    const hosts = (part.operation.hosts ?? []).map((host) => host.toLowerCase());
    const names = [...grouped(hosts.map((host) => [nameOf(host), host]))];
    if (names.length === 0) return [['', part]];
    return names.map(([name, own]) => [name, { ...part, operation: { ...part.operation, hosts: own } }]);
  };
  const rules = policies.flatMap((policy) => (policy.spec?.rules ?? []).map((rule) => ({ policy, rule })));
  const byName = grouped(
    rules.flatMap((each) => orOne(each.rule.to).flatMap(({ operation = {} }) => split({ ...each, operation }))),
  );
  const all = [...byName.values()].flat();
  return (host) => (isWildcard(host) ? all : [...(byName.get('') ?? []), ...(byName.get(host) ?? [])]);
}

/**
 * Who gets in through any of one gateway's bindings. Returns undefined if any address can. A policy that is certain counts
 * as such only for the hosts for which `holdsFor` is true.
 */
export function admittedTo(
  bindings: readonly Binding[],
  { certain, possible, knowsPorts }: Applying,
  holdsFor: (policy: AuthorizationPolicy, host: string) => boolean = () => true,
): AddressList | undefined {
  const having = (action: string, policies: readonly AuthorizationPolicy[]): AuthorizationPolicy[] =>
    policies.filter((policy) => actionOf(policy) === action && !isDryRun(policy));
  const [denying, allowing] = [partsOf(having('DENY', certain)), partsOf(having('ALLOW', possible))];
  const certainAllows = having('ALLOW', certain);
  const sparedBy = memoized(({ from = [] }: Rule) =>
    allOf(
      from.map(({ source = {} }) =>
        hasOnly(source, 'notRemoteIpBlocks') ? strictEntries(source.notRemoteIpBlocks) : undefined,
      ),
    ),
  );
  const allowedBy = memoized(({ from }: Rule) =>
    anyOf(orOne(from).map(({ source }) => strictEntries(source?.remoteIpBlocks ?? source?.ipBlocks))),
  );

  // Most hosts and ports meet the same lists, which are then combined only once.
  const results = new Map<string, AddressList | undefined>();
  for (const { host, ports } of bindings) {
    const denies = denying(host).filter(({ policy }) => holdsFor(policy, host));
    const allows = certainAllows.some((policy) => holdsFor(policy, host))
      ? unique(
          allowing(host)
            .filter((part) => matchesSomeOf(host, part))
            .map(({ rule }) => allowedBy(rule)),
        )
      : [undefined];
    const dependsOnPort = knowsPorts && denies.some(({ operation }) => operation.ports ?? operation.notPorts);
    for (const port of dependsOnPort ? ports : [undefined]) {
      const spared = unique(denies.filter((part) => matchesAllOf(host, port, part)).map(({ rule }) => sparedBy(rule)));
      const key = `${spared.map(idOf).join()} ${allows.map(idOf).join()}`;
      if (!results.has(key))
        results.set(key, allOf([...spared, allows.length > 0 ? anyOf(allows) : AddressList.EMPTY]));
    }
  }
  return anyOf([...results.values()]);
}

const hasOnly = (fields: object, ...keys: string[]): boolean => otherFields(fields, ...keys).length === 0;

/** Whether the part applies to every request for the host, whatever port its Host header names. `port` is the pods', if known. */
function matchesAllOf(host: string, port: number | undefined, { rule, operation }: Part): boolean {
  const { hosts = ['*'], ports, notPorts } = operation;
  const isOnPort =
    port === undefined
      ? !ports && !notPorts
      : (ports?.includes(String(port)) ?? true) && !notPorts?.includes(String(port));
  const matches = (text: string): boolean =>
    hosts.some((each) => each === text || (each.endsWith('*') && text.startsWith(each.slice(0, -1))));
  const isEveryHost = hosts.includes('*') || (!isWildcard(host) && matches(host) && matches(`${host}:`));
  return isEveryHost && isOnPort && hasOnly(rule, 'from', 'to') && hasOnly(operation, 'hosts', 'ports', 'notPorts');
}

function matchesSomeOf(host: string, { operation: { hosts = [] } }: Part): boolean {
  const mayMatch = (pattern: string): boolean =>
    /^\*\d*$/.test(pattern) ||
    commonHost(pattern.replace(/:.*/, ''), host) !== undefined ||
    (pattern.endsWith('*') && host.startsWith(pattern.slice(0, -1)));
  return isWildcard(host) || hosts.length === 0 || hosts.some(mayMatch);
}
