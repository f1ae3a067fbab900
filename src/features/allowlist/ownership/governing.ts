// Which list governs an object: that of its own request, its private Namespace's, or one that the user wrote by hand.
import { withoutAdmission, type Context } from '../../../core/context.ts';
import { keyOf, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { Service } from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { listsOf, resolveWithinLimit, type LimitedResolution } from '../request/limit.ts';
import { namespaceRequest, ownRequest, type Request } from '../request/request.ts';
import { isSolver } from '../request/solver.ts';
import { takesList, targetFor } from '../targets/index.ts';
import { wholeFamilies } from '../vendor/list-in-force.ts';
import type { AllowlistContext, Governing, Target } from '../vendor/output.ts';
import { hasDmzList } from './dmz-controller.ts';
import { OutputOwnership, usersListOn } from './ownership.ts';
import { requestOfSource } from './taken-over.ts';

const UNGOVERNED: Governing = { resolution: () => undefined, lists: () => [], handWritten: () => undefined };

/** The object's own request, else that of its private Namespace. A pod, Service or app passes this on to its route. */
export function requestFor(object: KubeObject, context: Context, inherits = (): boolean => true): Request | undefined {
  const own = ownRequest(object);
  if (own || !context.config.features.has('allowlist') || !inherits()) return own;
  return namespaceRequest(refOf(object).namespace, context);
}

/** The same, unless it admits everyone. */
export function restrictionOn(object: KubeObject, context: Context): Request | undefined {
  const request = requestFor(object, context);
  return request && !resolveWithinLimit(request, refOf(object).namespace, context).isPublic ? request : undefined;
}

export function governing<T extends KubeObject>(
  target: Target<T>,
  object: T,
  context: AllowlistContext,
  ownership?: OutputOwnership<T>,
): Governing {
  if (!takesList(target, object)) return UNGOVERNED;
  const inherits = (): boolean => !target.ownRequestOnly?.(object, context);
  const ofSource = requestOfSource(object, context.view);
  const isTakenOver = ofSource !== undefined && inherits();
  const request = isTakenOver
    ? ofSource
    : requestFor(object, context, () => inherits() && !mustStayReachable(object, context));
  const resolve = request && ((): LimitedResolution => resolveWithinLimit(request, refOf(object).namespace, context));
  return {
    request,
    resolution: () => resolve?.(),
    lists: () => (resolve ? listsOf(request, resolve()) : []),
    handWritten() {
      if (isTakenOver || ownRequest(object)) return undefined;
      const inherited = resolve && ((): AddressList => resolve().list);
      const list = (ownership ?? new OutputOwnership(target, object, context)).handWrittenList(inherited);
      // A list that admits a whole family would leave a private Namespace open, so there it counts as none.
      return resolve && list && wholeFamilies(list).length > 0 && !resolve().isPublic ? undefined : list;
    },
  };
}

/** The context that vendors get. They ask about objects as they are stored, in whichever view they have put into it. */
export function forAllowlist(context: Context): AllowlistContext {
  return {
    ...context,
    governing(object) {
      const target = targetFor(object, this.config);
      return target ? governing(target, object, withoutAdmission(this)) : UNGOVERNED;
    },
    isSolver(route) {
      return isSolver(route, this);
    },
  };
}

/** Whether the object takes a list, and its controller finds none but Usher's, which goes once nothing asks for it. */
export function hasNoUsersList<T extends KubeObject>(target: Target<T>, object: T, context: AllowlistContext): boolean {
  if (!takesList(target, object) || target.ownRequestOnly?.(object, context)) return false;
  if (usersListOn(target, object, context)) return false;
  const parts = target.accessOf(object, context);
  if (parts.length > 0 && parts.every(({ hasListAbove }) => hasListAbove)) return false;
  return !hasDmzList(object) || !target.enforcementOf(object, context).obstacles.some(({ noDialect }) => noDialect);
}

/** A list would keep the certificate authority from a solver, and nodes from the API servers. */
export function mustStayReachable(object: KubeObject, context: Context): boolean {
  const { source, target } = context.config.endpointPair;
  return (
    (Service.is(object) && [source, target].map(keyOf).includes(keyOf(refOf(object)))) || isSolver(object, context)
  );
}
