// Which objects still admit a revoked address, and whether Usher will put that right.
import { auditObjects } from '../audit/report.ts';
import { describeNodePorts, type WayIn } from '../audit/ways-in.ts';
import type { Context } from '../core/context.ts';
import { RECORD } from '../core/keys.ts';
import { grouped, unique } from '../core/maps.ts';
import { annotation, compareText, describe } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { sample } from '../core/problem.ts';
import { handWrittenList, resolve, REVOKED, type AddressList, type Standing } from '../features/allowlist/index.ts';

/** An object that does not follow a revocation, or its undoing. */
export interface Holdout {
  /** Such as `Ingress shop/web`. */
  subject: string;
  /** The list is Usher's, and has yet to follow the edit. */
  isPending: boolean;
  why: string;
}

type Cause = Omit<Holdout, 'subject'>;

const HAND_WRITTEN = 'hand-written list';

const pending = (why: string): Cause => ({ isPending: true, why });
const lasting = (why: string): Cause => ({ isPending: false, why });

/** The objects that admit any of the addresses, or may. Those with the same cause come together. */
export function waysIn(objects: readonly KubeObject[], addresses: AddressList, context: Context): Holdout[] {
  const found: Holdout[] = [];
  const notAudited = new Set(objects);
  for (const { object, inspection } of auditObjects(objects, context)) {
    notAudited.delete(object);
    for (const cause of causesOn(inspection, addresses, context)) found.push({ subject: describe(object), ...cause });
  }
  // An audit leaves out a user's own policy object that has no request, but that is where the address must be removed.
  for (const object of notAudited) {
    if (handWrittenList(object, context)?.list?.intersect(addresses).isEmpty === false)
      found.push({ subject: describe(object), ...lasting(HAND_WRITTEN) });
  }
  return found.sort((a, b) => compareText(a.why, b.why));
}

/** The objects whose list has yet to get the addresses back, after a revocation was undone. */
export function awaitingReturn(objects: readonly KubeObject[], addresses: AddressList, context: Context): Holdout[] {
  return [...auditObjects(objects, context)].flatMap(({ object, inspection }) => {
    const lacksSome = (inspection.paths.length > 0 ? inspection.paths : [inspection]).some(
      ({ resolution, enforced }) => resolution && enforced && !enforced.covers(resolution.list.intersect(addresses)),
    );
    const lacksManual = annotation(object, RECORD.revokedEntries) !== undefined;
    return inspection.state === 'out-of-step' && (lacksSome || lacksManual)
      ? { subject: describe(object), ...pending('its list lacks it') }
      : [];
  });
}

/** One message for each part of `_revoked` that holds any of the addresses. */
export function stillRevoked(addresses: AddressList, context: Context): string[] {
  return resolve({ key: REVOKED, text: '' }, '', context).revokedBy.flatMap(({ origin, steps }) => {
    const entries = steps.flatMap(({ term, named, isExpired }) => {
      if (isExpired || (named?.list ?? term.list).intersect(addresses).isEmpty) return [];
      return term.name ?? term.list.filter((entry) => addresses.overlaps(entry)).texts;
    });
    return entries.length > 0
      ? `It is still revoked by ${sample(entries)} of ${origin.place}; take that back too.`
      : [];
  });
}

/** Each cause once. It names the paths, unless it holds for all of them. */
function causesOn(way: WayIn, addresses: AddressList, context: Context): Cause[] {
  const { paths, notes, nodePorts } = way;
  const judge = (standing: Standing): Cause | undefined => causeOn(standing, notes, addresses, context);
  const byCause = grouped(paths.map((path) => [judge(path)?.why, path] as const));
  const causes = (byCause.size > 1 ? [...byCause.values()] : [paths]).flatMap((same) => {
    const cause = judge(same[0] ?? way);
    if (!cause || same === paths) return cause ?? [];
    return { ...cause, why: `${cause.why}, at ${sample(unique(same.map(({ rule }) => rule.path)))}` };
  });
  const isOpenAnyway = causes.some(({ isPending }) => !isPending);
  return nodePorts.length === 0 || isOpenAnyway
    ? causes
    : [...causes, lasting(`no list closes its ${describeNodePorts(nodePorts)}`)];
}

function causeOn(
  standing: Standing,
  notes: readonly string[],
  addresses: AddressList,
  { config }: Context,
): Cause | undefined {
  const { state, resolution, enforced, usersEntries, hasUnreadableList } = standing;
  // A list that admits nobody holds one of these ranges, from which no client comes.
  const denyAll = Object.values(config.denyAllRanges);
  const admitted = enforced?.intersect(addresses).filter(({ text }) => !denyAll.includes(text));
  if (standing.openThrough !== undefined) return lasting(`its list admits the proxies ${standing.openThrough}`);
  if (admitted?.isEmpty) return undefined;
  if (resolution?.isPublic) return lasting('asks to be public');
  const elsewhere = causeElsewhere(standing, addresses);
  if (elsewhere) return elsewhere;

  const byUser = admitted && usersEntries ? admitted.intersect(usersEntries) : undefined;
  const isOnlyByUser = admitted !== undefined && byUser?.covers(admitted) === true;
  if (resolution && admitted)
    return pending(`its list has not been updated${state === 'unprotectable' ? `: ${notes.join('; ')}` : ''}`);
  if (state === 'out-of-step') return pending('its list has not been written');
  if (isOnlyByUser) return lasting(HAND_WRITTEN);
  if (hasUnreadableList) return lasting('may admit it: its list is in a file that Usher cannot read');
  return lasting(state === 'unprotectable' ? `no list is enforced: ${notes.join('; ')}` : 'public');
}

/** Names the other route or the policy object that lets the addresses in. */
function causeElsewhere(
  { resolution, enforced, policies = [], undercutBy = [] }: Standing,
  addresses: AddressList,
): Cause | undefined {
  const rivals = undercutBy.filter(
    ({ admits }) => !admits || admits === 'unknown' || !admits.intersect(addresses).isEmpty,
  );
  if (rivals.length > 0) return lasting(`undercut by ${sample(unique(rivals.map(({ subject }) => subject)))}`);
  const filled = policies.find((policy) => !policy.resolution.isPublic);
  if (filled && enforced && !resolution) return pending(`the list of ${filled.subject} has not been updated`);
  return undefined;
}
