import { withoutAdmission, type Context } from './context.ts';
import type { Controller } from './controller.ts';
import type { AdmissionRule, ChangeRecord, Feature, LiveReads, Observer, Resource, Verdict, Write } from './feature.ts';
import { Scheme, type Kind, type TypeMeta } from './kind.ts';
import type { KubeObject } from './objects.ts';
import { chain, type Change, type Step } from './plan.ts';
import type { Problem } from './problem.ts';
import type { Selector } from './view.ts';

export interface Watch extends Pick<Resource, 'kind' | 'deletionGraceMs' | 'carryOver'> {
  selector: Selector;
}

/** The enabled features as one. The webhook, the reconciler and the commands all decide through this. */
export class FeatureSet {
  readonly watches: readonly Watch[];
  readonly controllers: readonly Controller[];
  readonly liveReads: readonly LiveReads[];
  readonly observers: readonly Observer[];
  private readonly kindsWithRules: Scheme;
  private readonly rules: ReadonlyMap<Kind | undefined, KindRules>;
  private readonly otherKindRules: KindRules;

  /** `scheme` also knows the kinds of the features that are switched off. */
  constructor(
    private readonly features: readonly Feature[],
    readonly scheme: Scheme,
  ) {
    this.watches = watchesOf(features.flatMap((feature) => feature.resources));
    this.controllers = features.flatMap((feature) => feature.controllers);
    this.liveReads = features.flatMap((feature) => feature.liveReads ?? []);
    this.observers = features.flatMap((feature) => feature.observers ?? []);
    const otherKindSteps = features.flatMap((feature) => feature.admitOtherKinds ?? []);
    const all = features.flatMap((feature) => feature.admission);
    this.kindsWithRules = new Scheme(all.map(({ kind }) => kind));
    const rulesOf = (kind: Kind): AdmissionRule[] => all.filter((rule) => rule.kind.id === kind.id);
    this.rules = new Map(this.kindsWithRules.kinds.map((kind) => [kind, combined(rulesOf(kind), otherKindSteps)]));
    this.otherKindRules = combined([], otherKindSteps);
  }

  /** Decides on an object that is about to be stored. Only the write that introduces a problem is refused. */
  admit(object: KubeObject, context: Context): Verdict {
    const { steps, neverRefuses } = this.rulesFor(object);
    const { object: planned, children, problems } = chain(object, context, steps);
    const refusals = neverRefuses ? [] : introduced(problems, steps, context);
    return {
      object: planned,
      prerequisites: children.filter(({ order }) => order === 'first'),
      refusals: withoutLastResorts(refusals),
      warnings: problems.filter((problem) => !refusals.includes(problem)),
    };
  }

  deletionRefusals(object: KubeObject, context: Context): Problem[] {
    return this.rulesFor(object).deletionChecks.flatMap((check) => check(object, context));
  }

  mustWait(change: Change, underWay: Iterable<Change>, context: Context): boolean {
    return this.features.some((feature) => feature.mustWait?.(change, underWay, context));
  }

  /** What a write does to other objects. `after` is absent for a deletion. */
  preview(after: KubeObject | undefined, context: Context): Problem[] {
    const before = context.admission?.previous;
    return this.rulesFor(after ?? before).previews.flatMap((preview) => preview({ before, after }, context));
  }

  /** Whether the write may be worth a record. */
  records(write: Write): boolean {
    return this.rulesFor(write.after ?? write.before).records.some((record) => record.concerns(write));
  }

  /** The record of a write. Returns undefined if there is nothing to record. */
  describeChange(write: Write, context: Context): string | undefined {
    const records = this.rulesFor(write.after ?? write.before).records.filter((record) => record.concerns(write));
    return lineOf(records.flatMap((record) => record.describeChange(write, context)));
  }

  mayExpire(object: KubeObject): boolean {
    return this.rulesFor(object).records.some((record) => record.mayExpire?.(object));
  }

  /** The record of what has expired after `since`. Returns undefined if that has changed nothing. */
  describeExpiry(object: KubeObject, since: number, context: Context): string | undefined {
    return lineOf(
      this.rulesFor(object).records.flatMap((record) => record.describeExpiry?.(object, since, context) ?? []),
    );
  }

  private rulesFor(type: TypeMeta | undefined): KindRules {
    return this.rules.get(type && this.kindsWithRules.kindOf(type)) ?? this.otherKindRules;
  }
}

/** What the rules of all features say about one kind. */
interface KindRules {
  steps: readonly Step<KubeObject>[];
  neverRefuses: boolean;
  deletionChecks: readonly NonNullable<AdmissionRule['refusesDeletion']>[];
  previews: readonly NonNullable<AdmissionRule['preview']>[];
  records: readonly ChangeRecord<KubeObject>[];
}

function combined(rules: readonly AdmissionRule[], otherKindSteps: readonly Step<KubeObject>[]): KindRules {
  const steps = rules.flatMap((rule) => rule.step?.bind(rule) ?? []);
  return {
    steps: steps.length > 0 ? steps : otherKindSteps,
    neverRefuses: rules.some((rule) => rule.neverRefuses),
    deletionChecks: rules.flatMap((rule) => rule.refusesDeletion?.bind(rule) ?? []),
    previews: rules.flatMap((rule) => rule.preview?.bind(rule) ?? []),
    records: rules.flatMap((rule) => rule.record ?? []),
  };
}

/** The blocking problems that the stored object does not have already. */
function introduced(problems: readonly Problem[], steps: readonly Step<KubeObject>[], context: Context): Problem[] {
  const blocking = problems.filter((problem) => problem.blocks !== undefined);
  const previous = context.admission?.previous;
  if (blocking.length === 0 || !previous) return blocking;
  const known = new Set(chain(previous, withoutAdmission(context), steps).problems.map((problem) => problem.blocks));
  return blocking.filter((problem) => !known.has(problem.blocks));
}

/** Drops the last resorts if another refusal remains that is more than a request to try again. */
function withoutLastResorts(refusals: Problem[]): Problem[] {
  const others = refusals.filter(({ isLastResort }) => !isLastResort);
  return others.some(({ status }) => status !== 'TooManyRequests') ? others : refusals;
}

function lineOf(phrases: readonly string[]): string | undefined {
  return phrases.length > 0 ? phrases.join('; ') : undefined;
}

/** A kind that one feature watches whole needs no narrower watch for another. */
function watchesOf(resources: readonly Resource[]): Watch[] {
  const whole = new Set(resources.filter(({ selectors }) => !selectors).map(({ kind }) => kind));
  const narrowed = resources.filter(({ kind }) => !whole.has(kind));
  const graceOf = (kind: Kind): number =>
    Math.max(...resources.map((each) => (each.kind === kind ? (each.deletionGraceMs ?? 0) : 0)));
  const carryOverOf = (kind: Kind): Resource['carryOver'] =>
    resources.find((each) => each.kind === kind && each.carryOver)?.carryOver;
  return [
    ...[...whole].map((kind) => ({ kind, selector: {} })),
    ...narrowed.flatMap(({ kind, selectors = [] }) => selectors.map((selector) => ({ kind, selector }))),
  ].map((watch) => ({ ...watch, deletionGraceMs: graceOf(watch.kind), carryOver: carryOverOf(watch.kind) }));
}
