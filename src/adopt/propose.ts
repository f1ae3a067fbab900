// Proposes providers for the entries that several lists have.
import { hash } from 'node:crypto';
import { grouped } from '../core/maps.ts';
import { compareText } from '../core/metadata.ts';
import { sample } from '../core/problem.ts';

const MAX_PROPOSALS = 100;
/** `kubectl apply` keeps a copy of the ConfigMap in an annotation, which holds 256 KiB. */
const MAX_BYTES = 100_000;

export interface Proposal {
  name: string;
  entries: readonly string[];
  /** The objects that have these entries, such as `Ingress shop/web`. */
  subjects: readonly string[];
}

/**
 * Entries that appear in exactly the same objects become one provider, so no object that names it gains an address. Its
 * name is a hash of its entries, so it is the same in every run, and no existing request names it by chance.
 */
export function propose(
  entriesBySubject: ReadonlyMap<string, readonly string[]>,
  taken: ReadonlySet<string>,
): Proposal[] {
  const subjectsByEntry = grouped(
    [...entriesBySubject].flatMap(([subject, entries]) => entries.map((entry) => [entry, subject])),
  );
  const recurring = [...subjectsByEntry].filter(([, subjects]) => subjects.length > 1);
  const groups = grouped(recurring.map(([entry, subjects]) => [subjects.join(), entry]));

  let bytes = 0;
  return [...groups.values()]
    .map((entries) => ({ name: nameFor(entries), entries, subjects: subjectsByEntry.get(entries[0] ?? '') ?? [] }))
    .filter(({ name }) => !taken.has(name))
    .sort((a, b) => b.subjects.length - a.subjects.length || compareText(a.name, b.name))
    .slice(0, MAX_PROPOSALS)
    .filter((proposal) => {
      const { length } = textOf(proposal);
      if (bytes + length > MAX_BYTES) return false;
      bytes += length;
      return true;
    });
}

/** The provider's value in the ConfigMap. */
export function textOf({ entries, subjects }: Proposal): string {
  const origin = sample(subjects, 3).replace(/[^ -~]/g, '?');
  return `# Found on ${origin}\n${entries.join('\n')}\n`;
}

function nameFor(entries: readonly string[]): string {
  return `shared-${hash('sha256', entries.toSorted().join()).slice(0, 8)}`;
}
