// The one decision about an object's allowlist.
import { previousOf, withoutAdmission, type Context } from '../../../core/context.ts';
import { ANNOTATION, RECORD } from '../../../core/keys.ts';
import { annotation, refOf, withAnnotation, withAnnotations } from '../../../core/metadata.ts';
import { generatedName } from '../../../core/names.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { unchanged, type Plan } from '../../../core/plan.ts';
import { blocker, warning, type Problem } from '../../../core/problem.ts';
import type { StoredAddresses } from '../addresses/stored-list.ts';
import { withListKept } from '../ownership/adoption.ts';
import { forAllowlist, governing, hasNoUsersList, mustStayReachable, requestFor } from '../ownership/governing.ts';
import { storedPaths } from '../ownership/managed-keys.ts';
import { OutputOwnership } from '../ownership/ownership.ts';
import { withReplacedRecorded, withReplacedRestored } from '../ownership/replaced-lists.ts';
import { handOverPolicies } from '../policies/policy-changes.ts';
import { beyondLimit, limited, limitOn, resolveLimit, resolveWithinLimit, type Limit } from '../request/limit.ts';
import { DEFAULT_KEY, ownRequest, type Request } from '../request/request.ts';
import { falseSolver } from '../request/solver.ts';
import { enforcementOf } from '../targets/index.ts';
import { listFor, withoutDenyAll } from '../vendor/deny-all.ts';
import { outputsAt } from '../vendor/list-in-force.ts';
import { bypassReason, type Enforcement, type Target } from '../vendor/output.ts';
import { copyProblems } from './copied-object.ts';
import { clear, policiesFor, type Decision, type Subject } from './decision.ts';
import { enforce } from './enforce.ts';
import { holdList } from './held-list.ts';
import { openedPaths } from './path-lists.ts';
import { admitsWholeFamily, enforcementProblems, listKept, nowPublic } from './problems.ts';
import { viaProblems } from './via.ts';

export function protect<T extends KubeObject>(target: Target<T>, object: T, given: Context): Decision<T> {
  const context = forAllowlist(given);
  const subject = { target, object, ownership: new OutputOwnership(target, object, context), context };
  const original = target.copiedFrom?.(object, context);
  if (original) return unmanaged(subject, unchanged(object, ...copyProblems(subject, original)));
  const decision = keepAdoptedList(subject) ?? decide(subject);
  if (
    !object.metadata.name &&
    object.metadata.generateName &&
    context.admission &&
    decision.placements.some(({ output }) => output.policy)
  )
    return protect(target, withGeneratedName(object, context.admission.nonce), context);
  const open = openWayProblem(subject, decision);
  const problems = [
    ...decision.problems,
    ...viaProblems(subject, decision),
    ...openedPaths(previousOf(object, context), object, context),
    ...(open ? [open] : []),
  ];
  if (problems.length === 0) return decision;
  return { ...decision, problems: namingDefault(problems, subject), reportsOpenWay: open !== undefined };
}

/** Under the default, neither the object nor its Namespace shows why Usher has a say, so a refusal tells. */
function namingDefault<T extends KubeObject>(problems: Problem[], { object, context }: Subject<T>): Problem[] {
  if (!problems.some(({ blocks }) => blocks) || requestFor(object, context)?.key !== DEFAULT_KEY) return problems;
  const { namespace } = refOf(object);
  const cause = `The Namespace ${namespace} is private by default`;
  const wayOut = limitOn(namespace, context) ? '' : `; a public object needs ${ANNOTATION.allow}: "0.0.0.0/0, ::/0"`;
  return problems.map((each) =>
    each.blocks
      ? { ...each, message: `${each.message}. ${cause}${each.reason === 'CannotProtect' ? wayOut : ''}` }
      : each,
  );
}

function decide<T extends KubeObject>(subject: Subject<T>): Decision<T> {
  const { target, object, ownership, context } = subject;
  const { request, handWritten } = governing(target, object, context, ownership);
  const held = holdList(subject, request);
  if (held) return held;
  if (!request) return release(subject, (released) => withReplacedRestored(target, { object, released }, context));
  if (ownRequest(object)) {
    const decision = follow(subject, request, undefined);
    const planned = withAnnotation(decision.object, RECORD.replacedLists, undefined);
    return planned === decision.object ? decision : { ...decision, object: planned };
  }
  const decision = follow(subject, request, handWritten());
  return {
    ...decision,
    object: withReplacedRecorded(target, { object, planned: decision.object }, ownership, context),
    problems: [...decision.problems, ...falseSolver(object, context)],
  };
}

/** Applies a request. A hand-written list takes the place of the Namespace's. */
function follow<T extends KubeObject>(
  subject: Subject<T>,
  request: Request,
  handWritten: StoredAddresses | undefined,
): Decision<T> {
  const { target, object, ownership, context } = subject;
  const enforcement = enforcementOf(target, object, context);
  const resolution = resolveWithinLimit(request, refOf(object).namespace, context);
  if (!handWritten) {
    const ignored = ownership.outputs.length > 0 || ownRequest(object) ? undefined : ownership.handWrittenList();
    if (!ignored) return enforce(subject, request, resolution, enforcement);
    const problems = [...resolution.problems, admitsWholeFamily(ignored, resolution.limit)];
    return enforce(subject, request, { ...resolution, problems }, enforcement);
  }
  if (resolution.limit) return limitHandWritten(subject, handWritten, resolution.limit, enforcement);
  // What switches the user's list off would do the same to the Namespace's. It is reported, and their list stays.
  if (bypassReason(enforcement)) return enforce(subject, request, resolution, { ...enforcement, outputs: [] });
  return release(subject);
}

/** Removes what Usher wrote from an object that no longer needs it. `restore` puts back what that had replaced. */
function release<T extends KubeObject>(subject: Subject<T>, restore = (released: T): T => released): Decision<T> {
  const { target, ownership, context } = subject;
  const owned = ownership.outputs.filter((output) => ownership.owns(output));
  const cleared = clear(subject, owned, (output) => ownership.foreignEntries(output).list);
  const object = restore(withoutBookkeeping(subject, cleared));
  const outcome = (): Problem[] => {
    if (target.fillsInPlace) return owned.length > 0 ? [listKept(object)] : [];
    return hasNoUsersList(target, object, context) ? [nowPublic(object)] : [];
  };
  const problems = ownership.outputs.length > 0 ? outcome() : [];
  const policies = policiesFor(subject, object, []);
  return unmanaged(subject, { object, children: policies.children, problems: [...problems, ...policies.problems] });
}

/** Returns undefined unless the object's request is gone, and its list is to stay as a hand-written one. */
function keepAdoptedList<T extends KubeObject>(subject: Subject<T>): Decision<T> | undefined {
  const { target, ownership, context } = subject;
  const kept = withListKept(target, subject.object, ownership, context);
  if (!kept) return undefined;
  const object = withoutBookkeeping(subject, kept);
  if (!ownership.outputs.some((output) => output.policy)) {
    const decision = protect(target, object, withoutAdmission(context));
    // An ejected manifest brings the mark itself. Without it, a second call of the webhook would take the list away.
    const previous = previousOf(object, context);
    const mark = previous && annotation(previous, RECORD.adopted) === undefined ? { [RECORD.adopted]: 'true' } : {};
    return {
      ...decision,
      object: withAnnotations(decision.object, mark),
      problems: [listKept(object), ...decision.problems],
    };
  }
  // A policy object that is left to a tenant could be edited past the limit.
  if (limitOn(refOf(object).namespace, context)) return undefined;
  if (!context.admission) {
    const children = handOverPolicies(target, object, storedPaths(target, kept, context), context);
    return unmanaged(subject, { object, children, problems: [] });
  }
  // The write may yet be rejected, so the bookkeeping stays until the reconciler has handed the policy objects over.
  const marked = withAnnotation(ownership.withRecord(kept, ownership.outputs), RECORD.adopted, 'true');
  return unmanaged(subject, unchanged(marked, listKept(object)));
}

/** Holds an object with a hand-written list to its Namespace's limit. */
function limitHandWritten<T extends KubeObject>(
  subject: Subject<T>,
  handWritten: StoredAddresses,
  limit: Limit,
  enforcement: Enforcement<T>,
): Decision<T> {
  const { target, object, context } = subject;
  const inForce = outputsAt(target.accessOf(object, context));
  const problems = limited('the hand-written list', withoutDenyAll(handWritten, context), limit);
  if (inForce.some((output) => output.policy)) {
    // The user can edit their own policy object at any time, so Usher's goes before it, with the limit as its list.
    const resolution = { ...resolveLimit(limit.request, context), limit, problems };
    return enforce(subject, limit.request, resolution, enforcement);
  }
  const list = handWritten === 'unknown' ? limit.list : handWritten.intersect(limit.list);
  // A key that the controller reads only as a fallback may not be read at all, so the usual output gets the list too.
  const usesFallback = inForce.some(({ key }) => !enforcement.outputs.some((output) => output.key === key));
  const rewritten = problems.length > 0 || usesFallback ? [...enforcement.outputs, ...inForce] : [];
  const cut = rewritten.reduce(
    (current, output) => output.write(current, listFor(output, list, object, context), context),
    object,
  );
  const released = release({ ...subject, object: cut });
  return { ...released, problems: [...problems, ...enforcementProblems(enforcement, limit)] };
}

/** A way in that no list closes is refused wherever a list is asked for. */
function openWayProblem<T extends KubeObject>(
  { target, object, context }: Subject<T>,
  decision: Decision<T>,
): Problem | undefined {
  const message = target.openWay?.(object, context);
  // A request on a kind without outputs has been refused already.
  if (message === undefined || (decision.requested && target.outputs.length === 0)) return undefined;
  if (mustStayReachable(object, context)) return undefined;
  const { namespace } = refOf(object);
  const request = requestFor(object, context);
  const resolution = request && resolveWithinLimit(request, namespace, context);
  if (!resolution || resolution.isPublic) return undefined;
  if (resolution.limit) return beyondLimit(message);
  if (target.carriesRoutes) return warning('NotProtected', message);
  return blocker('NotProtected', `${message}, or make it public with ${ANNOTATION.allow}: "0.0.0.0/0, ::/0"`);
}

function unmanaged<T extends KubeObject>({ ownership }: Subject<T>, plan: Plan<T>): Decision<T> {
  return { ...plan, placements: [], admitsNobody: false, tooLarge: false, ownership };
}

function withoutBookkeeping<T extends KubeObject>({ target, ownership }: Subject<T>, object: T): T {
  return withAnnotations(ownership.withRecord(object, []), {
    [RECORD.adopted]: undefined,
    [RECORD.adoptedLists]: undefined,
    // On a policy object, this is the record of the route that it was generated for.
    ...(!target.fillsInPlace && { [RECORD.managedPaths]: undefined }),
    [RECORD.revokedEntries]: undefined,
  });
}

/** A policy object is named after its owner and stored first, so the owner needs its name before the API server gives one. */
function withGeneratedName<T extends KubeObject>(object: T, nonce: string): T {
  return {
    ...object,
    metadata: { ...object.metadata, name: generatedName(object.metadata.generateName ?? '', nonce) },
  };
}
