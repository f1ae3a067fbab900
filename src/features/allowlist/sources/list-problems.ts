// The messages about a provider's or a request's entries.
import { blocker, quote, warning, type Problem } from '../../../core/problem.ts';
import { causeOf, HOST_NAME, readAddresses } from '../addresses/entry-reader.ts';
import { invalidRange, maskedRange, MAX_REPORTED } from '../addresses/list-reader.ts';
import { isNegation, lacksAddresses, MAX_DEPTH, MAX_WORK, type Evaluation, type Step } from './evaluate.ts';
import { printTime } from './expiry.ts';
import { mayNegate, NAME } from './language.ts';
import { REVOKED, type Origin } from './lookup.ts';

const MAX_PROBLEMS = 20;
const UNCLEAR_LINE =
  'may or may not go on with the exceptions above it; end that line with a comma if it does, or else move the exceptions to the end';
const FOR_A_HOST = '. To follow a host, name an AddressFeed that has it in spec.hosts';
const CONSEQUENCE = 'until then, no list that depends on it gains an address';

/** The problems of a list itself, and as warnings those of the lists that it names. */
export function problemsThrough(evaluation: Evaluation): Problem[] {
  const problems = ownProblems(evaluation);
  const seen = new Set<string>();
  const visit = ({ steps }: Evaluation): void => {
    for (const { named } of steps) {
      if (!named || seen.has(named.origin.place) || problems.length >= MAX_PROBLEMS) continue;
      seen.add(named.origin.place);
      problems.push(...ownProblems(named).map(asWarning));
      visit(named);
    }
  };
  visit(evaluation);
  return problems.slice(0, MAX_PROBLEMS);
}

export function asWarning({ reason, message }: Problem): Problem {
  return warning(reason, message);
}

function ownProblems(evaluation: Evaluation): Problem[] {
  const { invalid, invalidExceptions } = evaluation.definition;
  const others = invalid.slice(0, MAX_REPORTED).filter((entry) => !invalidExceptions.includes(entry));
  return blockersFirst(entryProblems(evaluation, invalidExceptions, others));
}

export function blockersFirst(problems: readonly Problem[]): Problem[] {
  return problems.toSorted((a, b) => Number(b.blocks !== undefined) - Number(a.blocks !== undefined));
}

/** Refuses the first few of some invalid entries, warns of the first few others, and adds the problems of valid ones. */
export function entryProblems(
  evaluation: Evaluation,
  refused: readonly string[],
  others: readonly string[],
): Problem[] {
  return [
    ...refused.slice(0, MAX_REPORTED).map((entry) => blocker('InvalidRange', invalidEntry(evaluation, entry))),
    ...others.slice(0, MAX_REPORTED).map((entry) => warning('InvalidRange', invalidEntry(evaluation, entry))),
    ...problemsOfValidEntries(evaluation),
  ];
}

export function invalidEntry({ origin, definition }: Evaluation, entry: string): string {
  const cause = definition.afterExceptions?.includes(entry) ? UNCLEAR_LINE : causeIn(origin, entry);
  const message = `${origin.place}: ${quote(entry)} ${cause}`;
  return definition.invalidExceptions.includes(entry) ? `${message}; ${CONSEQUENCE}` : message;
}

function causeIn({ kind, name }: Origin, entry: string): string {
  if (name === REVOKED && /^(except\b|!)/i.test(entry))
    return `is an exception, which ${REVOKED} does not take; remove it`;
  const words = entry.split(/\s+/, 20);
  const isNames = words.some(couldBeAName) && words.every((word) => couldBeAName(word) || readAddresses(word));
  const cause = causeOf(entry);
  if (/^include\b/i.test(entry) && !/\suntil\b/i.test(entry))
    return 'is not a valid include; write "include" and one name';
  if (kind === 'request' && isNames && (cause.kind === 'unknown' || cause.kind === 'description'))
    return 'is not a provider or an address; put commas between entries, and # before a description';
  if (kind === 'provider' && isNames && cause.kind === 'unknown')
    return 'is not a valid address; put # before a description, or "include" before a provider\'s name';
  return cause.text;
}

function couldBeAName(word: string): boolean {
  return NAME.test(word) && !/^[-.\d]+$/.test(word);
}

/** The first few problems of each sort, apart from invalid entries. */
export function problemsOfValidEntries({ origin, definition, steps }: Evaluation): Problem[] {
  const { place } = origin;
  const { exceeded, hostBitsSet } = definition;
  const first = (test: (step: Step) => boolean): Step[] => steps.filter(test).slice(0, MAX_REPORTED);
  const keepsOut = ({ term }: Step): boolean => term.isException || origin.name === REVOKED;
  return [
    ...(exceeded ? [blocker('ListTooLarge', `${place}: has more than ${exceeded}; shorten it; ${CONSEQUENCE}`)] : []),
    ...first((step) => isNegation(step) || (keepsOut(step) && lacksAddresses(step))).map((step) => {
      const { reason, message } = nameProblem(place, step);
      return blocker(reason, `${message}; ${CONSEQUENCE}`);
    }),
    ...first((step) => !keepsOut(step) && !isNegation(step) && step.fault !== undefined).map((step) =>
      nameProblem(place, step),
    ),
    ...hostBitsSet.slice(0, MAX_REPORTED).map((entry) => maskedRange(place, entry)),
    // The latest first, so that an entry that has just expired is reported however many old ones there are.
    ...steps
      .filter(({ isExpired }) => isExpired)
      .sort((a, b) => (b.term.until ?? 0) - (a.term.until ?? 0))
      .slice(0, MAX_REPORTED)
      .map((step) => expired(place, step)),
  ];
}

function nameProblem(place: string, { term, fault }: Step): Problem {
  const { name = '' } = term;
  const subject = `${place}: ${quote(name)}`;
  const unknown = (cause: string): Problem => warning('UnknownProvider', `${place}: ${cause}`);
  switch (fault) {
    case 'unknown':
      if (mayNegate(term))
        return unknown(
          `no provider ${quote(name)}, and the word looks like a negation; remove it, or write "except" before addresses to keep out`,
        );
      if (!couldBeAName(name)) return invalidRange(place, name);
      return unknown(
        `no provider ${quote(name)}; correct the name, or add it to the providers ConfigMap${HOST_NAME.test(name.slice(0, 253)) ? FOR_A_HOST : ''}`,
      );
    case 'not-fetched':
      return unknown(`AddressFeed ${quote(name)} has no addresses in its status yet; wait until it is Ready`);
    case 'cycle':
      return blocker(
        'InvalidRange',
        `${subject} leads back to this list, which is a cycle; remove one of the includes`,
      );
    case 'too-deep':
      return blocker('InvalidRange', `${subject} goes more than ${MAX_DEPTH} includes deep; include it more directly`);
    case 'too-large':
      return blocker('ListTooLarge', `${subject} takes the list past ${MAX_WORK} entries in all; name fewer providers`);
    case undefined:
      return warning(
        'InvalidRange',
        `${subject} is to be kept out, but not all of it can be read; correct that provider`,
      );
  }
}

function expired(place: string, { term: { written, until = 0 } }: Step): Problem {
  const others = written.length > 1 ? ` and ${written.length - 1} more` : '';
  const message = `${place}: ${quote(written[0] ?? '')}${others} expired at ${printTime(until)}; remove it, or give it a later end`;
  return warning('EntryExpired', message);
}
