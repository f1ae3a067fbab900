// The end of an entry, as `until` takes it.

const DAY_MS = 24 * 60 * 60 * 1000;
const END = /^(\d{4}-\d\d-\d\d)(T([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$/;

/**
 * The first moment at which an entry no longer counts, in milliseconds since 1970. A bare date lasts through that day in
 * UTC. Returns undefined for a time without a zone, and for any other spelling.
 */
export function readExpiry(text: string): number | undefined {
  const [, date, time] = END.exec(text) ?? [];
  if (date === undefined) return undefined;
  const midnight = Date.parse(date);
  // `Date.parse` takes 30 February for a day in March.
  if (Number.isNaN(midnight) || !printTime(midnight).startsWith(date)) return undefined;
  return time === undefined ? midnight + DAY_MS : Date.parse(text);
}

export function printTime(time: number): string {
  return new Date(time).toISOString().replace('.000Z', 'Z');
}
