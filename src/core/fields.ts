// Describes the fields of a kind once, for its type, for the cache and for `usher render`. A schema library could do the
// first and the last, but it would copy and check every watched object, and reject one that the API server has accepted.

export interface Field<T> {
  /** Cuts a value from the API server down to what is described. It does not check the value, and may modify it. */
  trim(value: unknown, options: TrimOptions): T;
  /** Returns the first mistake in a value that someone wrote. */
  check(value: unknown): Mistake | undefined;
  required?: boolean;
}

export interface TrimOptions {
  /** Whether Usher may have generated the object. */
  generated: boolean;
  /** Returns an equal list that other objects may share. */
  share(list: readonly string[]): readonly string[];
}

export interface Mistake {
  path: (string | number)[];
  message: string;
}

export type Shape = Readonly<Record<string, Field<unknown>>>;
export type ValueOf<F> = F extends Field<infer T> ? T : never;

type RequiredKeys<S extends Shape> = { [K in keyof S]: S[K] extends { required: true } ? K : never }[keyof S];
export type Fields<S extends Shape> = { [K in RequiredKeys<S>]: ValueOf<S[K]> } & {
  [K in Exclude<keyof S, RequiredKeys<S>>]?: ValueOf<S[K]>;
};

const NOT_A_MAP: Mistake = { path: [], message: 'must be a map of keys and values' };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A field that the cache keeps as it is. */
function kept<T>(check: Field<T>['check']): Field<T> {
  return { trim: (value) => value as T, check };
}

function scalar<T>(isValid: (value: unknown) => boolean, message: string): Field<T> {
  return kept((value) => (isValid(value) ? undefined : { path: [], message }));
}

export const text = scalar<string>((value) => typeof value === 'string', 'must be text; put it in quotes');
export const integer = scalar<number>(Number.isInteger, 'must be a whole number');
export const boolean = scalar<boolean>((value) => typeof value === 'boolean', 'must be true or false');
export const integerOrText = scalar<number | string>(
  (value) => typeof value === 'string' || Number.isInteger(value),
  'must be a whole number or a name',
);
/** Any value. Plans may copy or compare it, but must test its type before they look inside. */
export const anything = kept<unknown>(() => undefined);

export function required<T>(field: Field<T>): Field<T> & { required: true } {
  return { ...field, required: true };
}

/** A list whose items the cache keeps whole. A patch replaces a list whole, so only such a list may be written. */
export function list<T>(item: Field<T>): Field<T[]> {
  return kept((value) => {
    if (!Array.isArray(value)) return { path: [], message: 'must be a list' };
    return firstMistake(value.entries(), () => item);
  });
}

/** A list whose items the cache trims. Writing it back would lose their other fields. */
export function readOnlyList<T>(item: Field<T>): Field<readonly T[]> {
  return {
    ...list(item),
    trim: (value, options) => (Array.isArray(value) ? value.map((each) => item.trim(each, options)) : []),
  };
}

/** A list of addresses. It can be long and the same on thousands of objects, which then share one copy. */
export const addresses: Field<readonly string[]> = {
  ...list(text),
  trim: (value, options) => (Array.isArray(value) ? options.share(value as string[]) : []),
};

export function map<T>(entry: Field<T>): Field<Readonly<Record<string, T>>> {
  return kept((value) => (isRecord(value) ? firstMistake(Object.entries(value), () => entry) : NOT_A_MAP));
}

/** An object of which the cache keeps only the described fields. */
export function object<S extends Shape>(shape: S): Field<Fields<S>> {
  const fields = Object.entries(shape);
  return {
    trim(value, options) {
      const trimmed: Record<string, unknown> = {};
      for (const [key, field] of fields) {
        const inner = isRecord(value) ? value[key] : undefined;
        trimmed[key] = inner == null ? undefined : field.trim(inner, options);
      }
      return trimmed as Fields<S>;
    },
    check(value) {
      if (!isRecord(value)) return NOT_A_MAP;
      const missing = fields.find(([key, field]) => field.required && value[key] == null);
      if (missing) return { path: [missing[0]], message: 'is missing' };
      const present = fields.map(([key]) => [key, value[key]] as const).filter(([, inner]) => inner != null);
      return firstMistake(present, (key) => shape[key] ?? anything);
    },
  };
}

/** An object of which the cache keeps every field, so that a plan notices and removes those that someone added. */
export function wholeObject<S extends Shape>(shape: S): Field<Fields<S>> {
  const fields = Object.entries(shape);
  return {
    ...object(shape),
    trim(value, options) {
      if (!isRecord(value)) return {} as Fields<S>;
      for (const [key, field] of fields) if (value[key] != null) value[key] = field.trim(value[key], options);
      return value as Fields<S>;
    },
  };
}

/** Like `wholeObject` on objects that Usher generated, and like `object` on all others. */
export function wholeIfGenerated<S extends Shape>(shape: S): Field<Fields<S>> {
  const [whole, trimmed] = [wholeObject(shape), object(shape)];
  return { ...trimmed, trim: (value, options) => (options.generated ? whole : trimmed).trim(value, options) };
}

function firstMistake<K extends string | number>(
  entries: Iterable<readonly [K, unknown]>,
  fieldAt: (key: K) => Field<unknown>,
): Mistake | undefined {
  for (const [key, value] of entries) {
    const mistake = fieldAt(key).check(value);
    if (mistake) return { ...mistake, path: [key, ...mistake.path] };
  }
  return undefined;
}
