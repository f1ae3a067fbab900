// Turns a request into addresses. A provider is read once for each edit, and a request resolved once for all its objects.
import { cached } from '../../../core/cached.ts';
import type { Context } from '../../../core/context.ts';
import { unique } from '../../../core/maps.ts';
import { distinct, type Problem } from '../../../core/problem.ts';
import type { ConfigMap } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { evaluate, evaluateProvider, isExcepted, isIncluded, isNegation, type Evaluation } from './evaluate.ts';
import type { Inputs } from './inputs.ts';
import { definitionOf } from './language.ts';
import { asWarning, problemsThrough } from './list-problems.ts';
import { findRevocations, providersFor, revocationsConfigMap, type Providers } from './lookup.ts';

/** The text of a request, and the key of the annotation that holds it. */
interface RequestText {
  key: string;
  text: string;
  /** A Namespace made the request. */
  isInherited?: boolean;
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
  /** The same for each part of `_revoked`. Empty if the request is exempt from it. */
  revokedBy: readonly Evaluation[];
}

interface Resolved {
  resolution: Resolution;
  inputs: Inputs;
}

const resolveCached = cached(resolveAnew, {
  keyOf: ({ key, text, isInherited }, { cluster, local }, revocations) => [
    key,
    text,
    isInherited ? 'inherited' : 'own',
    cluster?.data,
    local?.data,
    revocations?.data,
  ],
  isCurrent: ({ inputs }, _request, _providers, _revocations, context) => inputs.areCurrent(context),
});

/** The addresses that a request comes to, for an object in this namespace. With `''`, only cluster-wide names count. */
export function resolve(request: RequestText, namespace: string, context: Context): Resolution {
  return resolveCached(request, providersFor(namespace, context), revocationsConfigMap(context), context).resolution;
}

function resolveAnew(
  { key, text, isInherited }: RequestText,
  providers: Providers,
  revocations: ConfigMap | undefined,
  context: Context,
): Resolved {
  const origin = { kind: 'request', name: '', place: key } as const;
  const definition = definitionOf(text, 'request');
  const source = { origin, definition, providers, looksClusterWideFirst: isInherited };
  const { evaluation, inputs } = evaluate(source, context);
  const isPublic = asksForEveryone(evaluation);

  const parts = isPublic ? [] : findRevocations(providers, revocations).map((each) => evaluateProvider(each, context));
  for (const part of parts) inputs.add(part.inputs);
  const revokedBy = parts.map((part) => part.evaluation);
  const revoked = AddressList.union(revokedBy.map(({ list }) => list));
  const incomplete = revokedBy.filter(({ isIncomplete }) => isIncomplete);
  // A problem in `_revoked` is reported on its ConfigMap. Other objects get it only if it keeps their lists from growing.
  const revocationProblems = incomplete.flatMap(problemsThrough).filter(({ blocks }) => blocks);
  const problems = [...problemsThrough(evaluation), ...revocationProblems.map(asWarning)];

  const widest = evaluation.list.without(revoked);
  const certain = incomplete.length > 0 ? AddressList.EMPTY : isPublic ? undefined : evaluation.certain;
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
  if (steps.some((step) => isNegation(step) || isExcepted(step))) return false;
  return AddressList.union(steps.flatMap(({ term }) => (term.until === undefined ? term.list : []))).admitsEveryone;
}

/** The names and literal addresses that a request asks for, as they were written. Exceptions are left out. */
export function namesAskedFor({ evaluation }: Resolution): string[] {
  const steps = evaluation.steps.filter(isIncluded);
  const names = steps.flatMap(({ term, named }) => named?.origin.name ?? (term.name === undefined ? term.written : []));
  return unique(names);
}
