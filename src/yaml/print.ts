// Prints values so that kubectl reads them back unchanged.
import { randomUUID } from 'node:crypto';
import { dump } from 'js-yaml';
import { LargeInteger, PRINT_SCHEMA } from './scalars.ts';

/** Returns one YAML document, with no anchors and no folded lines. Fields that are undefined are left out. */
export function printYaml(value: unknown): string {
  return dump(value, { schema: PRINT_SCHEMA, lineWidth: -1, noRefs: true, quotingType: '"' });
}

/** Returns indented JSON that ends with a newline. */
export function printJson(value: unknown): string {
  // Node 20 has no JSON.rawJSON, so a large integer is printed as a marked string, whose quotes are then removed.
  const marker = randomUUID();
  function markLargeIntegers(this: Record<string, unknown>, key: string, converted: unknown): unknown {
    const original = this[key];
    return original instanceof LargeInteger ? marker + original.digits : converted;
  }
  return `${JSON.stringify(value, markLargeIntegers, 2).replace(new RegExp(`"${marker}(-?\\d+)"`, 'g'), '$1')}\n`;
}
