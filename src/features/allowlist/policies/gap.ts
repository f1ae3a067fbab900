// Between a route's write and the reconciler's, the new route has its policy objects as admission left them. Nobody may get
// in during that gap who could neither before nor after, so a write that would let them is refused.
import { childrenOf, ownerOf, sourceOf } from '../../../children/index.ts';
import { same } from '../../../core/diff.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { unique } from '../../../core/maps.ts';
import { describe } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import { targetOf, type Change } from '../../../core/plan.ts';
import { blocker, retryLater, type Problem } from '../../../core/problem.ts';
import { AddressList } from '../addresses/address-list.ts';
import { storedPaths } from '../ownership/managed-keys.ts';
import { pathsAskedBy, prefixOf, under } from '../request/paths.ts';
import { ownRequest } from '../request/request.ts';
import { viaOf } from '../request/via.ts';
import { enforcementOf } from '../targets/index.ts';
import { rulesAddedTo, takesSomeOf } from '../vendor/added-parts.ts';
import { partsAt } from '../vendor/by-path.ts';
import { denyAllList } from '../vendor/deny-all.ts';
import { admittedAt } from '../vendor/list-in-force.ts';
import { bypassReason, type AllowlistContext, type Target } from '../vendor/output.ts';
import { hasPendingWrite } from './pending-write.ts';
import { hasWantedScope, isForOtherProxies, isWithinList, type RouteWrite, type WantedPolicy } from './wanted.ts';

/** Who reaches a backend through the route at a prefix, with the policy objects that the view has. */
export function admittedThrough<T extends KubeObject>(
  target: Target<T>,
  route: T | undefined,
  context: AllowlistContext,
): (path: string) => AddressList {
  if (!route || target.hasBackends?.(route) === false) return () => AddressList.EMPTY;
  const parts = bypassReason(enforcementOf(target, route, context)) ? [] : target.accessOf(route, context);
  return (path) => {
    const there = partsAt(parts, under(path));
    if (there.length === 0 && parts.length > 0) return AddressList.EMPTY;
    const list = admittedAt(there);
    return list instanceof AddressList ? list : AddressList.EVERYONE;
  };
}

/** `changes` are the writes that admission makes first. */
export function gapProblems<T extends KubeObject>(
  write: RouteWrite<T>,
  changes: readonly Change[],
  context: AllowlistContext,
): Problem[] {
  const foreign = write.wanted.find((each) => !write.current.has(describe(each.template)) && isPreparedOtherwise(each));
  if (foreign) return [waitForLeftover(foreign.template, write.route)];

  const written = new Map(changes.map(targetOf).map((policy) => [describe(policy), policy]));
  const prepared = write.wanted.map((each) => ({
    ...each,
    stored: written.get(describe(each.template)) ?? each.stored,
  }));
  const unwanted = unwantedPolicies(write, context);
  if (unwanted.length === 0 && prepared.every((each) => isWithinList(each, context) && hasWantedScope(each))) return [];

  const view = [...written.values()].reduce((current, policy) => withWrite(current, policy, policy), context.view);
  const after = (path: string): AddressList => {
    const prefix = prefixOf(under(path), pathsAskedBy(context.governing(write.route).request));
    // A path that is open to everyone may need no policy object.
    const lists = write.wanted.filter((each) => each.path === prefix).map(({ list }) => list);
    return lists.length > 0 ? AddressList.union(lists) : (askedAt(prefix, write.route, context) ?? AddressList.EMPTY);
  };
  // While an earlier list is still in force, its clients must not reach a new host or backend.
  const mustWait = listNotAppliedYet(write, context);
  const changesSpec = !same(
    { ...write.before, metadata: {}, status: {} },
    { ...write.route, metadata: {}, status: {} },
  );
  if (!(mustWait && changesSpec) && !opensDuringGap(write, after, context, { ...context, view })) return [];
  if (mustWait) return [retryLater(`Usher has not applied the list of ${describe(write.route)} yet; try again`)];
  const leftover = unwanted.find(hasPendingWrite);
  if (leftover) return [waitForLeftover(leftover, write.route)];
  const cause = `${ANNOTATION.allow}: the list cannot apply before this write is stored, so others could get in meanwhile`;
  return [{ ...blocker('CannotProtect', `${cause}; take two steps: ${twoSteps(write, context)}`), isLastResort: true }];
}

function isPreparedOtherwise(wanted: WantedPolicy): boolean {
  return wanted.stored !== undefined && hasPendingWrite(wanted.stored) && isForOtherProxies(wanted);
}

/** For a route that needs no policy object. One that was prepared for another write must not replace its Gateway's list. */
export function leftoverProblems<T extends KubeObject>(write: RouteWrite<T>, context: AllowlistContext): Problem[] {
  const { target, route } = write;
  const leftovers = unwantedPolicies(write, context).filter(hasPendingWrite);
  const [first] = leftovers;
  if (!first) return [];
  const view = leftovers.reduce((current, policy) => withWrite(current, policy, undefined), context.view);
  if (!opensDuringGap(write, admittedThrough(target, route, { ...context, view }), context, context)) return [];
  return [waitForLeftover(first, route)];
}

/** The route's policy objects that attach themselves, and so apply until the reconciler has removed them. */
function unwantedPolicies<T extends KubeObject>(
  { target, route, wanted }: RouteWrite<T>,
  context: AllowlistContext,
): KubeObject[] {
  const kinds = target.outputs.flatMap(({ policy }) => (policy?.type.attachesItself ? policy.type.kind : []));
  const names = new Set(wanted.map(({ template }) => describe(template)));
  return childrenOf(context.view, ownerOf(route), kinds).filter((policy) => !names.has(describe(policy)));
}

function waitForLeftover(policy: KubeObject, route: KubeObject): Problem {
  const message = `${describe(policy)} is left from a write that was not stored, and would replace the list that this ${route.kind} gets; try again in a minute`;
  return retryLater(message);
}

/** Whether the stored route asks for the same list already, and the reconciler has yet to put that into its policy objects. */
export function listNotAppliedYet<T extends KubeObject>(write: RouteWrite<T>, context: AllowlistContext): boolean {
  const { route, before, wanted, current } = write;
  if (!same(ownRequest(before), ownRequest(route))) return false;
  if (before && viaOf(before, context)?.text !== viaOf(route, context)?.text) return false;
  const behind = wanted.filter((each) => current.has(describe(each.template)) && !isWithinList(each, context));
  // A new parent may cut the list down further than the request does. No wait would bring that about.
  return behind.some((each) => {
    const asked = askedAt(each.path, route, context);
    return !asked || !isWithinList({ ...each, list: asked }, context);
  });
}

function askedAt(prefix: string, route: KubeObject, context: AllowlistContext): AddressList | undefined {
  const lists = context.governing(route).lists();
  return lists.find(({ path }) => path === prefix)?.resolution.list;
}

function opensDuringGap<T extends KubeObject>(
  { target, route, before }: RouteWrite<T>,
  after: (path: string) => AddressList,
  now: AllowlistContext,
  gap: AllowlistContext,
): boolean {
  const [earlier, meanwhile] = [admittedThrough(target, before, now), admittedThrough(target, route, gap)];
  const paths = [route, before ?? route].flatMap((version) => [
    ...pathsAskedBy(now.governing(version).request),
    ...storedPaths(target, version, now),
    ...target.accessOf(version, now).flatMap(({ path }) => path ?? []),
  ]);
  return unique(paths).some((path) => {
    const allowed = after(path).concat(denyAllList(now.config));
    if (!earlier(path).admitsEveryone) return !allowed.concat(earlier(path)).covers(meanwhile(path));
    // A route without a list is open only where it serves now. Even a new gateway may face other networks.
    if (!before || !target.addedParts) return false;
    const hasNewRule = rulesAddedTo(before, route).some((rule) => takesSomeOf(path, rule, paths));
    const added = hasNewRule ? [route] : target.addedParts(route, before, now);
    return added.some((part) => !allowed.covers(admittedThrough(target, part, gap)(path)));
  });
}

function twoSteps<T extends KubeObject>(
  { target, route, before, wanted, current }: RouteWrite<T>,
  context: AllowlistContext,
): string {
  const users = wanted.map(({ stored }) => stored).find((policy) => policy && sourceOf(policy) === undefined);
  const changesRequest = before !== undefined && !same(ownRequest(before), ownRequest(route));
  if (users) return `first narrow or delete ${describe(users)}, which is yours, then apply this`;
  const taken = wanted.find(
    ({ type, template }) =>
      !type.attachesItself && !current.has(describe(template)) && !type.unusedPart(template, context),
  );
  if (taken) return `first remove the references to ${describe(taken.template)} from the other routes, then apply this`;
  const changesPaths = changesRequest && ownRequest(before)?.paths !== ownRequest(route)?.paths;
  if (changesPaths && wanted.every(({ type }) => type.attachesItself))
    return `first change only the request, and add the rules that it needs under new names and without backends, then the rest`;
  if (changesPaths)
    return `first change only ${ANNOTATION.allow} and the lists of the paths that the ${route.kind} has now, then add and remove paths and rules`;
  if (changesRequest && enforcementOf(target, before, context).obstacles.length === 0)
    return `first change only ${ANNOTATION.allow}, then the rest`;
  return `first apply the ${route.kind} without its backends, then add them`;
}
