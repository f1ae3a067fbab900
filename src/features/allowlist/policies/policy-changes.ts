// The writes to an object's policy objects. While one is missing its route is open, so each is stored before the object
// that needs it, and deleted after.
import { childrenOf, draft, ownerOf, prune } from '../../../children/index.ts';
import type { Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { MANAGED_BY, RECORD } from '../../../core/keys.ts';
import { annotation, controllerOf, refOf, withAnnotations, withLabels } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { changeTo, type Change, type ChildChange } from '../../../core/plan.ts';
import type { AddressList } from '../addresses/address-list.ts';
import type { Placement } from '../decide/fill.ts';
import { orDenyAll } from '../vendor/deny-all.ts';
import { strictList } from '../vendor/list-in-force.ts';
import type { PolicyType, Target } from '../vendor/output.ts';
import { isPolicyOf, storedAs } from '../vendor/policy-object.ts';
import { awaitsWrite, withPendingWrite } from './pending-write.ts';
import { ownRequest } from '../request/request.ts';
import { policyTypesOf } from '../targets/index.ts';

/** How soon to look again at an owner whose cached version is out of date. */
const STALE_RETRY_MS = 1000;

interface WantedPolicy {
  type: PolicyType;
  template: KubeObject;
  list: AddressList;
  stored: KubeObject | undefined;
}

/** For an object that is stored: the writes that bring its policy objects in line, and remove those that it does not need. */
export function policyChanges<T extends KubeObject>(
  target: Target<T>,
  object: T,
  placements: readonly Placement<T>[],
  context: Context,
): ChildChange[] {
  const { view, config } = context;
  const owner = ownerOf(object);
  const wanted = wantedPolicies(object, placements, context);
  const isHeld = (policy: KubeObject): boolean =>
    awaitsWrite(policy, object, context.clock) || mayBeAhead(policy, target, object, context);

  const writes = wanted.flatMap(({ type, template, list, stored }) => {
    if (stored && isHeld(stored)) return changeTo(stored, type.withList(stored, narrowed(type, stored, list, context)));
    const policy = switchedOn(type, draft(owner, type.withList(template, list.texts), stored, config));
    return changeTo(stored, withAnnotations(policy, { [RECORD.pendingWrite]: undefined }));
  });
  const children = childrenOf(
    view,
    owner,
    policyTypesOf(target).map(({ kind }) => kind),
  );
  const kept = wanted.map(({ template }) => ({
    ...template,
    metadata: { namespace: owner.namespace, ...template.metadata },
  }));
  const deletes = prune(children, kept).filter(({ before }) => before && !isHeld(before));
  return [...inOrder('first', writes), ...inOrder('last', deletes)];
}

/**
 * For an object that is about to replace `previous`, or to be created: the writes after which its policy objects exist and
 * admit nobody outside the new list. They never widen one, since the object's own write may yet be rejected.
 */
export function stagePolicies<T extends KubeObject>(
  previous: T | undefined,
  object: T,
  placements: readonly Placement<T>[],
  context: Context,
): ChildChange[] {
  const owner = { ...ownerOf(object), references: previous ? ownerOf(previous).references : [] };
  const asksTheSame =
    previous !== undefined &&
    ownRequest(previous)?.text === ownRequest(object)?.text &&
    annotation(previous, RECORD.managedKeys) === annotation(object, RECORD.managedKeys);

  const writes = wantedPolicies(object, placements, context).flatMap(({ type, template, list, stored }) => {
    const scope = (stored && type.coverBoth?.(stored, template)) ?? template;
    const body = type.withList(scope, stored ? narrowed(type, stored, list, context) : list.texts);
    const policy = switchedOn(type, draft(owner, body, stored, context.config));
    if (asksTheSame && same(stored, policy)) return [];
    return changeTo(stored, withPendingWrite(policy, previous, context.clock));
  });
  return inOrder('first', writes);
}

/** The writes that leave an object's policy objects to the user, as they are. */
export function handOverPolicies<T extends KubeObject>(target: Target<T>, object: T, { view }: Context): ChildChange[] {
  const policies = childrenOf(
    view,
    ownerOf(object),
    policyTypesOf(target).map(({ kind }) => kind),
  );
  const marks = { [RECORD.source]: undefined, [RECORD.pendingWrite]: undefined };
  const writes = policies.flatMap((policy) =>
    changeTo(policy, withAnnotations(withLabels(policy, { [MANAGED_BY]: undefined }), marks)),
  );
  return inOrder('first', writes);
}

function wantedPolicies<T extends KubeObject>(
  object: T,
  placements: readonly Placement<T>[],
  context: Context,
): WantedPolicy[] {
  return placements.flatMap(({ output: { policy }, list }) => {
    if (!policy || !context.view.serves(policy.type.kind)) return [];
    if (policy.attachesItself && list.admitsEveryone) return [];
    const { type } = policy;
    return policy
      .templatesFor(object, context)
      .map((template) => ({ type, template, list, stored: storedAs(type.kind, template, object, context.view) }))
      .filter(({ stored }) => !stored || isPolicyOf(stored, object));
  });
}

function switchedOn({ lockedAnnotations = [] }: PolicyType, policy: KubeObject): KubeObject {
  return withAnnotations(policy, Object.fromEntries(lockedAnnotations.map((key) => [key, undefined])));
}

/** The addresses that are both in the stored policy object and in the list. */
function narrowed(type: PolicyType, stored: KubeObject, list: AddressList, context: Context): readonly string[] {
  const texts = type.listOf(stored);
  if (texts && same(texts, list.texts)) return texts;
  const admitted = strictList(texts?.join(',') ?? '');
  return orDenyAll(admitted?.intersect(list) ?? list, context).texts;
}

/**
 * Whether the policy object may have been written for a later version of its owner than the cache has. The two arrive
 * through different watches, and planning from the older one would widen it again.
 */
function mayBeAhead<T extends KubeObject>(
  policy: KubeObject,
  target: Target<T>,
  owner: T,
  { view, clock }: Context,
): boolean {
  const { uid = owner.metadata.uid } = controllerOf(policy) ?? {};
  if (annotation(policy, RECORD.pendingWrite) === undefined && uid === owner.metadata.uid) return false;
  const { namespace, name } = refOf(owner);
  const isStale =
    view.getLatest(target.kind, namespace, name)?.metadata.resourceVersion !== owner.metadata.resourceVersion;
  if (isStale) clock.requeueAt(clock.now + STALE_RETRY_MS);
  return isStale;
}

function inOrder(order: ChildChange['order'], changes: readonly Change[]): ChildChange[] {
  return changes.map((change) => ({ ...change, order }));
}
