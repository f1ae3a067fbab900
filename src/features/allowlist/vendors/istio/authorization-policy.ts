// Reads and writes the list in an AuthorizationPolicy.
import type { Kind } from '../../../../core/kind.ts';
import { unique } from '../../../../core/maps.ts';
import { annotation, refOf } from '../../../../core/metadata.ts';
import { sample } from '../../../../core/problem.ts';
import { orOne } from '../../../../exposure/exposure.ts';
import { AuthorizationPolicy, Gateway, Service } from '../../../../kinds/index.ts';
import { isOn } from '../../vendor/annotation.ts';
import { inPlace, otherFields } from '../../vendor/in-place.ts';
import type { Obstacle, PolicyType } from '../../vendor/output.ts';
import { listOfRules } from '../../vendor/policy-object.ts';
import { coveringBoth, scopeOf, withoutPort, withScope, type Rule } from './scope.ts';

const DRY_RUN = 'istio.io/dry-run';
/** An istiod of any other revision ignores an object with this label. */
export const REVISION = 'istio.io/rev';

export function isDryRun(policy: AuthorizationPolicy): boolean {
  return isOn(annotation(policy, DRY_RUN));
}

export function actionOf({ spec }: AuthorizationPolicy): string {
  return spec?.action ?? 'ALLOW';
}

export function refsOf({ spec }: AuthorizationPolicy): { group?: string; kind?: string; name?: string }[] {
  return [spec?.targetRef ?? [], spec?.targetRefs ?? []].flat();
}

function fieldOf(policy: AuthorizationPolicy): 'remoteIpBlocks' | 'notRemoteIpBlocks' {
  return actionOf(policy) === 'DENY' ? 'notRemoteIpBlocks' : 'remoteIpBlocks';
}

/** The hosts that the policy's rules name, without ports. */
export function hostsIn({ spec }: AuthorizationPolicy): string[] {
  const hosts = (spec?.rules ?? []).flatMap(({ to = [] }) => to.flatMap(({ operation }) => operation?.hosts ?? []));
  return unique(hosts.map(withoutPort));
}

export const authorizationPolicy: Omit<PolicyType<AuthorizationPolicy>, 'unusedPart'> = {
  kind: AuthorizationPolicy,
  attachesItself: true,
  lockedAnnotations: [DRY_RUN],
  lockedLabels: [REVISION],
  listOf(policy) {
    const sources = orOne(policy.spec?.rules).flatMap(({ from }) => orOne(from));
    return listOfRules(sources.map(({ source }) => source?.[fieldOf(policy)]));
  },
  withList(policy, list) {
    const rules = orOne(policy.spec?.rules).map((rule) => ({
      ...rule,
      from: orOne(rule.from).map(({ source }) => ({ source: { ...source, [fieldOf(policy)]: list } })),
    }));
    return { ...policy, spec: { ...policy.spec, rules } };
  },
  coverBoth: (stored, wanted) => withScope(wanted, coveringBoth(scopeOf(stored), scopeOf(wanted))),
};

function hasPlaceForList({ from }: Rule): boolean {
  return from?.some(({ source }) => source?.notRemoteIpBlocks !== undefined) === true;
}

/** The fields by which a rule tells clients apart, other than the list. */
function otherConditionsOf(rule: Rule): string[] {
  const inSources = (rule.from ?? []).flatMap(({ source }) => otherFields(source, 'notRemoteIpBlocks'));
  return unique([...inSources, ...otherFields(rule, 'from', 'to')]);
}

/** A DENY rule matches only where all of its parts do, so a list beside another condition weakens both. */
function weakenedRuleObstacles(rules: readonly Rule[]): Obstacle[] {
  const someHaveList = rules.some(hasPlaceForList);
  return rules.flatMap((rule, i) => {
    const conditions = otherConditionsOf(rule).join(', ');
    if (conditions !== '')
      return {
        message: `spec.rules[${i}]: a client would have to pass only one of ${conditions} and the list; put the request on a DENY policy of its own`,
      };
    if (!someHaveList || hasPlaceForList(rule)) return [];
    return {
      message: `spec.rules[${i}] denies everyone, and would let the list in; move it to another policy, or give it a source with notRemoteIpBlocks`,
    };
  });
}

export const usersAuthorizationPolicy = inPlace<AuthorizationPolicy>({
  ...authorizationPolicy,
  key: 'spec.rules.from.source',
  withList(policy, list) {
    const filled = authorizationPolicy.withList(policy, list);
    const written = orOne(policy.spec?.rules);
    if (actionOf(policy) !== 'DENY' || !written.some(hasPlaceForList)) return filled;
    // A list that is stored follows its providers even beside an obstacle, and must not spread to the other rules.
    const rules = filled.spec?.rules?.map((rule, i) =>
      written[i] && !hasPlaceForList(written[i]) ? written[i] : rule,
    );
    return { ...filled, spec: { ...filled.spec, rules } };
  },
  whyUnused(policy, { view }) {
    const { namespace } = refOf(policy);
    const targets = refsOf(policy);
    const isMissing = ({ kind, name = '' }: (typeof targets)[number]): boolean =>
      [Gateway, Service].some((each: Kind) => each.kind === kind && !view.get(each, namespace, name));
    if (targets.length === 0 || !targets.every(isMissing)) return undefined;
    const names = sample(targets.map(({ kind, name }) => `${kind} ${name}`));
    return `its namespace has no ${names}, and Istio looks for a target only there`;
  },
  obstacles(policy): Obstacle[] {
    const action = actionOf(policy);
    if (action !== 'ALLOW' && action !== 'DENY')
      return [{ message: `spec.action: ${action} keeps nobody out by address; set it to ALLOW or DENY` }];
    if (isDryRun(policy)) return [{ message: `${DRY_RUN} switches the policy off; remove that annotation` }];
    // Only a trailing `*` matches any port, and Istio takes one `*` in a host.
    const isPassed = (hosts: ReadonlySet<string>): boolean =>
      !hosts.has('*') &&
      [...hosts].some(
        (host) => host.startsWith('*') || !(host.endsWith('*') || hosts.has(`${host.replace(/:\d+$/, '')}:*`)),
      );
    const denyRules = action === 'DENY' ? (policy.spec?.rules ?? []) : [];
    const operations = denyRules.flatMap(({ to = [] }) => to);
    const message =
      'spec.rules: a client gets past these hosts by adding a port to its Host header; name each as both HOST and HOST:*, without a wildcard in front';
    return operations.some(({ operation }) => isPassed(new Set(operation?.hosts)))
      ? [{ message }]
      : weakenedRuleObstacles(denyRules);
  },
});
