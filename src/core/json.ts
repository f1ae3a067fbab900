// Reads JSON that anyone may have written, such as the value of an annotation.
import { isRecord } from './fields.ts';
import type { Strings } from './objects.ts';

/** Returns undefined if the text is absent or is not JSON. */
export function parseJson(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Returns undefined unless the text is a JSON map of strings. */
export function parseStrings(text: string | undefined): Strings | undefined {
  const value = parseJson(text);
  return isRecord(value) && Object.values(value).every((each) => typeof each === 'string')
    ? (value as Strings)
    : undefined;
}
