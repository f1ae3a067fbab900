// Answers `--ip`: whether the list in force on an object or a path admits an address or a range, and why.
import type { Context } from '../core/context.ts';
import { unique } from '../core/maps.ts';
import { quote, sample } from '../core/problem.ts';
import {
  AddressList,
  denyAllList,
  explainAddress,
  readEntry,
  REVOKED,
  type Cidr,
  type Standing,
} from '../features/allowlist/index.ts';

export interface AddressVerdict {
  /** False only if no address of the range gets in. */
  admits: boolean;
  /** How much of the range gets in. */
  extent: 'all' | 'part' | 'none' | 'unknown';
  why: string;
}

type Resolution = NonNullable<Standing['resolution']>;

export function judgeRange(range: Cidr, { config }: Context): (standing: Standing) => AddressVerdict {
  const whole = new AddressList([range]);
  const denyAll = denyAllList(config);

  const admittedBy = (enforced: AddressList): AddressList => {
    if (enforced.contains(range)) return whole;
    if (!enforced.overlaps(range)) return AddressList.EMPTY;
    // No client has a deny-all range, so a wider range does not get in by holding one.
    const common = enforced.intersect(whole);
    return denyAll.covers(common) ? AddressList.EMPTY : common;
  };

  const judgeList = (standing: Standing): AddressVerdict => {
    const { enforced, hasUnreadableList, via, openThrough } = standing;
    if (hasUnreadableList)
      return { admits: true, extent: 'unknown', why: 'its list is in a file that Usher cannot read' };
    if (!enforced) return { admits: true, extent: 'all', why: 'no list is enforced' };
    const admitted = admittedBy(enforced);
    if (admitted !== whole && openThrough !== undefined)
      return { admits: true, extent: 'all', why: `through the proxies ${openThrough}, which the list admits` };
    if (admitted.isEmpty) return { admits: false, extent: 'none', why: whyKeptOut(range, standing) };

    const unasked = withoutRequested(admitted, standing.resolution);
    const reasons = [
      ...(unasked === admitted ? [] : whyRequested(range, standing.resolution)),
      ...(denyAll.covers(unasked) && unasked !== admitted ? [] : [whyStored(unasked, enforced, standing)]),
      ...(via?.isEmpty === false ? [`if it comes through ${describe(via)}`] : []),
    ].join(', ');
    if (admitted === whole) return { admits: true, extent: 'all', why: reasons };
    return { admits: true, extent: 'part', why: `only ${describe(admitted)}: ${reasons}` };
  };

  return (standing) => {
    const { state, enforced, resolution, policies = [], undercutBy = [] } = standing;
    if (state === 'unverified') {
      const found = enforced && (admittedBy(enforced).isEmpty ? 'not in its stored list' : 'in its stored list');
      return { admits: true, extent: 'unknown', why: `${found ?? 'no list was found'}, but not all could be checked` };
    }
    const rivals = undercutBy.filter(({ admits }) => !(admits instanceof AddressList) || !admittedBy(admits).isEmpty);
    if (rivals.length > 0) {
      const names = sample(unique(rivals.map(({ subject }) => subject)), 3);
      return { ...judgeList(standing), why: `through ${names}, which can answer the same URL and admits it` };
    }
    // A client must pass every list, so the one that keeps it out is the reason.
    const policy =
      policies.find((each) => !each.resolution.list.overlaps(range)) ?? (resolution ? undefined : policies[0]);
    if (!policy || !enforced || resolution?.list.overlaps(range) === false) return judgeList(standing);
    const verdict = judgeList({ ...standing, resolution: policy.resolution, usersEntries: undefined });
    return { ...verdict, why: `${policy.subject}: ${verdict.why}` };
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
function whyStored(unasked: AddressList, enforced: AddressList, { resolution, usersEntries }: Standing): string {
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

function whyKeptOut(range: Cidr, { resolution, state }: Standing): string {
  if (!resolution) return 'not in the list';
  if (resolution.list.overlaps(range)) {
    const isStored = state !== 'out-of-step' && state !== 'unprotectable';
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
