// Answers `--ip`: whether the list in force on an object admits an address or a range, and why.
import type { Context } from '../core/context.ts';
import { quote, sample } from '../core/problem.ts';
import {
  AddressList,
  denyAllList,
  explainAddress,
  readEntry,
  REVOKED,
  type Cidr,
  type Inspection,
} from '../features/allowlist/index.ts';

export interface AddressVerdict {
  /** False only if no address of the range gets in. */
  admits: boolean;
  /** How much of the range gets in. */
  extent: 'all' | 'part' | 'none' | 'unknown';
  why: string;
}

type Resolution = NonNullable<Inspection['resolution']>;

export function judgeRange(range: Cidr, { config }: Context): (inspection: Inspection) => AddressVerdict {
  const whole = new AddressList([range]);
  const denyAll = denyAllList(config);

  const admittedBy = (enforced: AddressList): AddressList => {
    if (enforced.contains(range)) return whole;
    if (!enforced.overlaps(range)) return AddressList.EMPTY;
    // No client has a deny-all range, so a wider range does not get in by holding one.
    const common = enforced.intersect(whole);
    return denyAll.covers(common) ? AddressList.EMPTY : common;
  };

  return (inspection) => {
    const { enforced, hasUnreadableList } = inspection;
    if (hasUnreadableList)
      return { admits: true, extent: 'unknown', why: 'its list is in a file that Usher cannot read' };
    if (!enforced) return { admits: true, extent: 'all', why: 'no list is enforced' };
    const admitted = admittedBy(enforced);
    if (admitted.isEmpty) return { admits: false, extent: 'none', why: whyKeptOut(range, inspection) };

    const unasked = withoutRequested(admitted, inspection.resolution);
    const reasons = [
      ...(unasked === admitted ? [] : whyRequested(range, inspection.resolution)),
      ...(denyAll.covers(unasked) && unasked !== admitted ? [] : [whyStored(unasked, enforced, inspection)]),
    ].join(', ');
    if (admitted === whole) return { admits: true, extent: 'all', why: reasons };
    return { admits: true, extent: 'part', why: `only ${describe(admitted)}: ${reasons}` };
  };
}

/** Returns the very list that it is given if the request accounts for none of it. */
function withoutRequested(list: AddressList, resolution: Resolution | undefined): AddressList {
  if (!resolution) return list;
  const { keepAtMost, limit } = resolution;
  const requested = (limit && keepAtMost?.intersect(limit.list)) ?? keepAtMost ?? resolution.list;
  return requested.covers(list) ? AddressList.EMPTY : list.without(requested);
}

function whyRequested(range: Cidr, resolution: Resolution | undefined): string[] {
  if (!resolution) return [];
  return [...explainAddress(resolution, range).sources, ...(resolution.limit ? ["within the Namespace's limit"] : [])];
}

/** Names a stored entry that the request does not account for. */
function whyStored(unasked: AddressList, enforced: AddressList, { resolution, usersEntries }: Inspection): string {
  const [address] = readEntry(unasked.firstTexts(1).join())?.cidrs ?? [];
  if (!address) return 'stale entries';
  const origin = !usersEntries?.overlaps(address) ? 'stale' : resolution ? 'manual' : 'hand-written';
  const overruled = [
    ...(resolution?.revoked.overlaps(address) ? [REVOKED] : []),
    ...(resolution?.limit?.list.contains(address) === false ? ["the Namespace's limit"] : []),
  ];
  const despite = overruled.length > 0 ? `, in spite of ${overruled.join(' and ')}` : '';
  return `${origin} entry ${(enforced.entryFor(address) ?? address).text}${despite}`;
}

function whyKeptOut(range: Cidr, { resolution, state }: Inspection): string {
  if (!resolution) return 'not in the list';
  if (resolution.list.overlaps(range)) {
    const isStored = state === 'protected' || state === 'public';
    return isStored ? 'asked for, but not in the list in force' : 'asked for, but not stored';
  }
  const { admits, why } = explainAddress(resolution, range);
  if (!admits) return why;
  const { limit, keepAtMost } = resolution;
  if (limit && !(keepAtMost && limit.list.overlaps(range)))
    return `${why}, but outside the Namespace's limit ${quote(limit.request.text)}`;
  return keepAtMost ? `${why}, but held back until an exception can be read` : `in ${REVOKED}`;
}

function describe(list: AddressList): string {
  const first = list.firstTexts(3);
  return sample(first) + (list.size > first.length ? ` and ${list.size - first.length} more` : '');
}
