import { byAge } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';

/** Returns up to `count` of the objects, oldest first. It takes one pass, where sorting them all would take many. */
export function oldestOf<T extends KubeObject>(objects: Iterable<T>, count: number): T[] {
  const oldest: T[] = [];
  for (const object of objects) {
    const last = oldest[count - 1];
    if (last && byAge(last, object) < 0) continue;
    oldest.splice(oldest.findLastIndex((each) => byAge(each, object) < 0) + 1, 0, object);
    if (oldest.length > count) oldest.pop();
  }
  return oldest;
}
