// The wording of a preview.
import type { Config } from '../../../../core/config.ts';
import { unique } from '../../../../core/maps.ts';
import { describe } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { format, warning, type Problem } from '../../../../core/problem.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { explainAddress } from '../../sources/explain.ts';
import { denyAllList } from '../../vendor/deny-all.ts';
import { familiesOpened, hasNewBrokenException, type Effect, type ListState } from './effect.ts';
import type { StillOpen } from './still-open.ts';

const MAX_OBJECTS = 5;
const MAX_RANGES = 5;
/** Lists are compared range by range until they come to this many entries. */
const MAX_ENTRIES_COMPARED = 100_000;

/** `unchecked` is the number of objects that the edit may touch, and that there was no time to look at. */
export function warningsFor(effects: readonly Effect[], unchecked: number, config: Config): Problem[] {
  const isPartial = unchecked > 0 || effects.some(({ lacksFullDecision }) => lacksFullDecision);
  const about = (
    test: (effect: Effect) => boolean | undefined,
    say: (names: string, found: Effects) => Problem,
  ): Problem[] => {
    const [first, ...rest] = effects.filter(test);
    return first ? [say(namesOf([first, ...rest]) + (isPartial ? ', and perhaps others,' : ''), [first, ...rest])] : [];
  };
  return [
    ...listsChanged(effects, unchecked, config),
    ...about(({ now, next }) => familiesOpened(now, next).length > 0, nowPublic),
    ...about(
      ({ next }) => next.admitsNobody,
      (names) => warning('NobodyAllowed', `${names} would then admit nobody; change the request first`),
    ),
    ...about(({ next }) => next.tooLarge, tooLarge),
    ...about(({ now, next }) => hasNewBrokenException(now, next), brokenException),
  ];
}

export function proxyWarnings(effects: readonly Effect[], config: Config): Problem[] {
  if (effects.length === 0) return [];
  const head = `this edit changes which proxies may connect to ${objects(objectsOf(effects).length)}: ${namesOf(effects)}`;
  const losesVia = effects.some(({ next }) => next.list === AddressList.EVERYONE);
  const direct = losesVia ? ['clients then connect directly'] : [];
  return [warning('ListsChanged', [head, ...rangesOf(effects, config), ...direct].join('; '))];
}

export function stillOpenWarnings({ found, unchecked }: StillOpen): Problem[] {
  const [first] = found;
  const rest = `${objects(unchecked)} would take too long to check, so run usher audit afterwards`;
  if (!first) return unchecked > 0 ? [warning('NotProtected', `something may stay open: ${rest}`)] : [];
  const names = firstNames(found.map(({ object }) => object));
  const why = found.length > 1 ? `for ${describe(first.object)}, ${first.why}` : first.why;
  return [warning('NotProtected', [`${names} would stay open`, ...(unchecked > 0 ? [rest] : []), why].join('; '))];
}

type Effects = readonly [Effect, ...Effect[]];

function listsChanged(all: readonly Effect[], unchecked: number, config: Config): Problem[] {
  const effects = all.filter(({ changesList }) => changesList);
  const count = objectsOf(effects).length;
  if (count === 0) {
    const message = `this edit may change the list of up to ${objects(unchecked)}, which would take too long to check`;
    return unchecked > 0 ? [warning('ListsChanged', message)] : [];
  }
  const others = unchecked > 0 ? `, and perhaps of ${unchecked} more that would take too long to check` : '';
  const head = `this edit changes the list of ${objects(count)}${others}: ${namesOf(effects)}`;
  return [warning('ListsChanged', [head, ...rangesOf(effects, config)].join('; '))];
}

/** The ranges that some object gains or loses, with the reason for the first of each. */
function rangesOf(effects: readonly Effect[], config: Config): string[] {
  // A deny-all range stands in for a family with no entries. It admits nobody, so it is not reported as a change.
  const denyAll = denyAllList(config);
  const clientsOf = (list: AddressList, other: AddressList): AddressList => {
    const ranges = list.withoutMerged(other);
    const placeholders = denyAll.filter((range) => ranges.entryFor(range)?.text === range.text);
    return placeholders.isEmpty ? ranges : ranges.withoutMerged(placeholders);
  };
  const [added, removed, closed]: [AddressList[], AddressList[], AddressList[]] = [[], [], []];
  let [addedWhy, removedWhy, compared] = ['', '', 0];
  for (const { now, next } of effects) {
    if (compared > MAX_ENTRIES_COMPARED) break;
    compared += 100 + now.list.weight + next.list.weight;
    // If the list is removed, `NowPublic` says so. To list every range that it gains would not help.
    if (next.list === AddressList.EVERYONE) continue;
    if (now.list === AddressList.EVERYONE) {
      closed.push(next.list);
      continue;
    }
    const [gained, lost] = [clientsOf(next.list, now.list), clientsOf(now.list, next.list)];
    if (added.length === 0) addedWhy = reasonFor(gained, next, now);
    if (removed.length === 0) removedWhy = reasonFor(lost, next, now);
    if (!gained.isEmpty) added.push(gained);
    if (!lost.isEmpty) removed.push(lost);
  }
  const more = compared > MAX_ENTRIES_COMPARED && effects.length > 1 ? ' at least' : '';
  const phrase = (verb: string, lists: AddressList[], why = ''): string[] => {
    const all = AddressList.union(lists);
    return all.isEmpty ? [] : [`${verb}${more} ${all.sample(MAX_RANGES)}${why}`];
  };
  return [
    ...phrase('adds', added, addedWhy),
    ...phrase('removes', removed, removedWhy),
    ...phrase('shuts out all but', closed),
  ];
}

/** Why the first of these ranges comes or goes. */
function reasonFor(ranges: AddressList, next: ListState, now: ListState): string {
  const [first] = ranges.firstEntries(1);
  if (!first) return '';
  const [after, before] = [next, now].map(({ resolution }) => resolution && explainAddress(resolution, first));
  const isGained = next.list.overlaps(first);
  const source = (isGained ? after : before)?.sources[0];
  const exclusion = isGained ? undefined : after?.exclusions[0];
  // If a range is removed although the request still has it, another warning gives the cause.
  if (!isGained && after?.admits) return '';
  const reason = exclusion?.text ?? (source && `${isGained ? 'comes' : 'came'} from ${source}`);
  const verb = exclusion && exclusion.cause !== 'expired' ? 'is ' : '';
  return reason ? `, where ${ranges.size > 1 ? 'the first' : 'that'} ${verb}${reason}` : '';
}

function nowPublic(names: string, effects: Effects): Problem {
  const [family, other] = new Set(effects.flatMap(({ now, next }) => familiesOpened(now, next)));
  const isForAll = other ?? effects.every(({ next }) => (next.resolution?.requested ?? next.list).admitsEveryone);
  const whom = isForAll ? 'everyone' : `every ${family ?? ''} address`;
  return warning('NowPublic', `${names} would then be open to ${whom}; make sure that this is meant`);
}

function tooLarge(names: string, [{ now, next }]: Effects): Problem {
  const gone = now.list.withoutMerged(next.list);
  const lost = gone.withoutMerged(gone.withoutMerged(next.resolution?.list ?? AddressList.EMPTY));
  const loss = lost.isEmpty ? '' : `lose ranges that are still asked for (${lost.sample(MAX_RANGES)}), and would `;
  const message = `the list of ${names} would not fit, even merged, so it would ${loss}gain no range; name fewer or wider ranges`;
  return warning('ListTooLarge', message);
}

function brokenException(names: string, [{ now, next }]: Effects): Problem {
  const known = new Set(now.resolution?.problems.map(format));
  const cause = next.resolution?.problems.find((problem) => !known.has(format(problem)));
  const message = `${names} would then depend on an exception that cannot be read`;
  return warning(cause?.reason ?? 'InvalidRange', cause ? `${message}: ${cause.message}` : message);
}

/** A group has an effect for each of its paths. */
function objectsOf(effects: readonly Effect[]): KubeObject[] {
  return unique(effects.map(({ group }) => group)).flatMap((group) => group.objects);
}

function objects(count: number): string {
  return `${count} ${count === 1 ? 'object' : 'objects'}`;
}

function namesOf(effects: readonly Effect[]): string {
  return firstNames(objectsOf(effects));
}

/** The first few in alphabetical order, without sorting thousands. */
function firstNames(all: readonly KubeObject[]): string {
  let first: string[] = [];
  for (const object of all) {
    const name = describe(object);
    if (first.length < MAX_OBJECTS || name < (first.at(-1) ?? ''))
      first = [...first, name].sort().slice(0, MAX_OBJECTS);
  }
  const rest = all.length - first.length;
  return first.join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
