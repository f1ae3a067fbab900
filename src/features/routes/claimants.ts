// Finds who has a stored route. A claimant is the Service or the app config that a route was generated for.
import { sourceOf } from '../../children/index.ts';
import type { Context } from '../../core/context.ts';
import { refOf, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { Service } from '../../kinds/index.ts';
import { sourceObjectOf } from '../shared/source-object.ts';

export interface ClaimantRef extends Ref {
  kind: string;
}

/** `route` is a generated route, or a Service with an inline route. */
export function claimantRefOf(route: KubeObject): ClaimantRef {
  const [kind = route.kind, name = refOf(route).name] =
    (Service.is(route) ? undefined : sourceOf(route)?.split('/')) ?? [];
  return { kind, namespace: refOf(route).namespace, name };
}

export function isRouteOf(route: KubeObject, claimant: KubeObject): boolean {
  const { kind, namespace, name } = claimantRefOf(route);
  return kind === claimant.kind && namespace === refOf(claimant).namespace && name === refOf(claimant).name;
}

/** Returns undefined if the claimant has been deleted, or its kind is not watched. */
export function claimantOf(route: KubeObject, context: Context): KubeObject | undefined {
  return Service.is(route) ? route : sourceObjectOf(route, context);
}
