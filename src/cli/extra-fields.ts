// Reads `--extra-fields`. The chart's values.schema.json has the same rules.
import { InvalidArgumentError } from 'commander';
import { extraField, type ExtraField, type ExtraFieldSpec } from '../core/extra-field.ts';
import { isRecord } from '../core/fields.ts';
import { parseJson } from '../core/json.ts';
import { isDnsLabel, isDnsName } from '../core/names.ts';
import { ALL_KINDS } from '../features/all-kinds.ts';

const EXAMPLE =
  '[{"group":"projectcalico.org","version":"v3","kind":"GlobalNetworkSet","plural":"globalnetworksets","path":"/spec/nets"}]';

const POINTER = /^(\/([^/~]|~[01])+)+$/;
/** A patch cannot set a status, and `__proto__` is not an ordinary key in JavaScript. */
const FORBIDDEN_PATH = /^\/(apiVersion|kind|metadata|status)(\/|$)|\/__proto__(\/|$)/;

/** For each key: whether a value is valid, and what would be. */
const RULES: Readonly<Record<keyof ExtraFieldSpec, [(text: string) => boolean, string]>> = {
  group: [(text) => isDnsName(text) && text.includes('.'), "a CRD's API group, such as projectcalico.org"],
  version: [isDnsLabel, 'a version, such as v1'],
  kind: [(text) => /^[A-Z][A-Za-z0-9]*$/.test(text), 'a kind, such as GlobalNetworkSet'],
  plural: [isDnsLabel, "the resource's name, such as globalnetworksets"],
  path: [
    (text) => POINTER.test(text) && !FORBIDDEN_PATH.test(text),
    'a JSON pointer outside metadata and status, such as /spec/nets',
  ],
};

const KNOWN_NAMES = ALL_KINDS.flatMap(({ id, plural, group }) => [id, `${plural}.${group}`]);

export function extraFields(text: string): ExtraField[] {
  const entries = parseJson(text);
  if (!Array.isArray(entries)) throw new InvalidArgumentError(`Use a JSON list, such as ${EXAMPLE}.`);
  const names = new Map(KNOWN_NAMES.map((name) => [name, 'Usher knows by itself']));
  return entries.map((entry: unknown, i) => {
    const field = extraField(checked(entry, `Entry ${i + 1}`));
    for (const name of [field.kind.id, field.kind.resourceName]) {
      const why = names.get(name);
      if (why) throw new InvalidArgumentError(`Entry ${i + 1} names ${name}, which ${why}. Remove it.`);
      names.set(name, 'an earlier entry names too');
    }
    return field;
  });
}

function checked(entry: unknown, which: string): ExtraFieldSpec {
  if (!isRecord(entry) || Object.keys(entry).some((key) => !Object.hasOwn(RULES, key)))
    throw new InvalidArgumentError(`${which} must have just these keys: ${Object.keys(RULES).join(', ')}.`);
  for (const [key, [isValid, what]] of Object.entries(RULES)) {
    const value = entry[key];
    if (typeof value !== 'string' || !isValid(value))
      throw new InvalidArgumentError(`${which} has no valid ${key}. Use ${what}.`);
  }
  return entry as Record<keyof ExtraFieldSpec, string>;
}
