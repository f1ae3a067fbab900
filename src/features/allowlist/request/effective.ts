import type { Config } from '../../../core/config.ts';
import type { Context } from '../../../core/context.ts';
import { isTrue, keyOf, label, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { Service } from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import type { Enforcement, StoredAddresses, Target } from '../vendor/output.ts';
import { OutputOwnership } from '../ownership/ownership.ts';
import { enforcementOf, takesList } from '../targets/index.ts';
import { resolveWithinLimit } from './limit.ts';
import { namespaceRequest, ownRequest, type Request } from './request.ts';

/** The request that governs an object, and how it would be enforced. */
export interface EffectiveRequest<T extends KubeObject> {
  request: Request;
  enforcement: Enforcement<T>;
  /** Set if the request is the Namespace's, and the object has a list that the user wrote, which then comes first. */
  handWritten?: StoredAddresses;
}

const SOLVER_LABEL = 'acme.cert-manager.io/http01-solver';
/** The chart's webhook condition has the same pattern. */
export const ACME_CHALLENGE_PATH = '^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$';

/** The object's own request, else its private Namespace's. Returns undefined if neither applies to it. */
export function effectiveRequest<T extends KubeObject>(
  target: Target<T>,
  object: T,
  context: Context,
  ownership = new OutputOwnership(target, object, context),
): EffectiveRequest<T> | undefined {
  if (!takesList(target, object)) return undefined;
  const own = ownRequest(object);
  if (own) return { request: own, enforcement: enforcementOf(target, object, context) };

  const { namespace } = refOf(object);
  const isExempt =
    target.ownRequestOnly?.(object, context) === true || mustStayReachable(target, object, context.config);
  const request = isExempt ? undefined : namespaceRequest(context.view, namespace);
  if (!request) return undefined;
  const enforcement = enforcementOf(target, object, context);
  const inherited = (): AddressList => resolveWithinLimit(request, namespace, context).list;
  return { request, enforcement, handWritten: ownership.handWrittenList(enforcement, inherited) };
}

/** The request whose list Usher writes on the object. Where the object asks by itself, this reads nothing else. */
export function requestEnforcedOn<T extends KubeObject>(
  target: Target<T>,
  object: T,
  context: Context,
): Request | undefined {
  const own = takesList(target, object) && target.outputs.length > 0 ? ownRequest(object) : undefined;
  if (own) return own;
  const effective = target.outputs.length > 0 ? effectiveRequest(target, object, context) : undefined;
  return effective?.handWritten ? undefined : effective?.request;
}

/** A list would keep the certificate authority from a solver, and nodes from the API servers. */
export function mustStayReachable<T extends KubeObject>(
  target: Target<T>,
  object: T,
  { endpointPair }: Config,
): boolean {
  if (Service.is(object)) return [endpointPair.source, endpointPair.target].map(keyOf).includes(keyOf(refOf(object)));
  const paths = isTrue(label(object, SOLVER_LABEL)) ? target.pathsOf?.(object) : undefined;
  return paths !== undefined && paths.length > 0 && paths.every((path) => new RegExp(ACME_CHALLENGE_PATH).test(path));
}
