// A controller that takes over a generated route, as Flagger does, drops the route's copy of its Service's request or lets
// it go stale. Usher no longer writes such a route, but the Service's request still holds for it.
import { isManagedByFlagger, sourceOf } from '../../../children/index.ts';
import { ANNOTATION, RECORD } from '../../../core/keys.ts';
import { annotation, commaList, controllerOf, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { View } from '../../../core/view.ts';
import { HTTPRoute, Ingress, Service, VirtualService } from '../../../kinds/index.ts';
import { ownRequest, type Request } from '../request/request.ts';

const GENERATED_KINDS = [Ingress, HTTPRoute, VirtualService];

/** Returns undefined unless the route was taken over from a Service that asks for a list, and got no request of its own since. */
export function requestOfSource(route: KubeObject, view: View): Request | undefined {
  const { namespace, name } = refOf(route);
  const controller = controllerOf(route);
  const isOwned = controller?.kind === Service.kind && controller.name === name;
  const isFlaggers = isManagedByFlagger(route);
  if (!isOwned && !isFlaggers) return undefined;
  if (!GENERATED_KINDS.some((kind) => kind.is(route)) || sourceOf(route) !== undefined) return undefined;
  const copied = commaList(annotation(route, RECORD.generatedKeys));
  const own = ownRequest(route);
  if (own && !copied.includes(own.hasOnlyPaths ? ANNOTATION.allowPaths : ANNOTATION.allow)) return undefined;

  const service = view.get(Service, namespace, name);
  // The owner alone does not show that Usher made the route: others make routes for Services too, and a restore drops it.
  const wasGenerated = (isOwned && isFlaggers) || annotation(service, ANNOTATION.route) !== undefined;
  if (!wasGenerated) return undefined;
  const key = `${ANNOTATION.allow} of the Service ${name}`;
  // The route of a deleted Service admits nobody until the garbage collector has deleted it too.
  const request = service ? ownRequest(service) : { text: '' };
  return request && { ...request, key };
}
