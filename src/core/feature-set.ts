import { withoutAdmission, type Context } from './context.ts';
import type { Controller } from './controller.ts';
import type { AdmissionRule, ChangeRecord, Feature, LiveReads, Observer, Resource, Verdict, Write } from './feature.ts';
import { kindIdOf, type Kind, type Scheme, type TypeMeta } from './kind.ts';
import { grouped } from './maps.ts';
import type { KubeObject } from './objects.ts';
import { chain, type Change, type Plan, type Step } from './plan.ts';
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
  private readonly rules: ReadonlyMap<string, readonly AdmissionRule[]>;
  private readonly otherKindSteps: readonly Step<KubeObject>[];

  /** `scheme` also knows the kinds of the features that are switched off. */
  constructor(
    private readonly features: readonly Feature[],
    readonly scheme: Scheme,
  ) {
    this.watches = watchesOf(features.flatMap((feature) => feature.resources));
    this.controllers = features.flatMap((feature) => feature.controllers);
    this.liveReads = features.flatMap((feature) => feature.liveReads ?? []);
    this.observers = features.flatMap((feature) => feature.observers ?? []);
    this.otherKindSteps = features.flatMap((feature) => feature.admitOtherKinds ?? []);
    this.rules = grouped(features.flatMap((feature) => feature.admission).map((rule) => [rule.kind.id, rule]));
  }

  /** Decides on an object that is about to be stored. Only the write that introduces a problem is refused. */
  admit(object: KubeObject, context: Context): Verdict {
    const { object: planned, children, problems } = this.plan(object, context);
    const neverRefuses = this.rulesFor(object).some((rule) => rule.neverRefuses);
    const refusals = neverRefuses ? [] : this.introduced(problems, context);
    return {
      object: planned,
      prerequisites: children.filter(({ order }) => order === 'first'),
      refusals,
      warnings: problems.filter((problem) => !refusals.includes(problem)),
    };
  }

  deletionRefusals(object: KubeObject, context: Context): Problem[] {
    return this.rulesFor(object).flatMap((rule) => rule.refusesDeletion?.(object, context) ?? []);
  }

  mustWait(change: Change, underWay: Iterable<Change>, context: Context): boolean {
    return this.features.some((feature) => feature.mustWait?.(change, underWay, context));
  }

  /** What a write does to other objects. `after` is absent for a deletion. */
  preview(after: KubeObject | undefined, context: Context): Problem[] {
    const before = context.admission?.previous;
    const subject = after ?? before;
    return subject ? this.rulesFor(subject).flatMap((rule) => rule.preview?.({ before, after }, context) ?? []) : [];
  }

  /** Whether the write may be worth a record. */
  records(write: Write): boolean {
    return this.recordsFor(write.after ?? write.before).some((record) => record.concerns(write));
  }

  /** The record of a write. Returns undefined if there is nothing to record. */
  describeChange(write: Write, context: Context): string | undefined {
    const records = this.recordsFor(write.after ?? write.before).filter((record) => record.concerns(write));
    return lineOf(records.flatMap((record) => record.describeChange(write, context)));
  }

  mayExpire(object: KubeObject): boolean {
    return this.recordsFor(object).some((record) => record.mayExpire?.(object));
  }

  /** The record of what has expired after `since`. Returns undefined if that has changed nothing. */
  describeExpiry(object: KubeObject, since: number, context: Context): string | undefined {
    return lineOf(this.recordsFor(object).flatMap((record) => record.describeExpiry?.(object, since, context) ?? []));
  }

  private recordsFor(type: TypeMeta | undefined): ChangeRecord<KubeObject>[] {
    return type ? this.rulesFor(type).flatMap((rule) => rule.record ?? []) : [];
  }

  private plan(object: KubeObject, context: Context): Plan<KubeObject> {
    const steps = this.rulesFor(object).flatMap((rule) => rule.step?.bind(rule) ?? []);
    return chain(object, context, steps.length > 0 ? steps : this.otherKindSteps);
  }

  /** The blocking problems that the stored object does not have already. */
  private introduced(problems: readonly Problem[], context: Context): Problem[] {
    const blocking = problems.filter((problem) => problem.blocks !== undefined);
    const previous = context.admission?.previous;
    if (blocking.length === 0 || !previous) return blocking;
    const known = new Set(this.plan(previous, withoutAdmission(context)).problems.map((problem) => problem.blocks));
    return blocking.filter((problem) => !known.has(problem.blocks));
  }

  private rulesFor(type: TypeMeta): readonly AdmissionRule[] {
    return this.rules.get(kindIdOf(type)) ?? [];
  }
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
