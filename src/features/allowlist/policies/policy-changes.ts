// The reconciler's writes to a stored route's policy objects. While one is missing its route is open, so each is stored
// before the route refers to it, and deleted after.
import { childrenOf, ownerOf, prune } from '../../../children/index.ts';
import type { Context } from '../../../core/context.ts';
import { MANAGED_BY, RECORD } from '../../../core/keys.ts';
import { grouped } from '../../../core/maps.ts';
import { controllerOf, describe, refOf, withAnnotation, withLabels } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { changeTo, inOrder, waitingOn, type Change, type ChildChange } from '../../../core/plan.ts';
import { policyTypesOf } from '../targets/index.ts';
import { orDenyAll } from '../vendor/deny-all.ts';
import type { AllowlistContext, Placement, PolicyType, Target } from '../vendor/output.ts';
import { hasPendingWrite, hasTimedOut, pendingWriteTo, withoutPendingWrite } from './pending-write.ts';
import { draftPolicy, hasWantedScope, listIn, templatesByPath, wantedPolicies, type WantedPolicy } from './wanted.ts';

/** How soon to look again at a route whose cached version is out of date. */
const STALE_RETRY_MS = 1000;

/** The writes that bring a route's policy objects in line, and remove those that it does not need. */
export function policyChanges<T extends KubeObject>(
  target: Target<T>,
  route: T,
  placements: readonly Placement<T>[],
  context: AllowlistContext,
): ChildChange[] {
  const owner = ownerOf(route);
  const wanted = wantedPolicies(route, placements, context);
  const types = policyTypesOf(target);
  const kinds = types.map(({ kind }) => kind);
  if (wanted.length === 0 && childrenOf(context.view, owner, kinds).length === 0) return [];
  const writeOf = (each: WantedPolicy): Change[] => {
    const { type, template, list, stored } = each;
    if (stored && cachedRouteIsStale(stored, target, route, context)) return [];
    const awaited = stored && awaitedPart(type, stored, route, context);
    const scope = (awaited && type.coverBoth?.(awaited, template)) ?? template;
    const policy = draftPolicy(owner, each, type.withList(scope, list.texts), context);
    return changeTo(stored, awaited ? policy : withoutPendingWrite(policy));
  };
  // A policy object that is in use gets new parts only once they are stored. Their writes bring about the next plan.
  const lacksParts = ({ type, template, stored }: WantedPolicy): boolean =>
    (type.partsOf?.(template) ?? []).some((name) => {
      const part = wanted.find((each) => each.template.metadata.name === name);
      return !part || (stored !== undefined && (!part.stored || writeOf(part).length > 0));
    });
  // Until then its own list loses the addresses that the new one lacks, so that no missing part holds up a revocation.
  const narrowingOf = ({ type, list, stored }: WantedPolicy): Change[] => {
    const admitted = stored && listIn(type, stored);
    if (!admitted || cachedRouteIsStale(stored, target, route, context)) return [];
    const kept = orDenyAll(admitted.intersect(list), context);
    return kept.covers(admitted) ? [] : changeTo(stored, type.withList(stored, kept.texts));
  };
  // A longer prefix may take requests over from a shorter one, which must not let more clients in there until then.
  const writes: ChildChange[] = [];
  for (const ofPath of grouped(wanted.map((each) => [each.path, each])).values()) {
    const longer = [...writes];
    for (const each of ofPath)
      for (const change of inOrder('first', lacksParts(each) ? narrowingOf(each) : writeOf(each)))
        writes.push(longer.length > 0 && mayOpenMore(each) ? waitingOn(longer, change) : change);
  }

  const partsInUse = new Set(wanted.flatMap(({ type, stored }) => (stored && type.partsOf?.(stored)) ?? []));
  const templates = wanted.map(({ template }) => template);
  const deletes = types.flatMap((type) =>
    prune(childrenOf(context.view, owner, [type.kind]), templates).filter(
      ({ before }) =>
        before &&
        !partsInUse.has(refOf(before).name) &&
        !isAwaited(type, before, route, context) &&
        !cachedRouteIsStale(before, target, route, context),
    ),
  );
  return [...writes, ...inOrder('last', deletes)];
}

/** A revocation only narrows a list, so it waits for nothing. */
function mayOpenMore(wanted: WantedPolicy): boolean {
  const { type, list, stored } = wanted;
  if (!type.attachesItself || !stored) return false;
  return !hasWantedScope(wanted) || !listIn(type, stored)?.covers(list);
}

/** Whether a policy object that no stored route asks for stays, since a write that needs it may still be stored. */
export function isAwaited(
  type: PolicyType,
  policy: KubeObject,
  route: KubeObject | undefined,
  context: Context,
): boolean {
  return awaitedPart(type, policy, route, context) === policy;
}

/** What was prepared for a write that may still be stored. It goes as soon as another route's clients come under it. */
function awaitedPart(
  type: PolicyType,
  policy: KubeObject,
  route: KubeObject | undefined,
  context: Context,
): KubeObject | undefined {
  if (type.awaitsSuccessor?.(policy, context)) return policy;
  const write = pendingWriteTo(route, policy);
  if (!write || hasTimedOut(policy, context.clock)) return undefined;
  return write.generated && type.coverBoth ? policy : type.unusedPart(policy, context);
}

/**
 * Whether the policy object may have been written for a later version of its route than the cache has. The two arrive
 * through different watches, and a plan from the older route would undo that.
 */
function cachedRouteIsStale<T extends KubeObject>(
  policy: KubeObject,
  target: Target<T>,
  route: T,
  { view, clock }: Context,
): boolean {
  const { uid = route.metadata.uid } = controllerOf(policy) ?? {};
  if (!hasPendingWrite(policy) && uid === route.metadata.uid) return false;
  const { namespace, name } = refOf(route);
  const isStale =
    view.getLatest(target.kind, namespace, name)?.metadata.resourceVersion !== route.metadata.resourceVersion;
  if (isStale) clock.requeueAt(clock.now + STALE_RETRY_MS);
  return isStale;
}

/** The writes that leave a route's policy objects to the user, less what was prepared for a write that never came. */
export function handOverPolicies<T extends KubeObject>(
  target: Target<T>,
  route: T,
  paths: readonly string[],
  context: AllowlistContext,
): ChildChange[] {
  const needed = templatesByPath(target.outputs, paths, route, context);
  const templates = new Map(needed.map((each) => [describe(each), each]));
  const handOver = (type: PolicyType, policy: KubeObject): Change[] => {
    const template = hasPendingWrite(policy) ? templates.get(describe(policy)) : policy;
    if (!template) return prune([policy]);
    const kept = type.withList({ ...policy, ...template, metadata: policy.metadata }, type.listOf(policy) ?? []);
    const unlabelled = withLabels(withoutPendingWrite(kept), { [MANAGED_BY]: undefined });
    return changeTo(policy, withAnnotation(unlabelled, RECORD.source, undefined));
  };
  const writes = policyTypesOf(target).flatMap((type) =>
    childrenOf(context.view, ownerOf(route), [type.kind]).flatMap((policy) => handOver(type, policy)),
  );
  return inOrder('first', writes);
}
