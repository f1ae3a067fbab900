// What an audit says of one object: whether its controller enforces what was asked for.
import type { Context } from '../../core/context.ts';
import type { Memo, MemoTable } from '../../core/memo.ts';
import { refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo } from '../../core/plan.ts';
import { format, sample } from '../../core/problem.ts';
import { AddressList } from './addresses/address-list.ts';
import { ALL_ADDRESSES, type Span } from './addresses/cidr.ts';
import { isStrictList, readList } from './addresses/list-reader.ts';
import { followsDmzRules, manualEntriesOf } from './compat/dmz-controller.ts';
import { bypassReason, type Enforcement, type Target } from './outputs/output.ts';
import type { OutputOwnership } from './ownership.ts';
import { protect, type Decision } from './protect.ts';
import type { Resolution } from './sources/providers.ts';
import { isExposed, outputFor, targetFor } from './targets/index.ts';

const FAMILY_NAMES = ['IPv4', 'IPv6'];

export type State = 'public' | 'protected' | 'out-of-step' | 'unprotectable';

export interface Inspection {
  kind: string;
  namespace: string;
  name: string;
  state: State;
  /** What was asked for. Nothing if the object has no request. */
  resolution?: Resolution;
  /** The list that the object's controller enforces now. Nothing if it enforces none. */
  enforced?: AddressList;
  /** The entries that the user wrote, and that Usher leaves alone. */
  usersEntries?: AddressList;
  notes: string[];
}

/** Returns undefined for an object that exposes nothing. */
export function inspect(object: KubeObject, context: Context): Inspection | undefined {
  const target = targetFor(object);
  if (!target || !isExposed(target, object)) return undefined;
  const plan = protect(target, object, context);
  const { requested, ownership } = plan;
  const resolution = requested?.resolution;
  const enforcement = target.enforcementOf(object, context);
  const enforced = enforcedList(object, enforcement, context);
  const isOutOfStep = changeTo(object, plan.object).length > 0 || plan.children.length > 0;
  const isHandWritten = !requested && ownership.outputs.length === 0;
  const openTo = enforced ? openFamilies(enforced, resolution) : [];
  const manual = followsDmzRules(object) ? manualEntries(enforcement, ownership) : undefined;

  const notes = [
    ...(isOutOfStep
      ? ['the stored list is not the one asked for; check that Usher is running, with the same flags']
      : []),
    ...plan.problems.map(format),
    ...(openTo.length === 1 ? [`open to ${openTo.join()}`] : []),
    ...(enforced && isHandWritten ? ['hand-written list'] : []),
    ...(enforced && manual?.isEmpty === false ? [`manual entries: ${sample(manual.texts)}`] : []),
    ...ineffectiveLists(target, object, plan, enforcement, context),
  ];
  const isUnprotectable = plan.problems.some(({ reason }) => reason === 'CannotProtect' || reason === 'ListTooLarge');
  const isOpen = !enforced || openTo.length > 0;
  const state = isUnprotectable ? 'unprotectable' : isOutOfStep ? 'out-of-step' : isOpen ? 'public' : 'protected';
  const usersEntries = isHandWritten ? enforced : manual;
  return { kind: object.kind, ...refOf(object), state, resolution, enforced, usersEntries, notes };
}

/** The address families that the list admits whole, but for revoked addresses. `0.0.0.0/0` protects nothing. */
function openFamilies(enforced: AddressList, resolution: Resolution | undefined): string[] {
  const revoked = resolution?.revoked ?? AddressList.EMPTY;
  const isAskedFor = (family: Span): boolean => resolution?.parts.some(({ list }) => list.contains(family)) ?? false;
  const isOpen = (family: Span): boolean =>
    enforced.contains(family) ||
    (isAskedFor(family) && enforced.overlaps(family) && enforced.concat(revoked).contains(family));
  return ALL_ADDRESSES.flatMap((family, i) => (isOpen(family) ? (FAMILY_NAMES[i] ?? []) : []));
}

function manualEntries({ inForce }: Enforcement<KubeObject>, ownership: OutputOwnership<KubeObject>): AddressList {
  return new AddressList(inForce.flatMap((output) => manualEntriesOf(output, ownership).entries));
}

/** A value that is empty or malformed counts as no list, as it does for most controllers. */
function enforcedList(
  object: KubeObject,
  enforcement: Enforcement<KubeObject>,
  context: Context,
): AddressList | undefined {
  const { inForce, usersList, cidrsOnly } = enforcement;
  if (bypassReason(enforcement)) return undefined;
  const values = inForce.map((output) => output.read(object, context) ?? usersList ?? '');
  const lists = values.flatMap((value) => listIn(value, cidrsOnly, context.memo) ?? []);
  return lists.length > 0 && lists.length === values.length ? lists.reduce((all, list) => all.concat(list)) : undefined;
}

/** Thousands of objects may hold one long list, which is then read once. */
const STORED_LISTS: MemoTable<AddressList | undefined> = {
  name: 'stored',
  bytesOf: (list) => 200 * (list?.entries.length ?? 0),
};

function listIn(value: string, cidrsOnly: boolean | undefined, memo: Memo): AddressList | undefined {
  if (cidrsOnly && !isStrictList(value, true)) return undefined;
  return memo.get(STORED_LISTS, value, () => (isStrictList(value) ? readList(value).list : undefined));
}

/** Notes on the lists that someone wrote on the object, and that protect nothing. */
function ineffectiveLists(
  target: Target,
  object: KubeObject,
  { requested, placements }: Decision<KubeObject>,
  enforcement: Enforcement<KubeObject>,
  context: Context,
): string[] {
  const { inForce, cidrsOnly } = enforcement;
  const obstacle = bypassReason(enforcement);
  const written = Object.keys(object.metadata.annotations ?? {}).flatMap((key) => outputFor(target, key) ?? []);
  const lists = written.filter((output) => !output.policy);
  if (obstacle) return requested || lists.length === 0 ? [] : [`its list may not be enforced: ${obstacle.message}`];

  return lists.flatMap((output) => {
    const { key } = output;
    if (inForce.some((each) => each.key === key))
      return listIn(output.read(object, context) ?? '', cidrsOnly, context.memo)
        ? []
        : [`${key} is empty or malformed`];
    const isManaged = placements.some((each) => each.output.key === key);
    return isManaged ? [] : [`${key} holds a list that this object's controller ignores`];
  });
}
