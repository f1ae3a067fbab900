// Says why a list admits an address or does not, through includes, exceptions, ends and feeds.
import type { Cidr, Span } from '../addresses/cidr.ts';
import { isExcepted, isIncluded, listOf, type Evaluation, type Step } from './evaluate.ts';
import { printTime } from './expiry.ts';
import { REVOKED } from './lookup.ts';
import type { Resolution } from './providers.ts';

export interface Explanation {
  /** Whether the request admits the address, or some address of the range. It says nothing of what is stored. */
  admits: boolean;
  /**
   * The entries that ask for it, even if `_revoked` then takes it out. Such as `literal 192.0.2.1/32`,
   * `provider office (198.51.100.0/24, in kube-usher/dmz-controller) through staff` or `AddressFeed hooks (203.0.113.0/24)`.
   */
  sources: string[];
  /** What keeps it out although an entry has it. */
  exclusions: Exclusion[];
  /** One line: the sources if it is admitted, else the exclusions, else `not in the list`. */
  why: string;
}

interface Exclusion {
  cause: 'revoked' | 'excepted' | 'expired';
  /** Such as `in _revoked`, `excepted by literal …` or `… expired at …`. */
  text: string;
}

const MAX_REASONS = 5;

export function explainAddress(resolution: Resolution, address: Span): Explanation {
  const { evaluation: request, revokedBy } = resolution;
  const sources = sourcesOf(request, address, []);
  const isRevoked = resolution.revoked.contains(address);
  const revoked = isRevoked ? revokedBy.find(({ list }) => list.overlaps(address)) : undefined;
  const admits = sources.length > 0 && !isRevoked;
  const exclusions = exclusionsOf(request, address, []);
  if (revoked && sources.length > 0) exclusions.unshift({ cause: 'revoked', text: revocationOf(revoked, address) });
  const why = (admits ? sources : exclusions.map(({ text }) => text)).join(', ') || 'not in the list';
  return { admits, sources, exclusions, why };
}

/** Why a request comes to no address, and the remedy. */
export function whyEmpty(resolution: Resolution): string {
  if (resolution.keepAtMost?.isEmpty === false) return 'correct the exception that cannot be read';
  if (!resolution.evaluation.list.isEmpty) return `all that it names is in ${REVOKED}, so name something else`;
  const entry = firstEntryOf(resolution.evaluation);
  const [exclusion] = entry ? explainAddress(resolution, entry).exclusions : [];
  if (!entry || exclusion === undefined) return 'name a provider or an address';
  return `nothing that it names is left (${entry.text}: ${exclusion.text}), so name something else`;
}

/** The first address that a list was meant to admit, whether or not it does. */
function firstEntryOf({ steps }: Evaluation): Cidr | undefined {
  for (const { term, named } of steps) {
    const entry = term.isException ? undefined : named ? firstEntryOf(named) : term.list.firstEntries(1)[0];
    if (entry) return entry;
  }
  return undefined;
}

/** `path` holds the names and terms that led here, outermost first. */
type Path = readonly { evaluation: Evaluation; step: Step }[];

function sourcesOf(evaluation: Evaluation, address: Span, path: Path): string[] {
  if (!evaluation.list.overlaps(address)) return [];
  return firstFew(evaluation.steps.filter(isIncluded), (step) => entriesOf(evaluation, step, address, path));
}

function entriesOf(evaluation: Evaluation, step: Step, address: Span, path: Path): string[] {
  if (step.named) return sourcesOf(step.named, address, [...path, { evaluation, step }]);
  const entry = step.term.list.entryFor(address)?.text;
  if (entry === undefined) return [];
  const { kind, name, configMap } = evaluation.origin;
  const subject =
    kind === 'request' ? `literal ${entry}` : `${kind} ${name} (${entry}${configMap ? `, in ${configMap}` : ''})`;
  const ends = [step, ...path.map((each) => each.step)].flatMap(({ term }) => term.until ?? []);
  const until = ends.length > 0 && !step.isExpired ? ` until ${printTime(Math.min(...ends))}` : '';
  return [subject + through(path) + until];
}

function exclusionsOf(evaluation: Evaluation, address: Span, path: Path): Exclusion[] {
  if (evaluation.list.contains(address)) return [];
  const included = evaluation.steps.filter(({ term }) => !term.isException);
  const isAskedFor = included.some((step) => listOf(step).overlaps(address));
  const excepted = isAskedFor ? evaluation.steps.filter(isExcepted) : [];
  const exceptions = firstFew(excepted, (step) => entriesOf(evaluation, step, address, path));
  const others = firstFew(included, (step): Exclusion[] => {
    if (step.named) return exclusionsOf(step.named, address, [...path, { evaluation, step }]);
    const entries = step.isExpired ? entriesOf(evaluation, step, address, path) : [];
    return entries.map((each) => ({ cause: 'expired', text: `${each} expired at ${printTime(step.term.until ?? 0)}` }));
  });
  return [...exceptions.map((each): Exclusion => ({ cause: 'excepted', text: `excepted by ${each}` })), ...others];
}

function revocationOf(revoked: Evaluation, address: Span): string {
  const step = revoked.steps.find((each) => !each.isExpired && listOf(each).overlaps(address));
  const from = step?.named ? ` by ${sourcesOf(step.named, address, []).join(', ')}` : '';
  return `in ${REVOKED}${from}${step?.term.until === undefined ? '' : ` until ${printTime(step.term.until)}`}`;
}

function through(path: Path): string {
  const names = path.flatMap(({ evaluation: { origin } }) => (origin.kind === 'request' ? [] : origin.name));
  return names.length > 0 ? ` through ${names.join(' > ')}` : '';
}

/** The first few distinct reasons. It stops early, because a list can have thousands of steps. */
function firstFew<T extends string | Exclusion>(steps: readonly Step[], reasonsOf: (step: Step) => T[]): T[] {
  const reasons = new Map<string, T>();
  for (const step of steps) {
    if (reasons.size >= MAX_REASONS) break;
    for (const reason of reasonsOf(step)) reasons.set(typeof reason === 'string' ? reason : reason.text, reason);
  }
  return [...reasons.values()].slice(0, MAX_REASONS);
}
