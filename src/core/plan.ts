import type { Context } from './context.ts';
import { same } from './diff.ts';
import { memoized } from './maps.ts';
import type { KubeObject } from './objects.ts';
import { distinct, type Problem } from './problem.ts';

/** One write. `before` is the object as the view has it, and the write fails if it has changed since. */
export type Change = (
  | { action: 'create'; before?: undefined; after: KubeObject }
  | { action: 'update' | 'status'; before: KubeObject; after: KubeObject }
  | { action: 'delete'; before: KubeObject; after?: undefined }
) & {
  /** The write is made only after all of these have succeeded. */
  dependsOn?: readonly Change[];
};

/** A write to a generated object, which may be tied to the write of the object that it was generated for. */
export type ChildChange = Change & {
  /** `first`: the object is stored only if this write succeeds. `last`: this is written only once the object is stored. */
  order?: 'first' | 'last';
};

export interface Plan<T extends KubeObject> {
  /** The object as it should be stored. Whatever did not change is shared with the input. */
  object: T;
  /** The writes that bring its generated objects in line. One that is not named here stays as it is. */
  children: readonly ChildChange[];
  problems: readonly Problem[];
}

export type Step<T extends KubeObject> = (object: T, context: Context) => Plan<T>;

export function unchanged<T extends KubeObject>(object: T, ...problems: Problem[]): Plan<T> {
  return { object, children: [], problems };
}

/** Runs the steps in order, each on the last one's result, so that all their edits become one write. */
export function chain<T extends KubeObject>(object: T, context: Context, steps: readonly Step<T>[]): Plan<T> {
  let plan = unchanged(object);
  for (const step of steps) {
    const next = step(plan.object, context);
    plan = {
      object: next.object,
      children: next.children.length > 0 ? [...plan.children, ...next.children] : plan.children,
      problems: next.problems.length > 0 ? distinct([...plan.problems, ...next.problems]) : plan.problems,
    };
  }
  return plan;
}

/** The write that turns `before` into `after`: none if they are the same. */
export function changeTo(before: KubeObject | undefined, after: KubeObject): Change[] {
  if (!before) return [{ action: 'create', after }];
  return same(before, after) ? [] : [{ action: 'update', before, after }];
}

/** The writes that turn `before` into the plan's object and bring its children in line, each with what it waits for. */
export function changesFor(before: KubeObject | undefined, { object, children }: Plan<KubeObject>): Change[] {
  if (children.length === 0) return changeTo(before, object);
  // `order` refers to this object. It is removed, because these writes can become the children of another object's
  // plan.
  const copyOf: (child: ChildChange) => ChildChange = memoized((child: ChildChange) =>
    child.order
      ? { ...child, order: undefined, ...(child.dependsOn && { dependsOn: child.dependsOn.map(copyOf) }) }
      : child,
  );
  const ordered = (order: ChildChange['order']): Change[] =>
    children.filter((child) => child.order === order).map(copyOf);
  const first = ordered('first');
  const own = changeTo(before, object).map((change) => waitingOn(first, change));
  const last = ordered('last').map((child) => waitingOn(own.length > 0 ? own : first, child));
  return [...own, ...first, ...ordered(undefined), ...last];
}

/** A copy of the write that also depends on these. Other writes must depend on the copy, not on the original. */
export function waitingOn(others: readonly Change[], change: Change): Change {
  return others.length === 0 ? change : { ...change, dependsOn: [...(change.dependsOn ?? []), ...others] };
}

export function inOrder(order: ChildChange['order'], changes: readonly Change[]): ChildChange[] {
  return changes.map((change) => ({ ...change, order }));
}

export function targetOf(change: Change): KubeObject {
  return change.action === 'delete' ? change.before : change.after;
}
