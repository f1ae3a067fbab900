// Names for what a plan can read. A change announces the topics that it touches, and wakes whoever read one of them.
import type { Kind } from '../core/kind.ts';

export const topic = {
  /** Whether the kind is served and its caches are synced. */
  kind: (kind: Kind): string => kind.resourceName,
  /** Any change to any object of the kind. */
  anyObject: (kind: Kind): string => `${kind.resourceName} *`,
  object: (kind: Kind, key: string): string => `${kind.resourceName} ${key}`,
  index: (kind: Kind, index: string, key: string): string => `${kind.resourceName}#${index} ${key}`,
};
