import { sourceOf } from '../../../children/index.ts';
import { previousOf } from '../../../core/context.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, isTrue, refOf, withAnnotation } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { distinct, warning, type Problem } from '../../../core/problem.ts';
import { AddressList } from '../addresses/address-list.ts';
import { guardAdoptedList } from '../ownership/adopted-edits.ts';
import { guardTakeover, takesOverList } from '../ownership/adoption.ts';
import { attachesItself } from '../ownership/managed-keys.ts';
import { revokedEntries, withRevokedEntries } from '../ownership/revoked-entries.ts';
import type { LimitedResolution } from '../request/limit.ts';
import { ownRequest, type Request } from '../request/request.ts';
import type { Enforcement, Output } from '../vendor/output.ts';
import { contestedFields } from './contested.ts';
import { clear, policiesFor, type Decision, type Subject } from './decision.ts';
import { fillEach } from './fill.ts';
import { listsToFill } from './path-lists.ts';
import { enforcementProblems, nobodyWithoutPaths } from './problems.ts';

/** Gives an object the list that a request comes to. */
export function enforce<T extends KubeObject>(
  subject: Subject<T>,
  request: Request,
  resolution: LimitedResolution,
  enforcement: Enforcement<T>,
): Decision<T> {
  const { target, object, ownership, context } = subject;
  // Where no new list can be written, those that are there already go on following the providers.
  const isBlocked = enforcement.outputs.length === 0 && enforcement.obstacles.length > 0;
  const following = target.fillsInPlace && sourceOf(object) !== undefined ? [] : ownership.outputs;
  const outputs = ownership.outputsToFill(isBlocked ? following : enforcement.outputs);
  const obsolete = ownership.outputsToClear(outputs);
  const manualIn = (output: Output<T>): AddressList =>
    ownership.keepsManualEntries
      ? ownership.manualEntries(output).concat(revokedEntries(object, output, context))
      : AddressList.EMPTY;
  const keptIn = (output: Output<T>): AddressList => {
    const manual = manualIn(output).without(resolution.revoked);
    return resolution.limit ? manual.intersect(resolution.limit.list) : manual;
  };

  // Manual entries outlast the request anyway. So does the user's policy object, beside one of Usher's that attaches itself.
  const isAdopted = outputs.every(attachesItself)
    ? isTrue(annotation(object, RECORD.adopted))
    : ownership.isAdopted ||
      (takesOverList(target, object, ownership, context) && outputs.every((output) => keptIn(output).isEmpty));
  const marked = withAnnotation(
    clear(subject, obsolete, keptIn),
    RECORD.adopted,
    isAdopted && outputs.length > 0 && ownRequest(object) ? 'true' : undefined,
  );
  const { namespace, name } = refOf(object);
  const stored = (): T | undefined =>
    context.admission ? previousOf(object, context) : context.view.get(target.kind, namespace, name);
  const { lists, problems: unsplit } = listsToFill(subject, outputs, request, resolution);
  const filled = fillEach({ object: marked, stored, outputs, keptIn, ownership }, lists, context);
  const cutFrom = (output: Output<T>): AddressList => manualIn(output).intersect(resolution.revoked);
  const recorded = withRevokedEntries(filled.object, outputs, cutFrom, context);

  const guarded = guardAdoptedList({ object, filled: recorded, outputs, request }, ownership, context);

  const problems = [...guardTakeover(object, resolution.problems, context), ...unsplit, ...guarded.problems];
  if (!resolution.isPublic && hasFindings(enforcement)) {
    // Flux stores nothing until a dry run of all its objects has passed, so the parent may be among them.
    const excused = enforcement.obstacles.filter(({ lacksParent }) => lacksParent && context.admission?.dryRun);
    const obstacles = enforcement.obstacles.filter((obstacle) => !excused.includes(obstacle));
    problems.push(
      ...enforcementProblems({ ...enforcement, obstacles }, resolution.limit, ownership.keepsManualEntries),
      ...excused.map(({ message }) => warning('CannotProtect', `${message}, since only a dry run passes without it`)),
    );
  }
  problems.push(...contestedFields(target, object, outputs));
  // A list that is empty for want of its paths says nothing about the request.
  const lacksPaths = unsplit.length > 0 || resolution.problems.some(({ reason }) => reason === 'InvalidPaths');
  const explained = (problem: Problem): Problem =>
    lacksPaths && problem.reason === 'NobodyAllowed' ? nobodyWithoutPaths(context.config) : problem;
  problems.push(...distinct(filled.problems.map(explained)));
  for (const output of [...outputs, ...obsolete]) problems.push(...ownership.entryProblems(output, resolution));
  const { children, problems: unprepared } = policiesFor(subject, guarded.object, filled.placements);
  problems.push(...unprepared);
  const { placements, admitsNobody, tooLarge } = filled;
  const requested = { request, resolution };
  return { object: guarded.object, children, problems, placements, admitsNobody, tooLarge, ownership, requested };
}

function hasFindings<T extends KubeObject>({ obstacles, warnings }: Enforcement<T>): boolean {
  return obstacles.length > 0 || Boolean(warnings?.length);
}
