import type { Context } from '../../../core/context.ts';
import { refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { bypassReason, type Enforcement, type Target } from '../outputs/output.ts';
import { OutputOwnership } from '../ownership.ts';
import { resolve } from '../sources/providers.ts';
import { isExposed } from '../targets/index.ts';
import { mustStayReachable, namespaceRequest, ownRequest, type Request } from './request.ts';

/** The request that governs an object, and how it would be enforced. */
export interface EffectiveRequest<T extends KubeObject> {
  request: Request;
  enforcement: Enforcement<T>;
}

/** The object's own request, else its private Namespace's. Returns undefined if neither applies, or it exposes nothing. */
export function effectiveRequest<T extends KubeObject>(
  target: Target<T>,
  object: T,
  context: Context,
  ownership = new OutputOwnership(target, object, context),
): EffectiveRequest<T> | undefined {
  if (!isExposed(target, object)) return undefined;
  const { namespace } = refOf(object);
  const own = ownRequest(object);
  const request = own ?? (mustStayReachable(object, context) ? undefined : namespaceRequest(context.view, namespace));
  if (!request) return undefined;
  const enforcement = target.enforcementOf(object, context);
  const inherited = (): AddressList => resolve(request, namespace, context).list;
  if (own || !ownership.hasHandWrittenList(enforcement, inherited)) return { request, enforcement };
  // What switches the user's list off would do the same to the Namespace's. It is reported, and their list stays.
  return bypassReason(enforcement) ? { request, enforcement: { ...enforcement, outputs: [] } } : undefined;
}
