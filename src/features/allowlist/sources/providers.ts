// Turns a request into addresses. A provider is read once for each edit, and a request resolved once for all its objects.
import { cached } from '../../../core/cached.ts';
import type { Context } from '../../../core/context.ts';
import { distinct, type Problem } from '../../../core/problem.ts';
import { AddressList } from '../addresses/address-list.ts';
import { evaluateProvider, evaluateRequest, type Evaluation } from './evaluate.ts';
import type { Inputs } from './inputs.ts';
import { definitionOf } from './language.ts';
import { asWarning, problemsThrough } from './list-problems.ts';
import { findProvider, providersFor, REVOKED, type Providers } from './lookup.ts';

export { REVOKED };

/** The text of a request, and the key of the annotation that holds it. */
interface RequestText {
  key: string;
  text: string;
}

export interface Resolution {
  /** The addresses that the request is certain to admit. May be empty. */
  list: AddressList;
  /**
   * Set while an exception cannot be read: the list as it would be without that exception. An object keeps those of
   * these addresses that it already has, and gains none.
   */
  keepAtMost?: AddressList;
  /** The list before `_revoked` is cut out. */
  requested: AddressList;
  /** The request's own literals admit every address for good, so it is exempt from `_revoked` and needs no enforcement. */
  isPublic: boolean;
  revoked: AddressList;
  problems: readonly Problem[];
  /** How the request was worked out, for `explainAddress`. */
  evaluation: Evaluation;
  /** The same for `_revoked`. Absent if there is none, or the request is exempt from it. */
  revokedBy?: Evaluation;
}

interface Resolved {
  resolution: Resolution;
  inputs: Inputs;
}

const resolveCached = cached(resolveAnew, {
  keyOf: ({ key, text }, { cluster, local }) => [key, text, cluster?.data, local?.data],
  isCurrent: ({ inputs }, _request, _providers, context) => inputs.areCurrent(context),
});

/** The addresses that a request comes to, for an object in this namespace. With `''`, only cluster-wide names count. */
export function resolve(request: RequestText, namespace: string, context: Context): Resolution {
  return resolveCached(request, providersFor(namespace, context), context).resolution;
}

function resolveAnew({ key, text }: RequestText, providers: Providers, context: Context): Resolved {
  const origin = { kind: 'request', name: '', place: key } as const;
  const definition = definitionOf(text, 'request');
  const { evaluation, inputs } = evaluateRequest({ origin, definition, providers }, context);
  const isPublic = asksForEveryone(evaluation);

  const source = isPublic ? undefined : findProvider(REVOKED, providers);
  const revocations = source && evaluateProvider(source, context);
  if (revocations) inputs.add(revocations.inputs);
  const revokedBy = revocations?.evaluation;
  const revoked = revokedBy?.list ?? AddressList.EMPTY;
  // A problem in `_revoked` is reported on its ConfigMap. Other objects get it only if it stops their lists from
  // gaining addresses.
  const holdsBack = revokedBy?.isIncomplete ? problemsThrough(revokedBy).filter(({ blocks }) => blocks) : [];
  const problems = [...problemsThrough(evaluation), ...holdsBack.map(asWarning)];

  const widest = evaluation.list.without(revoked);
  const certain = revokedBy?.isIncomplete ? AddressList.EMPTY : isPublic ? undefined : evaluation.certain;
  const resolution: Resolution = {
    list: certain?.without(revoked) ?? widest,
    keepAtMost: certain && widest,
    requested: evaluation.list,
    isPublic,
    revoked,
    problems: distinct(problems),
    evaluation,
    revokedBy,
  };
  return { resolution, inputs };
}

/** A provider can be edited and an entry can expire, so neither makes a request public. */
function asksForEveryone({ steps, definition, list }: Evaluation): boolean {
  if (definition.exceeded !== undefined || definition.invalidExceptions.length > 0 || !list.admitsEveryone)
    return false;
  if (steps.some(({ term, isExpired }) => term.isException && !isExpired)) return false;
  return AddressList.union(steps.flatMap(({ term }) => (term.until === undefined ? term.list : []))).admitsEveryone;
}

/** The names and literal addresses that a request asks for, as they were written. Exceptions are left out. */
export function namesAskedFor({ evaluation }: Resolution): string[] {
  const steps = evaluation.steps.filter(({ term, isExpired }) => !isExpired && !term.isException);
  return [
    ...new Set(steps.flatMap(({ term, named }) => named?.origin.name ?? (term.name === undefined ? term.written : []))),
  ];
}
