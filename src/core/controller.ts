import type { Context } from './context.ts';
import type { Ref } from './metadata.ts';
import type { KubeObject } from './objects.ts';
import type { Change } from './plan.ts';
import type { Problem } from './problem.ts';

/** Decides what to write for one subject at a time. The reconciler and `usher render` both drive these. */
export interface Controller {
  name: string;
  /** The subject that an object is, or was made for. Whatever else a plan reads wakes it without being named here. */
  subjectOf(object: KubeObject): Ref | undefined;
  /** Returns undefined if the subject needs no attention until `subjectOf` names it again. */
  plan(subject: Ref, context: Context): Outcome | undefined;
}

export interface Outcome {
  changes: readonly Change[];
  /** The objects that get an Event for each problem, and for a write that fails. */
  eventTargets: readonly KubeObject[];
  problems: readonly Problem[];
  /** The plan waits for something that no watch will announce, and runs again with a backoff. */
  retry?: boolean;
}
