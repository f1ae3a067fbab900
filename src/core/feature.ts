// What a feature declares. The engine runs on these declarations, and the chart's tables are generated from them.
import type { Context } from './context.ts';
import type { Controller, Outcome } from './controller.ts';
import type { Kind } from './kind.ts';
import type { KubeObject } from './objects.ts';
import type { Change, Plan, Step } from './plan.ts';
import type { Problem } from './problem.ts';
import type { Selector } from './view.ts';

export interface Feature {
  /** All that its plans read or write. The watches and the ClusterRole follow from this. */
  resources: readonly Resource[];
  controllers: readonly Controller[];
  admission: readonly AdmissionRule[];
  /** Runs at admission on the kinds that no rule has a step for. */
  admitOtherKinds?: Step<KubeObject>;
  liveReads?: LiveReads;
  observers?: readonly Observer[];
  /** Whether a write must be planned again once those that are under way have ended. Its plan could not see them. */
  mustWait?(change: Change, underWay: Iterable<Change>, context: Context): boolean;
}

export type WriteVerb = 'create' | 'patch' | 'delete';

/** The verbs for a kind that Usher generates. */
export const GENERATE: readonly WriteVerb[] = ['create', 'patch', 'delete'];

export interface Resource {
  kind: Kind;
  /** One standing watch for each selector. Default: one watch of the whole kind. With none, only `getLatest` reads it. */
  selectors?: readonly Selector[];
  /** What Usher may do besides reading. */
  verbs?: readonly WriteVerb[];
  writesStatus?: boolean;
  /** Nobody else may delete those that Usher generates, or change their `spec` or these annotations and labels. */
  locked?: { annotations: readonly string[]; labels: readonly string[] };
  /**
   * Plans go on seeing a deleted object for this long, in live reads too. So deleting it and creating it again, as
   * `kubectl replace --force` does, causes no write.
   */
  deletionGraceMs?: number;
  /**
   * Called when an object replaces another of its name in a cache. Returns the new one, with whatever it must keep from
   * the old one.
   */
  carryOver?: (before: KubeObject, after: KubeObject) => KubeObject;
}

/** The entries of the chart's MutatingWebhookConfiguration, each of which has its own condition and failure policy. */
export type WebhookEntry =
  | 'allowlist'
  | 'private'
  | 'allowlist-other'
  | 'private-other'
  | 'private-open'
  | 'conflicts'
  | 'providers'
  | 'pods'
  | 'advice';

/** A creation has no `before`, and a deletion has no `after`. */
export interface Write<T extends KubeObject = KubeObject> {
  before?: T;
  after?: T;
}

export interface AdmissionRule<T extends KubeObject = KubeObject> {
  kind: Kind<T>;
  /** The entries that send writes of this kind to Usher. */
  webhooks: readonly WebhookEntry[];
  /** Absent where another feature's step covers this one's work. The steps for a kind run in the features' order. */
  step?(object: T, context: Context): Plan<T>;
  /** Its problems are warnings, even those that would refuse another kind. */
  neverRefuses?: boolean;
  /** Deletions are sent to Usher too, or nothing else is. They have no `after`, and no step runs for them. */
  seesDeletions?: true | 'only';
  /** Why the object may not be deleted now. */
  refusesDeletion?(object: T, context: Context): Problem[];
  /** Says what the write would do to other objects. */
  preview?(write: Write<T>, context: Context): Problem[];
  record?: ChangeRecord<T>;
}

/**
 * What the record of changes says about one kind, as phrases for one line. Admission gives a write's line to the API
 * server's audit log, and the leader logs it once the write is stored.
 */
export interface ChangeRecord<T extends KubeObject> {
  /** Must be cheap: it is asked about every write of the kind. */
  concerns(write: Write<T>): boolean;
  describeChange(write: Write<T>, context: Context): string[];
  /** Whether time alone may change what the object means. Must be cheap, too. */
  mayExpire?(object: T): boolean;
  /** What has expired after `since`. It asks the clock about each later expiry, so that it is called again then. */
  describeExpiry?(object: T, since: number, context: Context): string[];
}

/** Checks that a rule's functions take its kind. */
export function admissionRule<T extends KubeObject>(rule: AdmissionRule<T>): AdmissionRule {
  return rule;
}

/** What admission decides about one write. */
export interface Verdict {
  /** What to store in place of the object. */
  object: KubeObject;
  /** The writes that must succeed before the object may be stored. */
  prerequisites: readonly Change[];
  /** If there are any, the write is refused. */
  refusals: readonly Problem[];
  warnings: readonly Problem[];
}

/** Says where a cache that is behind could do harm. Each method returns the kinds to ask the API server for. */
export interface LiveReads {
  /** While a watch of one of these kinds is disconnected, all of them are read live. */
  inputKinds: readonly Kind[];
  /** Called for the webhook entries that fail closed. If the live read fails, the write is refused. */
  beforeAdmitting(object: KubeObject, context: Context): readonly Kind[];
  /**
   * Called with a verdict that was made from the caches, to have it made again. If the live read fails, the first
   * verdict stands.
   */
  afterVerdict(verdict: Pick<Verdict, 'refusals' | 'warnings'>): readonly Kind[];
  /** `justEdited` says that someone else has written the subject since its last plan. */
  beforeWriting(outcome: Outcome, justEdited: boolean): readonly Kind[];
}

/** Reports a change that no plan can see, because only the two versions together show it. */
export interface Observer {
  /** Must be cheap: it is asked about every change to every watched object. */
  appliesTo(before: KubeObject, after: KubeObject): boolean;
  /** Each problem becomes one Event on the object. */
  problemsOf(before: KubeObject, after: KubeObject, context: Context): readonly Problem[];
}
