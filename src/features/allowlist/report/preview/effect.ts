// What an edit does to one group of objects.
import type { Context } from '../../../../core/context.ts';
import { refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { countWork } from '../../addresses/budget.ts';
import type { Family } from '../../addresses/cidr.ts';
import type { Decision } from '../../decide/decision.ts';
import { protect } from '../../decide/protect.ts';
import { forAllowlist } from '../../ownership/governing.ts';
import { resolutionAt, resolveWithinLimit } from '../../request/limit.ts';
import { pathsAskedBy, under } from '../../request/paths.ts';
import { ownRequest } from '../../request/request.ts';
import type { Resolution } from '../../sources/providers.ts';
import { listInForce } from '../../targets/index.ts';
import { wholeFamilies } from '../../vendor/list-in-force.ts';
import type { Target } from '../../vendor/output.ts';
import type { Group, Versions } from './groups.ts';

/** An object's list in one of the two versions. */
export interface ListState {
  /** Who gets in. It is `EVERYONE` where there is no list. */
  list: AddressList;
  resolution?: Resolution;
  /** The full decision was made, so `list` is what would be stored, and the fields below are set. */
  isFullDecision: boolean;
  admitsNobody?: boolean;
  tooLarge?: boolean;
}

export interface Effect {
  group: Group;
  now: ListState;
  next: ListState;
  changesList: boolean;
  /** The full decision was needed, but the budget had run out. */
  lacksFullDecision?: boolean;
}

/** A list with no more entries, at about 18 bytes each, is assumed to fit on its object without the full decision. */
const ENTRIES_THAT_FIT = 32_000 / 18;

/** Returns nothing if the edit leaves the group as it is. Where that is enough, it compares only the resolved requests. */
export function compare(group: Group, versions: Versions): Effect[] {
  const { request, objects } = group;
  if (!request) return compareInFull(group, versions);
  const stateIn = (context: Context): ListState => {
    const resolution = resolveWithinLimit(request, refOf(objects[0]).namespace, context);
    // The time that this takes, as a number of entries that take as long to read.
    countWork(70 + request.text.length / 60 + resolution.list.weight / 120);
    return { list: resolution.list, resolution, isFullDecision: false };
  };
  const [now, next] = [stateIn(versions.now), stateIn(versions.next)];
  if (now.resolution?.keepAtMost ?? next.resolution?.keepAtMost) return compareInFull(group, versions);
  const changesList = !now.list.equals(next.list);
  return changesList || opensUp(now, next) ? [{ group, now, next, changesList }] : [];
}

export function needsFullDecision({ next: { isFullDecision, list } }: Effect): boolean {
  return !isFullDecision && (list.isEmpty || list.size > ENTRIES_THAT_FIT);
}

/** Gives one effect for each list of the objects that the edit concerns. */
export function compareInFull(group: Group, versions: Versions): Effect[] {
  const [object] = group.objects;
  const statesIn = (context: Context): ((path: string) => ListState) => {
    const decision = protect(group.target, object, context);
    const { requested, tooLarge } = decision;
    return (path) => {
      const resolution = requested && resolutionAt(requested.resolution, under(path));
      const placements = decision.placements.filter((each) => each.path === path);
      const admitsNobody = decision.admitsNobody && (!requested?.resolution.paths || resolution?.list.isEmpty);
      const own = placements.length > 0 ? { ...decision, placements } : decision;
      const list = admitsNobody ? AddressList.EMPTY : listOf(group.target, own, context);
      countWork(160 + (resolution?.list ?? list).weight / (tooLarge ? 1 : 6));
      return { list, resolution, isFullDecision: true, admitsNobody, tooLarge };
    };
  };
  const [nowAt, nextAt] = [statesIn(versions.now), statesIn(versions.next)];
  const paths = pathsAskedBy(ownRequest(object));
  return paths.flatMap((path) => {
    const [now, next] = [nowAt(path), nextAt(path)];
    const changesList = !now.list.equals(next.list);
    const isNoteworthy =
      changesList || next.tooLarge === true || hasNewBrokenException(now, next) || opensUp(now, next);
    return isNoteworthy ? { group, now, next, changesList } : [];
  });
}

function listOf(target: Target, { object, placements }: Decision<KubeObject>, context: Context): AddressList {
  if (placements.length > 0) return AddressList.union(placements.map(({ list }) => list));
  const inForce = listInForce(target, object, forAllowlist(context));
  if (inForce === 'unknown') return AddressList.EMPTY;
  return inForce ?? AddressList.EVERYONE;
}

export function hasNewBrokenException(now: ListState, next: ListState): boolean {
  return next.resolution?.keepAtMost !== undefined && now.resolution?.keepAtMost === undefined;
}

/** The address families that the edit opens whole. What is public is judged before `_revoked` is cut out. */
export function familiesOpened(now: ListState, next: ListState): Family[] {
  const askedIn = ({ list, resolution }: ListState): AddressList =>
    resolution && !resolution.keepAtMost ? resolution.requested : list;
  return wholeFamilies(askedIn(next)).filter((family) => !wholeFamilies(askedIn(now)).includes(family));
}

function opensUp(now: ListState, next: ListState): boolean {
  return familiesOpened(now, next).length > 0;
}
