// Which keys of a providers ConfigMap an edit can reach. It works out no list, so that large providers elsewhere cost nothing.
import type { Context } from '../../../core/context.ts';
import type { Write } from '../../../core/feature.ts';
import { grouped, unique } from '../../../core/maps.ts';
import { refOf } from '../../../core/metadata.ts';
import type { ConfigMap } from '../../../kinds/index.ts';
import type { Budget } from '../addresses/budget.ts';
import { wordsOf, type Definition, type Term } from './language.ts';
import { findProvider, hasProvider, revocationsConfigMap, REVOKED } from './lookup.ts';

/** The text of each key that has an effect. `_revoked` has none in a namespace's ConfigMap. */
function textsIn(configMap: ConfigMap | undefined, { config }: Context): Map<string, string> {
  const texts = new Map(Object.entries(configMap?.data ?? {}));
  if (configMap && refOf(configMap).namespace !== config.namespace) texts.delete(REVOKED);
  return texts;
}

/** The keys whose text differs and that have an effect, the short ones first. */
export function editedKeys({ before, after }: Write<ConfigMap>, context: Context): string[] {
  const [old, next] = [textsIn(before, context), textsIn(after, context)];
  const lengthOf = (name: string): number => (old.get(name)?.length ?? 0) + (next.get(name)?.length ?? 0);
  return unique([...next.keys(), ...old.keys()])
    .filter((name) => old.get(name) !== next.get(name))
    .sort((a, b) => lengthOf(a) - lengthOf(b));
}

/** These keys, then those that may name one of them, directly or through others. */
export function withDependents(names: readonly string[], { after }: Write<ConfigMap>, context: Context): Set<string> {
  const reached = new Set(names);
  if (reached.size === 0) return reached;
  const texts = textsIn(after, context);
  const keys = new Set([...names, ...texts.keys()]);
  const keysIn = (text: string): string[] => unique(wordsOf(text).filter((word) => keys.has(word)));
  const others = [...texts].filter(([name]) => !reached.has(name));
  const namedBy = grouped(others.flatMap(([name, text]) => keysIn(text).map((key) => [key, name] as const)));
  // The loop also visits the names that it adds.
  for (const name of reached) for (const dependent of namedBy.get(name) ?? []) reached.add(dependent);
  return reached;
}

/** The keys that may give a request another list than before, if only in another order. */
export function changedNames(edit: Write<ConfigMap>, context: Context, budget: Budget): Set<string> {
  const { before, after } = edit;
  const definitionIn = (cluster: ConfigMap | undefined, name: string): Definition | undefined =>
    budget.isSpent ? undefined : findProvider(name, { cluster })?.definition;
  const keepsMeaning = (name: string): boolean => {
    const old = hasProvider(after, name) ? definitionIn(before, name) : undefined;
    const next = old && definitionIn(after, name);
    return old !== undefined && next !== undefined && meansTheSame(old, next);
  };
  const changed = editedKeys(edit, context).filter((name) => !keepsMeaning(name));
  const names = withDependents(changed, edit, context);
  // The part of `_revoked` that has a ConfigMap of its own may include one of them, too.
  const isClusterWide = (after ?? before)?.metadata.namespace === context.config.namespace;
  const revocations = isClusterWide ? revocationsConfigMap(context)?.data?.[REVOKED] : undefined;
  return wordsOf(revocations ?? '').some((word) => names.has(word)) ? names.add(REVOKED) : names;
}

function meansTheSame(a: Definition, b: Definition): boolean {
  const isSame = (term: Term, other: Term | undefined): boolean =>
    term.isException === other?.isException &&
    term.until === other.until &&
    term.name === other.name &&
    term.list.equals(other.list);
  return (
    a.exceeded === b.exceeded &&
    a.rejected === b.rejected &&
    a.invalidExceptions.length === b.invalidExceptions.length &&
    a.terms.length === b.terms.length &&
    a.terms.every((term, i) => isSame(term, b.terms[i]))
  );
}
