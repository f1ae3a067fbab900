// The types of unquoted scalars, as kubectl sees them. It follows neither YAML 1.1 nor 1.2, so no package has this schema:
// `yes` is a boolean and `010` is 8, but dates and `1:30` are strings.
import { FAILSAFE_SCHEMA, Type } from 'js-yaml';

/** An int64 that a JavaScript number cannot hold. The printers in this folder keep all its digits. */
export class LargeInteger {
  constructor(readonly digits: string) {}

  /** Without this, js-yaml would turn a key of this class into "[object Object]". */
  get [Symbol.toStringTag](): string {
    return 'LargeInteger';
  }

  toString(): string {
    return this.digits;
  }

  toJSON(): number {
    return Number(this.digits);
  }
}

type Scalar = string | number | boolean | null | LargeInteger;

export const MERGE_TAG = 'tag:yaml.org,2002:merge';

const spellings = (value: Scalar, words: string): [string, Scalar][] => words.split(' ').map((word) => [word, value]);

const KEYWORDS = new Map([
  ...spellings(true, 'y Y yes Yes YES true True TRUE on On ON'),
  ...spellings(false, 'n N no No NO false False FALSE off Off OFF'),
  ...spellings(null, '~ null Null NULL'),
  ...spellings(NaN, '.nan .NaN .NAN'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
  ['', null],
]);

const INTEGER = /^[-+]?(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
/** No 64-bit integer is this long without leading zeros. Longer text is not given to BigInt, which would be slow. */
const MAX_INTEGER_LENGTH = 1000;

/** Returns the value of an unquoted scalar, which is the text itself unless it is a keyword or a number. */
function resolvePlain(text: string): Scalar {
  const keyword = KEYWORDS.get(text);
  if (keyword !== undefined) return keyword;
  if (!/^[-+.\d]/.test(text)) return text;
  // After a leading dot, Go allows an underscore only between two digits. Elsewhere it ignores all of them.
  const number = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  return parseInteger(number) ?? parseDecimal(number) ?? text;
}

function parseInteger(written: string): number | LargeInteger | undefined {
  // Go also accepts the sign of a binary number after its prefix.
  const text = written.replace(/^0b([-+])/, '$10b');
  if (text.length > MAX_INTEGER_LENGTH || !INTEGER.test(text)) return undefined;
  const magnitude = BigInt(text.replace(/^[-+]/, '').replace(/^0(?=\d)/, '0o'));
  const value = text.startsWith('-') ? -magnitude : magnitude;
  if (Number.isSafeInteger(Number(value))) return Number(value);
  if (BigInt.asIntN(64, value) === value) return new LargeInteger(String(value));
  // A uint64 is still a number, but kubectl rounds it to a float64.
  return /^\d/.test(written) && BigInt.asUintN(64, value) === value ? Number(value) : undefined;
}

function parseDecimal(text: string): number | undefined {
  // Adding zero turns -0 into 0.
  return FLOAT.test(text) && Number.isFinite(Number(text)) ? Number(text) + 0 : undefined;
}

const isNumber = (value: unknown): boolean => typeof value === 'number' || value instanceof LargeInteger;

/** Defines a tag such as `!!int`, which accepts a scalar only if it has that type without quotes. */
function typeTag(name: string, accepts: (value: Scalar) => boolean): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => accepts(resolvePlain(text ?? '')),
    construct: (text: string | null) => resolvePlain(text ?? ''),
  });
}

export const READ_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type(MERGE_TAG, { kind: 'scalar', resolve: (text) => text === '<<' }),
    new Type('plain', { kind: 'scalar', construct: resolvePlain }),
  ],
  explicit: [
    typeTag('null', (value) => value === null),
    typeTag('bool', (value) => typeof value === 'boolean'),
    typeTag('int', isNumber),
    typeTag('float', isNumber),
    new Type('tag:yaml.org,2002:binary', {
      kind: 'scalar',
      construct: (text: string | null) => Buffer.from(text ?? '', 'base64').toString(),
    }),
    // kubectl ignores all other tags.
    new Type('', { kind: 'scalar', multi: true, construct: (text: string | null) => text ?? '' }),
    new Type('', { kind: 'sequence', multi: true }),
    new Type('', { kind: 'mapping', multi: true }),
  ],
});

/** Strings that are printed in quotes because other YAML readers would give them another type. */
const AMBIGUOUS = /^(\d{4}-\d\d?-\d\d?([Tt ].*)?|[-+]?0[xob][\da-fA-F_]+|[-+]?[\d_]*(\.[\d_]*)?([eE][-+]?\d+)?|<<|=)$/;

export const PRINT_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type('plain', {
      kind: 'scalar',
      resolve: (text: string) => resolvePlain(text) !== text || AMBIGUOUS.test(text),
      predicate: (value: unknown) => value === null || typeof value === 'boolean' || isNumber(value),
      represent: String,
    }),
  ],
});
