// Checks whether an object's controller enforces the list that was asked for.
import type { Context } from '../../../core/context.ts';
import { unique } from '../../../core/maps.ts';
import { describe, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { changesFor } from '../../../core/plan.ts';
import { distinct, format, quote, sample, type Reason } from '../../../core/problem.ts';
import { nearMisses } from '../../../core/unknown-keys.ts';
import { Service } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { FAMILIES, type Family, type Span } from '../addresses/cidr.ts';
import { expectStored, type StoredAddresses } from '../addresses/stored-list.ts';
import type { Decision, Subject } from '../decide/decision.ts';
import { protect } from '../decide/protect.ts';
import { notProtected, storedUndercuts } from '../decide/undercuts.ts';
import { forAllowlist } from '../ownership/governing.ts';
import { listAnnotationsOn } from '../ownership/hand-written.ts';
import type { LimitedResolution } from '../request/limit.ts';
import { ignoredKeys } from '../request/namespace-check.ts';
import { namespaceNamed } from '../request/request.ts';
import { enforcementOf, takesList, targetFor } from '../targets/index.ts';
import type { RouteComparison, Undercut } from '../urls/undercut.ts';
import { addressesStoredIn, admittedAt, anyOf, outputsAt } from '../vendor/list-in-force.ts';
import { bypassReason, type Enforcement, type Output } from '../vendor/output.ts';
import { filledPoliciesAt, type FilledPolicy } from './filled-policies.ts';

/** `inspect` gives only the first four. docs/audits.md defines them all. */
export type State = 'public' | 'protected' | 'out-of-step' | 'unprotectable' | 'partial' | 'unused' | 'unverified';

const OUT_OF_STEP = 'the stored list is not the one asked for; check that Usher is running, with the same flags';

/** Who gets in through an object, or through one of its paths. */
export interface Standing {
  state: State;
  /** What was asked for. Absent if the object has no request. */
  resolution?: LimitedResolution;
  /** The list that the object's controller enforces now. Absent if it enforces none that Usher can read. */
  enforced?: AddressList;
  /** The controller enforces a list that only names a file, so Usher cannot tell who gets in. */
  hasUnreadableList?: boolean;
  /** The entries that the user wrote, and that Usher leaves alone. */
  usersEntries?: AddressList;
  /** The user's own policy objects before it, whose lists Usher fills in. */
  policies?: readonly FilledPolicy[];
  /** `enforced` goes by the address that these proxies forward. */
  via?: AddressList;
  /** The proxies that `enforced` admits by their connections, and through which anyone gets in. */
  openThrough?: string;
  /** The other routes through which more clients get there. `enforced` includes their lists. */
  undercutBy?: readonly { subject: string; admits: StoredAddresses | undefined }[];
}

export interface Inspection extends Standing {
  kind: string;
  namespace: string;
  name: string;
  /** Usher manages no list on it. */
  isHandWritten?: boolean;
  /** Some setting may let clients around its list, at any path. */
  mayBeBypassed?: boolean;
  /** Where other routes let more clients reach its URLs. */
  undercuts?: readonly Undercut[];
  notes: string[];
}

/**
 * Returns undefined for an object that is no way in, and asks for no list. An audit passes one `comparison` for all of
 * its objects. Without one, as in a plan, another route that is only a moment behind its request does not count.
 */
export function inspect(object: KubeObject, given: Context, comparison?: RouteComparison): Inspection | undefined {
  const context = forAllowlist(given);
  const target = targetFor(object, context.config);
  if (!target) return undefined;
  const decision = protect(target, object, context);
  const { requested } = decision;
  const problems = [...nearMisses(object), ...decision.problems];
  const has = (...reasons: Reason[]): boolean => problems.some(({ reason }) => reasons.includes(reason));
  const isUnprotectable = has('CannotProtect', 'ListTooLarge');
  const identity = { kind: object.kind, ...refOf(object) };

  if (!takesList(target, object) || (target.ownRequestOnly?.(object, context) && !requested)) {
    // A Gateway leads to no backend by itself, and each of its routes is judged on its own.
    const way = target.carriesRoutes ? undefined : target.openWay?.(object, context);
    const isReported = isUnprotectable || has('NotProtected');
    if (!isReported && way === undefined) return undefined;
    const notes = [...problems.map(format), ...(isReported || way === undefined ? [] : [way])];
    return { ...identity, state: isUnprotectable ? 'unprotectable' : 'public', notes };
  }
  const own = inspectList({ target, object, ownership: decision.ownership, context }, { ...decision, problems });
  const undercuts = storedUndercuts(target, { ...decision, object }, given, comparison);
  const found = undercuts.length > 0 ? withUndercuts(own, undercuts) : own;
  return { ...identity, ...found, state: isUnprotectable ? 'unprotectable' : found.state };
}

type Finding = Omit<Inspection, 'kind' | 'namespace' | 'name'>;

/** Judges an object by who really gets in. */
function withUndercuts(own: Finding, undercuts: readonly Undercut[]): Finding {
  const rivals = unique(undercuts.map(({ by }) => by));
  return {
    ...own,
    state: stateOf(own.state === 'out-of-step', true),
    ...admittingAnyOf([admittedIn(own), ...rivals.map(({ admits }) => admits)]),
    undercuts,
    undercutBy: rivals.map(({ route, admits }) => ({ subject: describe(route), admits })),
    notes: [...own.notes, ...notProtected(undercuts).map(format)],
  };
}

type Admitted = Pick<Standing, 'enforced' | 'hasUnreadableList'>;

/** Who gets in where any one of the lists may apply. */
export function admittingAnyOf(lists: readonly (StoredAddresses | undefined)[]): Admitted {
  const admits = anyOf(unique(lists));
  return { enforced: admits === 'unknown' ? undefined : admits, hasUnreadableList: admits === 'unknown' };
}

export function admittedIn({ enforced, hasUnreadableList }: Admitted): StoredAddresses | undefined {
  return hasUnreadableList ? 'unknown' : enforced;
}

/** Compares the list in force on an object with the one that was decided on. */
function inspectList(subject: Subject<KubeObject>, decision: Decision<KubeObject>): Finding {
  const { target, object, ownership, context } = subject;
  const { requested, problems } = decision;
  const resolution = requested?.resolution;
  for (const { list } of decision.placements) expectStored(list);
  const enforcement = enforcementOf(target, object, context);
  const parts = target.accessOf(object, context);
  const stored = bypassReason(enforcement) ? undefined : admittedAt(parts);
  const inForce = outputsAt(parts);
  const enforced = stored === 'unknown' || target.openWay?.(object, context) !== undefined ? undefined : stored;
  const hasUnreadableList = stored === 'unknown';
  const isOutOfStep = changesFor(object, decision).length > 0;
  const isHandWritten = !requested && ownership.outputs.length === 0;
  const manual = ownership.keepsManualEntries
    ? AddressList.union(inForce.map((output) => ownership.manualEntries(output)))
    : undefined;
  const openTo = enforced ? openFamilies(enforced, resolution) : [];
  const policies = filledPoliciesAt(parts, context);
  const mayBeBypassed = problems.some(({ reason }) => reason === 'NotProtected');
  const isOpen = mayBeBypassed || (!enforced && !hasUnreadableList) || openTo.length > 0;

  const notes = [
    ...stateNotes(subject, decision, isOutOfStep, isOpen),
    ...distinct([...problems, ...(stored && isHandWritten ? (enforcement.warnings ?? []) : [])]).map(format),
    ...(openTo.length === 1 ? [`open to ${openTo.join()}`] : []),
    ...originNotes(stored, isHandWritten, policies, enforced && manual),
    ...waysAround(subject, decision, stored),
    ...ineffectiveLists(subject, decision, enforcement, inForce),
  ];
  return {
    state: stateOf(isOutOfStep, isOpen),
    resolution,
    enforced,
    via: parts.find(({ proxies }) => proxies)?.proxies,
    hasUnreadableList,
    usersEntries: isHandWritten ? enforced : manual,
    policies,
    isHandWritten,
    mayBeBypassed,
    notes,
  };
}

/** Says what is still to be written. That is how an audit shows a default before it is switched on. */
function stateNotes(
  { object, context }: Subject<KubeObject>,
  { requested, reportsOpenWay }: Decision<KubeObject>,
  isOutOfStep: boolean,
  isOpen: boolean,
): string[] {
  const ignored = isOpen ? ignoredKeys(namespaceNamed(refOf(object).namespace, context), context).map(format) : [];
  if (!isOutOfStep) return ignored;
  if (!isOpen || reportsOpenWay || !requested?.request.isInherited || requested.resolution.isPublic)
    return [OUT_OF_STEP, ...ignored];
  const note = `open now, and would close to all but ${quote(requested.request.text)} (${requested.request.key})`;
  return [Service.is(object) ? `${note}; if it is an ingress controller's, so would every route behind it` : note];
}

function stateOf(isOutOfStep: boolean, isOpen: boolean): State {
  return isOutOfStep ? 'out-of-step' : isOpen ? 'public' : 'protected';
}

/** Says which part of the stored list is not Usher's. */
function originNotes(
  stored: StoredAddresses | undefined,
  isHandWritten: boolean,
  policies: readonly FilledPolicy[],
  manual?: AddressList,
): string[] {
  if (stored === 'unknown') return ['hand-written list in a file that Usher cannot read'];
  return [
    ...(stored && isHandWritten && policies.length === 0 ? ['hand-written list'] : []),
    ...(manual?.isEmpty === false ? [`manual entries: ${sample(manual.texts)}`] : []),
  ];
}

/** Says why an object is public in spite of its list, unless a problem does so already. */
function waysAround(
  { target, object, context }: Subject<KubeObject>,
  { reportsOpenWay }: Decision<KubeObject>,
  stored: StoredAddresses | undefined,
): string[] {
  const way = target.openWay?.(object, context);
  return !stored || way === undefined || reportsOpenWay ? [] : [way];
}

/** The address families that the list admits whole, or would if nothing were revoked. */
export function openFamilies(enforced: AddressList, resolution: LimitedResolution | undefined): Family[] {
  const isOpenButForRevoked = (family: Span): boolean =>
    resolution !== undefined &&
    resolution.requested.contains(family) &&
    enforced.overlaps(family) &&
    enforced.concat(resolution.revoked).contains(family);
  return FAMILIES.filter((family) => enforced.contains(family) || isOpenButForRevoked(family)).map(({ name }) => name);
}

/** Notes on the lists that someone wrote on the object, and that protect nothing. */
function ineffectiveLists(
  { target, object, context }: Subject<KubeObject>,
  { requested, placements }: Decision<KubeObject>,
  enforcement: Enforcement<KubeObject>,
  inForce: readonly Output<KubeObject>[],
): string[] {
  const obstacle = bypassReason(enforcement);
  const lists = listAnnotationsOn(target, object);
  if (obstacle) return requested || lists.length === 0 ? [] : [`its list may not be enforced: ${obstacle.message}`];

  return lists.flatMap(({ key }) => {
    const read = inForce.find((output) => output.key === key);
    if (read) return addressesStoredIn(read, object, context) ? [] : [`${key} is empty or malformed`];
    const isManaged = placements.some(({ output }) => output.key === key);
    return isManaged ? [] : [`${key} holds a list that this object's controller ignores`];
  });
}
