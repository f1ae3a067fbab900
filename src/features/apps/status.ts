import { same } from '../../core/diff.ts';
import type { Change } from '../../core/plan.ts';
import type { Problem, Reason } from '../../core/problem.ts';
import type { AppConfig, Condition } from '../../kinds/index.ts';

export interface Progress {
  changes: readonly Change[];
  waiting: boolean;
  problems: readonly Problem[];
}

/** The problems that keep an object from being made. */
const FAILURES: ReadonlySet<Reason> = new Set([
  'CannotProtect',
  'HostNotAllowed',
  'InvalidApp',
  'InvalidRoute',
  'MissingApi',
  'NameConflict',
  'RouteConflict',
]);

/** The write that brings the `Ready` condition up to date. The writer dates a condition that has no time. */
export function statusChange(appConfig: AppConfig, progress: Progress): Change[] {
  const observedGeneration = appConfig.metadata.generation;
  const conditions = appConfig.status?.conditions ?? [];
  const old = conditions.find((condition) => condition.type === 'Ready');
  const verdict = verdictOf(appConfig, progress, old);
  const lastTransitionTime = old?.status === verdict.status ? old.lastTransitionTime : undefined;
  const ready = { type: 'Ready', ...verdict, observedGeneration, lastTransitionTime };
  const status = {
    ...appConfig.status,
    observedGeneration,
    conditions: old ? conditions.map((each) => (each === old ? ready : each)) : [...conditions, ready],
  };
  const after: AppConfig = { ...appConfig, status };
  return same(appConfig.status, status) ? [] : [{ action: 'status', before: appConfig, after }];
}

function verdictOf(
  appConfig: AppConfig,
  { changes, waiting, problems }: Progress,
  old: Condition | undefined,
): Omit<Condition, 'type'> {
  const failure = problems.find((problem) => FAILURES.has(problem.reason));
  if (failure) return { status: 'False', reason: failure.reason, message: failure.message };

  // A config that was ready stays ready while its objects are updated, such as with a new list. It does not if one is
  // missing.
  const wasReady = old?.status === 'True' && old.observedGeneration === appConfig.metadata.generation;
  const pending = wasReady ? changes.some((change) => change.action === 'create') : changes.length > 0 || waiting;
  if (pending)
    return {
      status: 'False',
      reason: 'Progressing',
      message: 'objects are being written; if this lasts, see the Events',
    };

  const caveats = problems.filter((problem) => problem.reason === 'NotEnforced').map((problem) => problem.message);
  return { status: 'True', reason: 'Reconciled', message: ['all objects are stored', ...caveats].join('. ') };
}
