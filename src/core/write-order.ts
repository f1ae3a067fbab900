import type { Change } from './plan.ts';

const ORDER = { create: 0, update: 1, delete: 2, status: 3 } as const;

/** Orders the changes: each after those that it depends on, and otherwise the new before the old is removed. */
export function inWriteOrder(changes: readonly Change[]): Change[] {
  const ordered = new Set<Change>();
  const add = (change: Change): void => {
    change.dependsOn?.forEach(add);
    ordered.add(change);
  };
  changes.toSorted((a, b) => ORDER[a.action] - ORDER[b.action]).forEach(add);
  return [...ordered];
}

/** Whether all the writes that a change depends on have succeeded. */
export function isUnblocked({ dependsOn = [] }: Change, succeeded: ReadonlySet<Change>): boolean {
  return dependsOn.every((other) => succeeded.has(other));
}
