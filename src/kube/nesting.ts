// Where a CRD has a field without a schema, the API server stores values that are nested up to 10,000 levels deep. To
// compare or print one overflows the stack, which would stop the watch of its whole kind. So the caches cut them short.

const MAX_DEPTH = 500;

/** A write would have replaced a value of which the cache has only a part. */
export class NestedTooDeeply extends Error {}

/** Takes the place of what was cut off. It cannot be sent to the API server, so nothing is lost there. */
class CutOff {
  toJSON(): never {
    throw new NestedTooDeeply(`it has a field that is nested more than ${MAX_DEPTH} levels deep`);
  }
}

/** Modifies the value, and returns whether anything was cut off. */
export function limitNesting(value: object, depth = 0): boolean {
  const holder = value as Record<string | number, unknown>;
  let wasCut = false;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const inner = holder[key];
    if (typeof inner !== 'object' || inner === null) continue;
    if (depth === MAX_DEPTH) holder[key] = new CutOff();
    if (depth === MAX_DEPTH || limitNesting(inner, depth + 1)) wasCut = true;
  }
  return wasCut;
}
