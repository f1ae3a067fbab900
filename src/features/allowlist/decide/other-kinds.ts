import type { Context } from '../../../core/context.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { unchanged, type Plan } from '../../../core/plan.ts';
import { blocker, quote } from '../../../core/problem.ts';
import { GameServer, IngressClass } from '../../../kinds/index.ts';
import { ownRequest } from '../request/request.ts';
import { viaOn } from '../request/via.ts';

/** Traefik 3 ignores the objects of this group, and so does Usher. */
export const TRAEFIK_2_GROUP = 'traefik.containo.us';

/** Returns undefined for an object of any other group. */
export function whyTraefik2({ apiVersion }: KubeObject): string | undefined {
  if (!apiVersion.startsWith(`${TRAEFIK_2_GROUP}/`)) return undefined;
  return `${TRAEFIK_2_GROUP} is the API group of Traefik 2, which Usher does not read; move the object to traefik.io`;
}

/** Refuses a request on a kind that neither takes a list nor passes one on, where it would be ignored. */
export function refuseRequest<T extends KubeObject>(object: T, { config }: Context): Plan<T> {
  const request = ownRequest(object) ?? (IngressClass.is(object) ? undefined : viaOn(object));
  // A GameServer's request is its pod's.
  if (!request || (GameServer.is(object) && config.features.has('pods'))) return unchanged(object);
  const cause =
    whyTraefik2(object) ??
    `Usher cannot put a list on the kind ${quote(object.kind)}; put the request on the Ingress, route or LoadBalancer Service that leads to it`;
  return unchanged(object, blocker('CannotProtect', `${request.key}: ${cause}`));
}
