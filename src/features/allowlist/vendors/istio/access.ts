// Who gets in at a stored route, under its own policies and the user's.
import type { Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { grouped, memoized } from '../../../../core/maps.ts';
import { label } from '../../../../core/metadata.ts';
import { AuthorizationPolicy } from '../../../../kinds/index.ts';
import type { AddressList } from '../../addresses/address-list.ts';
import { OTHER_PATHS } from '../../request/paths.ts';
import { recordedPaths } from '../../vendor/by-path.ts';
import { anyOf } from '../../vendor/list-in-force.ts';
import type { Access } from '../../vendor/output.ts';
import { hostsIn, REVISION } from './authorization-policy.ts';
import { bindingsOf, byGateway, type Binding, type IstioRoute } from './bindings.ts';
import { admittedTo, usersPoliciesOn } from './in-force.ts';
import { storedPoliciesOn, type StoredPolicy } from './policy.ts';
import { reasonsToMissPods } from './proxies.ts';
import { closesPrefix, prefixesLeftOut, regionAt, ruleFor } from './scope.ts';
import { takenIn } from './wildcard.ts';

import { routeOutput } from './route.ts';

/** One of the route's policies as `admittedTo` can read it, and whether that holds for a binding at a prefix. */
interface OwnPolicy {
  policy: AuthorizationPolicy;
  holds: (binding: Binding, prefix: string) => boolean;
}

/** A policy that is as Usher wrote it is given as one for every host and path. Any other is read like one of the user's. */
function ownPolicyFor(
  route: IstioRoute,
  { policy, scope }: StoredPolicy,
  bindings: readonly Binding[],
  context: Context,
): OwnPolicy {
  const [rule, ...more] = policy.spec?.rules ?? [];
  if (more.length > 0 || !same(rule?.to, ruleFor(scope).to)) return { policy, holds: () => true };
  const isTakenIn = takenIn(scope, route, bindings, context);
  return {
    policy: { ...policy, spec: { ...policy.spec, rules: [{ ...rule, to: undefined }] } },
    holds: (binding, prefix) => isTakenIn(binding) && closesPrefix(regionAt(scope, binding.host), prefix),
  };
}

/** The prefixes at which the stored policies differ. A public one has no policy, and shows only where another leaves it out. */
function prefixesIn(stored: readonly StoredPolicy[]): Set<string> {
  const regions = stored.flatMap(({ scope }) => [scope.rest, ...scope.hosts.values()]);
  return new Set([...recordedPaths(...stored.map(({ policy }) => policy)), ...regions.flatMap(prefixesLeftOut)]);
}

/** Who gets in through each of the route's gateways, at each prefix. */
export function accessOf<T extends IstioRoute>(route: T, context: Context): Access<T>[] {
  const named = memoized((policy: AuthorizationPolicy) => new Set(hostsIn(policy)));
  const output = routeOutput<T>();
  const storedOn = storedPoliciesOn(route, context);
  const gateways = [...byGateway(bindingsOf(route, context).bindings)];
  const prefixes = [...prefixesIn(gateways.flatMap(([gateway]) => storedOn(gateway)))];
  const parts = gateways.flatMap(([gateway, bindings]) => {
    const users = usersPoliciesOn(gateway, context);
    const own = storedOn(gateway)
      .filter(
        ({ policy }) => label(policy, REVISION) === undefined && reasonsToMissPods(gateway, context.view).length === 0,
      )
      .map((each) => ownPolicyFor(route, each, bindings, context));
    const admittedAt = (prefix: string): AddressList | undefined => {
      const alike = grouped(
        bindings.map((each) => [own.map(({ holds }) => Number(holds(each, prefix))).join(''), each]),
      );
      const lists = [...alike].map(([marks, some]) => {
        const holding = own.filter((_, i) => marks[i] === '1').map(({ policy }) => policy);
        return admittedTo(some, { ...users, certain: [...users.certain, ...holding] });
      });
      return anyOf(lists);
    };
    const part = {
      hosts: bindings.map(({ host }) => host),
      output,
      // Lists add up, so one for a whole gateway does not take the place of a private Namespace's. One for the host does.
      usersPolicies: admittedTo(bindings, users, (policy, host) => named(policy).has(host)),
      behind: users.certain.filter(
        (each) => named(each).size === 0 || bindings.some(({ host }) => named(each).has(host)),
      ),
    };
    return prefixes.map((prefix) => ({
      ...part,
      path: prefix === OTHER_PATHS ? undefined : prefix,
      admits: admittedAt(prefix),
    }));
  });
  return parts.length > 0 ? parts : [{ output, admits: undefined }];
}
