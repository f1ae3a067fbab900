// Works out the addresses of a provider or a request, with its includes, exceptions and expiry times.
import { cached } from '../../../core/cached.ts';
import type { Context } from '../../../core/context.ts';
import { AddressList } from '../addresses/address-list.ts';
import { countWork } from '../addresses/budget.ts';
import { Inputs } from './inputs.ts';
import { mayNegate, type Definition, type Term } from './language.ts';
import { findProvider, REVOKED, sourceOfFeed, type Origin, type Source } from './lookup.ts';

/** How many includes may lie between a provider and an address. */
export const MAX_DEPTH = 8;

/** How many entries a list may take in, counting a provider each time that it is named. */
export const MAX_WORK = 300_000;
/** What a term, an invalid entry and a provider cost, as a number of entries. */
const WORK_PER_TERM = 5;
const WORK_PER_INVALID = 20;
const WORK_PER_SOURCE = 50;

/** Why a name gives no addresses. */
export type Fault = 'unknown' | 'not-fetched' | 'cycle' | 'too-deep' | 'too-large';

/** What became of one term. */
export interface Step {
  term: Term;
  isExpired: boolean;
  /** What its name stands for. */
  named?: Evaluation;
  fault?: Fault;
}

export interface Evaluation {
  origin: Origin;
  definition: Definition;
  steps: readonly Step[];
  /** The addresses, as far as the entries can be read. */
  list: AddressList;
  /**
   * Set if an exception cannot be read, here or in an include. It is the part of `list` to which that exception cannot
   * apply.
   */
  certain?: AddressList;
  /** Some entry could not be read, so `list` may lack addresses. It then cannot serve as an exception. */
  isIncomplete: boolean;
}

/** The evaluation of a whole provider or request, with what it depends on and what it cost. */
export interface Evaluated {
  evaluation: Evaluation;
  inputs: Inputs;
  work: number;
}

export function evaluate(source: Source, context: Context): Evaluated {
  return new Walk(context).start(source);
}

export const evaluateProvider = cached(evaluate, {
  keyOf: ({ origin, definition, providers }) => {
    const namesOthers = definition.terms.some(({ name }) => name !== undefined);
    return [origin.place, definition, ...(namesOthers ? [providers.cluster?.data, providers.local?.data] : [])];
  },
  isCurrent: ({ inputs }, _, context) => inputs.areCurrent(context),
});

/** The addresses that a step adds or, if it is an exception, takes away. */
export function listOf({ term, named }: Step): AddressList {
  return named?.list ?? term.list;
}

export function isIncluded({ term, isExpired }: Step): boolean {
  return !isExpired && !term.isException;
}

export function isExcepted({ term, isExpired }: Step): boolean {
  return !isExpired && term.isException;
}

/** Whether a step leaves out addresses that it was meant to give. */
export function lacksAddresses({ fault, named }: Step): boolean {
  return fault !== undefined || named?.isIncomplete === true;
}

/** Whether a step is a word such as `deny` that no provider has as its name. */
export function isNegation({ term, fault }: Step): boolean {
  return fault === 'unknown' && mayNegate(term);
}

/** A fault that makes every include fail, from the list at this depth of the path downward. */
interface Failure {
  fault: Fault;
  depth: number;
}

class Walk {
  private readonly inputs = new Inputs();
  private work = 0;
  /** The places of the lists that are being worked out, outermost first. */
  private readonly path: string[] = [];

  constructor(private readonly context: Context) {}

  start(source: Source): Evaluated {
    const evaluation = this.evaluate(source);
    if ('fault' in evaluation) throw new Error('no failure reaches past the outermost list');
    return { evaluation, inputs: this.inputs, work: this.work };
  }

  private evaluate(source: Source): Evaluation | Failure {
    const depth = this.path.length;
    const steps: Step[] = [];
    this.work += WORK_PER_SOURCE + WORK_PER_INVALID * source.definition.rejected;
    for (const term of source.definition.terms) {
      this.work += WORK_PER_TERM + term.list.weight;
      const isExpired = term.until !== undefined && this.inputs.hasReached(term.until, this.context);
      if (isExpired || term.name === undefined) {
        steps.push({ term, isExpired });
        continue;
      }
      this.path.push(source.origin.place);
      const found = this.follow(term.name, source, depth);
      this.path.pop();
      if ('fault' in found && found.depth < depth) return found;
      steps.push('fault' in found ? { term, isExpired, fault: found.fault } : { term, isExpired, named: found });
    }
    return this.combine(source, steps);
  }

  private follow(name: string, from: Source, depth: number): Evaluation | Failure {
    if (this.work > MAX_WORK) return { fault: 'too-large', depth: 0 };
    if (name === REVOKED) return { fault: 'unknown', depth };
    const { context } = this;
    const source = this.find(name, from);
    if (typeof source === 'string') return { fault: source, depth };
    if (from.origin.kind === 'request') {
      const { evaluation, inputs, work } = evaluateProvider(source, context);
      this.inputs.add(inputs);
      this.work += work;
      return evaluation;
    }
    const start = this.path.indexOf(source.origin.place);
    if (start >= 0) return { fault: 'cycle', depth: start };
    if (depth >= MAX_DEPTH) return { fault: 'too-deep', depth: 0 };
    const evaluation = this.evaluate(source);
    // In a chain of includes that each have an exception, most of the work is done as the recursion returns, so check
    // again. A cluster-wide chain is never cut off here, because it may hold revocations.
    const isCutOff = this.work > MAX_WORK && from.providers.local !== undefined && !('fault' in evaluation);
    return isCutOff ? { fault: 'too-large', depth: 0 } : evaluation;
  }

  private find(name: string, { providers, looksClusterWideFirst }: Source): Source | Fault {
    const provider = findProvider(name, looksClusterWideFirst ? { cluster: providers.cluster } : providers);
    if (provider) return provider;
    const feed = this.inputs.feed(name, this.context);
    if (feed) return sourceOfFeed(feed) ?? 'not-fetched';
    return findProvider(name, providers) ?? 'unknown';
  }

  private combine({ origin, definition }: Source, steps: readonly Step[]): Evaluation {
    const [included, excepted] = [steps.filter(isIncluded), steps.filter(isExcepted)];
    const certainPartOf = (step: Step): AddressList => step.named?.certain ?? listOf(step);
    const isDoubtful = ({ named }: Step): boolean => named?.certain !== undefined;

    const exceptions = AddressList.union(excepted.map(listOf));
    const parts = included.map(listOf);
    const list = AddressList.union(parts).without(exceptions);
    const isCutShort = definition.exceeded !== undefined;
    const lacksExceptions =
      isCutShort ||
      definition.invalidExceptions.length > 0 ||
      excepted.some(lacksAddresses) ||
      included.some(isNegation);
    let certain: AddressList | undefined;
    if (lacksExceptions) certain = AddressList.EMPTY;
    else if (included.some(isDoubtful)) certain = AddressList.union(included.map(certainPartOf)).without(exceptions);

    // The addresses in an invalid entry of `_revoked` are still revoked, so only a broken include leaves it incomplete.
    const unread = origin.name === REVOKED ? definition.invalidExceptions : definition.invalid;
    const isIncomplete = isCutShort || unread.length > 0 || included.some(lacksAddresses) || excepted.some(isDoubtful);
    if (origin.kind !== 'request') this.work += list.weightBeyond(parts);
    countWork(3 + steps.length / 2);
    return { origin, definition, steps, list, certain, isIncomplete };
  }
}
