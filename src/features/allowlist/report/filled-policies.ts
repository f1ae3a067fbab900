// The user's own policy objects whose lists Usher fills in, as seen from the routes behind them.
import type { Context } from '../../../core/context.ts';
import { describe, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { resolveWithinLimit, type LimitedResolution } from '../request/limit.ts';
import { ownRequest } from '../request/request.ts';
import { targetFor } from '../targets/index.ts';
import type { Access } from '../vendor/output.ts';

export interface FilledPolicy {
  /** Such as `Middleware shop/office`. */
  subject: string;
  resolution: LimitedResolution;
}

export function filledPoliciesAt(parts: readonly Access<KubeObject>[], context: Context): FilledPolicy[] {
  const policies = new Set(parts.flatMap(({ admits, behind = [] }) => (admits ? behind : [])));
  return [...policies].flatMap((policy) => {
    const request = targetFor(policy, context.config)?.fillsInPlace ? ownRequest(policy) : undefined;
    if (!request) return [];
    return { subject: describe(policy), resolution: resolveWithinLimit(request, refOf(policy).namespace, context) };
  });
}

/** Says why a filled policy object applies to nothing. Returns undefined for any other object. */
export function whyUnused(object: KubeObject, context: Context): string | undefined {
  return targetFor(object, context.config)?.whyUnused?.(object, context);
}
