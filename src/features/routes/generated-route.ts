// Turns a wanted Ingress, HTTPRoute or VirtualService into the object to store, for Services and app configs alike.
import { belongsTo, draft, isManagedByFlagger, nameConflict, type Owner } from '../../children/index.ts';
import type { Context } from '../../core/context.ts';
import { annotation, annotationBytes, describe, MAX_ANNOTATION_BYTES, refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { Change } from '../../core/plan.ts';
import { warning, type Problem } from '../../core/problem.ts';
import type { View } from '../../core/view.ts';
import { CLASS_ANNOTATION, defaultClassName } from '../../exposure/ingress-class.ts';
import { Ingress } from '../../kinds/index.ts';
import { protectGenerated } from '../allowlist/index.ts';
import { noRoom } from './invalid-route.ts';
import { ROUTE_OBJECT_KINDS } from './kinds/index.ts';
import type { RouteObject } from './route.ts';

export interface GeneratedRoute {
  /** Nothing if it cannot be made. One of the problems then says why. */
  route?: RouteObject;
  changes: readonly Change[];
  problems: readonly Problem[];
}

export function generateRoute(
  owner: Owner,
  wanted: RouteObject,
  context: Context,
  adopts?: (existing: KubeObject) => boolean,
): GeneratedRoute {
  const { view } = context;
  const kind = ROUTE_OBJECT_KINDS.find((each) => each.is(wanted));
  if (!kind || !view.serves(kind)) {
    const message = `the cluster does not serve ${wanted.kind} (${wanted.apiVersion}); install its CRD, or choose another kind of route`;
    return { changes: [], problems: [warning('MissingApi', message)] };
  }
  const existing = view.get(kind, owner.namespace, refOf(wanted).name);
  if (existing && !belongsTo(existing, owner) && !adopts?.(existing))
    return { changes: [], problems: [isManagedByFlagger(existing) ? takenOver(existing) : nameConflict(existing)] };
  const drafted = draft(owner, wanted, existing, context.config);
  const generated = protectGenerated(Ingress.is(drafted) ? withClass(drafted, view) : drafted, existing, context);
  const { route } = generated;
  return route && annotationBytes(route) > MAX_ANNOTATION_BYTES
    ? { changes: [], problems: [noRoom(route.kind)] }
    : generated;
}

function takenOver(route: KubeObject): Problem {
  const message = `Flagger manages ${describe(route)}, so Usher keeps only its list current; set its hosts and paths in the Canary`;
  return warning('NameConflict', message);
}

/** Names the default class, as the API server would on create, so that the stored Ingress compares equal. */
function withClass(ingress: Ingress, view: View): Ingress {
  if (ingress.spec?.ingressClassName !== undefined || annotation(ingress, CLASS_ANNOTATION) !== undefined)
    return ingress;
  return { ...ingress, spec: { ...ingress.spec, ingressClassName: defaultClassName(view) } };
}
