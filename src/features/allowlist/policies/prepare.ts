// The writes that store a route's policy objects before the route itself. The route's write may yet be rejected, or its
// review forged, so these leave every client's access as it is. The reconciler applies a new list once the route is stored.
import { ownerOf, recordedOwnerOf, sourceOf } from '../../../children/index.ts';
import { previousOf, withoutAdmission, type Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { describe, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import { changeTo, inOrder, type Change, type Plan } from '../../../core/plan.ts';
import { blocker, retryLater, type Problem } from '../../../core/problem.ts';
import { Namespace } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { attachesItself } from '../ownership/managed-keys.ts';
import { policyTypesOf } from '../targets/index.ts';
import { orDenyAll } from '../vendor/deny-all.ts';
import type { AllowlistContext, Placement, Target } from '../vendor/output.ts';
import { admittedThrough, gapProblems, leftoverProblems } from './gap.ts';
import {
  hasPendingWrite,
  needsRenewal,
  pendingWriteTo,
  WITH_PENDING_WRITE,
  withPendingWrite,
} from './pending-write.ts';
import {
  currentTemplates,
  draftPolicy,
  isForOtherProxies,
  listIn,
  wantedPolicies,
  type RouteWrite,
  type WantedPolicy,
} from './wanted.ts';

/** How many policy objects may wait for their routes, for each kind of route in a namespace. */
const MAX_PREPARED = 200;
/** How far a policy object may grow beyond what its route needs. */
const MAX_PREPARED_BYTES = 100_000;

type Preparation = Pick<Plan<KubeObject>, 'children' | 'problems'>;

/** For a route that is being admitted: the writes that come first, or why the write cannot be made safe. */
export function preparePolicies<T extends KubeObject>(
  target: Target<T>,
  route: T,
  placements: readonly Placement<T>[],
  admitting: AllowlistContext,
): Preparation {
  const needsNone = placements.every(({ output }) => !output.policy) && !target.outputs.some(attachesItself);
  if (needsNone) return { children: [], problems: [] };
  const previous = previousOf(route, admitting);
  const context = withoutAdmission(admitting);
  const wanted = wantedPolicies(route, placements, context);
  const claimed = {
    target,
    route,
    before: previous,
    wanted,
    current: currentTemplates(target, previous, placements, context),
  };
  if (wanted.length === 0) return { children: [], problems: leftoverProblems(claimed, context) };
  // Most edits need no write, so the review's `oldObject` can do no harm.
  if (wanted.every(({ template, stored }) => stored && same(claimed.current.get(describe(template)), template)))
    return { children: [], problems: gapProblems(claimed, [], context) };

  const { namespace, name } = refOf(route);
  // A new policy object that its route has to refer to changes nothing, even if a route of that name was just stored.
  const isHarmless = !previous && wanted.every(({ type, stored }) => !stored && !type.attachesItself);
  const before = context.view[isHarmless ? 'get' : 'getLatest'](target.kind, namespace, name);
  if (before && !previous) return { children: [], problems: [alreadyExists(route)] };
  let view = withWrite(context.view, route, before);
  // Another replica may have admitted the route a moment ago, so that the cache lacks its policy objects too.
  for (const { type, template } of before ? wanted.filter(({ stored }) => !stored) : [])
    view = withWrite(view, template, view.getLatest(type.kind, refOf(template).namespace, refOf(template).name));
  const live = { ...context, view };
  const write = {
    ...claimed,
    before,
    wanted: before ? wantedPolicies(route, placements, live) : wanted,
    current: currentTemplates(target, before, placements, live),
  };
  const changes = write.wanted.flatMap((each) => prepare(each, write, false, live));
  const problems = [...gapProblems(write, changes, live), ...tooManyPrepared(write, changes, context)];
  return { children: inOrder('first', changes), problems };
}

/** The same for a route that Usher generates. Its request is stored already, so its hosts may be closed at once. */
export function prepareGenerated<T extends KubeObject>(write: RouteWrite<T>, context: AllowlistContext): Preparation {
  const changes = write.wanted.flatMap((each) => prepare(each, write, true, context));
  return { children: inOrder('first', changes), problems: gapProblems(write, changes, context) };
}

function prepare<T extends KubeObject>(
  wanted: WantedPolicy,
  write: RouteWrite<T>,
  generated: boolean,
  context: AllowlistContext,
): Change[] {
  const { stored } = wanted;
  const { before } = write;
  const unused = (policy: KubeObject): KubeObject | undefined =>
    generated && wanted.type.coverBoth ? policy : wanted.type.unusedPart(policy, context);
  const policy = preparedPolicy(wanted, write, unused, context);
  if (!policy) return [];
  // The reconciler is woken by its own writes, so it leaves a note that is good enough.
  if (generated && stored && same(stored, policy) && pendingWriteTo(before, stored)?.generated)
    if (!needsRenewal(stored, context.clock)) return [];
  const note = { resourceVersion: before?.metadata.resourceVersion, generated: generated || undefined };
  return changeTo(stored, withPendingWrite(policy, note, context.clock));
}

/** Returns undefined where the policy object has to stay as it is. `unused` gives the part of one that may be written. */
function preparedPolicy<T extends KubeObject>(
  wanted: WantedPolicy,
  write: RouteWrite<T>,
  unused: (policy: KubeObject) => KubeObject | undefined,
  context: AllowlistContext,
): KubeObject | undefined {
  const { type, template, stored } = wanted;
  const { route, before, current } = write;
  // One that was handed to the user is taken back only for a request that is stored.
  if (stored && sourceOf(stored) === undefined) return undefined;

  const inUse = current.get(describe(template));
  if (stored && inUse) {
    // The list that the route has now is extended to the hosts that the edit adds.
    const list = type.listOf(stored);
    const added = list && !same(inUse, template) ? unused(type.withList(template, list)) : undefined;
    const scope = added && type.coverBoth?.(stored, added);
    return list && scope && type.withList({ ...stored, ...scope, metadata: stored.metadata }, list);
  }

  if (stored && unused(stored) !== stored) return undefined;
  // The write that it was prepared for may yet be stored, and no list is safe for both where their proxies differ.
  if (isForOtherProxies(wanted)) return undefined;
  const list = listForEither(wanted, write, context).texts;
  const scope = unused(type.withList((stored && type.coverBoth?.(stored, template)) ?? template, list));
  const owner = { ...ownerOf(route), references: before ? ownerOf(before).references : [] };
  return scope && draftPolicy(owner, wanted, type.withList(scope, list), context);
}

/**
 * A policy object may have been prepared for another write, which may be the one that is stored. So it admits nobody whom
 * that write would keep out, unless they get in now.
 */
function listForEither<T extends KubeObject>(
  { type, list, path, stored }: WantedPolicy,
  { target, before }: RouteWrite<T>,
  context: AllowlistContext,
): AddressList {
  const other = stored && listIn(type, stored);
  if (!other || same(other.texts, list.texts)) return list;
  // A policy object that attaches itself is prepared only for new hosts and parents, where nobody gets in now.
  const now = type.attachesItself ? AddressList.EMPTY : admittedThrough(target, before, context)(path);
  return orDenyAll(list.intersect(other.concat(now)), context);
}

/** The API server would say the same, unless the stored route were deleted meanwhile, and its policy objects with it. */
function alreadyExists(route: KubeObject): Problem {
  return { ...blocker('NameConflict', `${describe(route)} already exists`), status: 'AlreadyExists' };
}

function tooManyPrepared<T extends KubeObject>(
  { target, route, wanted }: RouteWrite<T>,
  changes: readonly Change[],
  { view }: Context,
): Problem[] {
  const { namespace } = refOf(route);
  // Each rejected edit may add hosts to a policy object, and they stay for as long as more such edits come.
  const isOvergrown = ({ type, template, stored }: WantedPolicy): boolean =>
    stored !== undefined &&
    hasPendingWrite(stored) &&
    JSON.stringify(type.withList(stored, [])).length > JSON.stringify(template).length + MAX_PREPARED_BYTES;
  // The API server sends no review for a Namespace that does not exist, so all such reviews share one maximum.
  const key = view.get(Namespace, '', namespace) ? `${namespace}/${route.kind}` : '';
  const isWaiting = (policy: KubeObject): boolean => {
    const { namespace = '', source = '' } = recordedOwnerOf(policy) ?? {};
    return (
      pendingWriteTo(view.get(target.kind, namespace, source.slice(source.indexOf('/') + 1)), policy) !== undefined
    );
  };
  const noted = changes.some(({ action }) => action === 'create')
    ? policyTypesOf(target).flatMap(({ kind }) => view.list(kind, WITH_PENDING_WRITE, key))
    : [];
  const isFull = noted.length >= MAX_PREPARED && noted.filter(isWaiting).length >= MAX_PREPARED;
  const message = `too much is prepared for writes to the namespace ${namespace} that were not stored; try again in a minute`;
  return isFull || (changes.length > 0 && wanted.some(isOvergrown)) ? [retryLater(message)] : [];
}
