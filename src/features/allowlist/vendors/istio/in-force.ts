// Who gets past the AuthorizationPolicies on a gateway: those whom no DENY rule matches, and, if there is any ALLOW
// policy, some ALLOW rule does. Where that is in doubt, the answer is the wider one.
import { sourceOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import { refOf } from '../../../../core/metadata.ts';
import type { Strings } from '../../../../core/objects.ts';
import type { Index } from '../../../../core/view.ts';
import { AuthorizationPolicy, Gateway } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { commonHost } from '../../vendor/gateway-parents.ts';
import { allOf, anyOf, strictList } from '../../vendor/list-in-force.ts';
import { actionOf, isDryRun, orOne, type Rule } from './authorization-policy.ts';
import type { Binding } from './bindings.ts';
import { maySelectSamePods, selectorOf, type AnyGateway } from './proxies.ts';

/** The user's policies, by their namespace and by each label that they select. */
const USERS_OWN: Index<AuthorizationPolicy> = {
  name: 'users-own',
  keysOf: (policy) => (sourceOf(policy) === undefined ? [refOf(policy).namespace, ...pairsOf(labelsOf(policy))] : []),
};

function labelsOf({ spec }: AuthorizationPolicy): Strings {
  return spec?.selector?.matchLabels ?? {};
}

function pairsOf(labels: Strings): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

function refsOf({ spec }: AuthorizationPolicy): { group?: string; kind?: string; name?: string }[] {
  return [spec?.targetRef ?? [], spec?.targetRefs ?? []].flat();
}

export interface Applying {
  /** These apply to the gateway's pods. */
  certain: readonly AuthorizationPolicy[];
  /** These do or may, depending on the pods' labels and namespace, which Usher does not see. */
  possible: readonly AuthorizationPolicy[];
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

  const keys = [namespace, config.istioRootNamespace, ...pairsOf(labels)];
  const candidates = new Set(keys.flatMap((key) => view.list(AuthorizationPolicy, USERS_OWN, key)));
  const possible = [...candidates].filter((policy) => isTarget(policy) || maySelect(policy));
  return { possible, certain: possible.filter((policy) => isTarget(policy) || mustSelect(policy)) };
}

/** Returns undefined if any address can get in. */
export function admittedTo(binding: Binding, { certain, possible }: Applying): AddressList | undefined {
  const having = (action: string, policies: readonly AuthorizationPolicy[]): AuthorizationPolicy[] =>
    policies.filter((policy) => actionOf(policy) === action && !isDryRun(policy));
  const rulesOf = (policies: readonly AuthorizationPolicy[]): Rule[] =>
    policies.flatMap(({ spec }) => spec?.rules ?? []);
  const read = (texts: readonly string[] = []): AddressList | undefined => strictList(texts.join(','));

  const spared = rulesOf(having('DENY', certain))
    .filter((rule) => matchesAllOf(binding, rule))
    .flatMap(({ from = [] }) => from)
    .map(({ source = {} }) => (hasOnly(source, 'notRemoteIpBlocks') ? read(source.notRemoteIpBlocks) : undefined));
  if (having('ALLOW', certain).length === 0) return allOf(spared);

  const allowed = rulesOf(having('ALLOW', possible))
    .filter((rule) => matchesSomeOf(binding, rule))
    .flatMap(({ from }) => orOne(from))
    .map(({ source }) => read(source?.remoteIpBlocks ?? source?.ipBlocks));
  return allOf([...spared, allowed.length > 0 ? anyOf(allowed) : AddressList.EMPTY]);
}

function hasOnly(fields: object, ...keys: string[]): boolean {
  return Object.entries(fields).every(([key, value]) => value === undefined || keys.includes(key));
}

/** Whether the rule applies to every request for the host, whatever port its Host header names. */
function matchesAllOf({ host, port }: Binding, rule: Rule): boolean {
  const covers = (patterns: readonly string[], text: string): boolean =>
    patterns.some((each) => each === text || (each.endsWith('*') && text.startsWith(each.slice(0, -1))));
  return (
    hasOnly(rule, 'from', 'to') &&
    orOne(rule.to).some(({ operation = {} }) => {
      const { hosts = ['*'], ports = [String(port)] } = operation;
      const patterns = hosts.map((each) => each.toLowerCase());
      const isEveryHost =
        patterns.includes('*') || (!host.startsWith('*') && covers(patterns, host) && covers(patterns, `${host}:`));
      return hasOnly(operation, 'hosts', 'ports') && ports.includes(String(port)) && isEveryHost;
    })
  );
}

function matchesSomeOf({ host }: Binding, { to }: Rule): boolean {
  const mayMatch = (pattern: string): boolean =>
    host.startsWith('*') ||
    /^\*\d*$/.test(pattern) ||
    commonHost(pattern.replace(/:.*/, ''), host) !== undefined ||
    (pattern.endsWith('*') && host.startsWith(pattern.slice(0, -1)));
  return orOne(to).some(
    ({ operation }) => !operation?.hosts?.length || operation.hosts.some((each) => mayMatch(each.toLowerCase())),
  );
}
