import type { Kind } from '../../../core/kind.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { obstructed, type Target } from './output.ts';

/**
 * A way in that has no place for a list. A request on it is refused, and in a private Namespace it gets a warning.
 * `servesOnlyMesh` tells the objects that let nothing into the cluster.
 */
export function unprotectable<T extends KubeObject>(
  kind: Kind<T>,
  remedy: string,
  servesOnlyMesh?: (object: T) => boolean,
): Target<T> {
  const message = `Usher cannot put a list on the kind ${kind.kind}; ${remedy}`;
  return {
    kind,
    outputs: [],
    ownRequestOnly: () => true,
    openWay: (object) => (servesOnlyMesh?.(object) ? undefined : message),
    enforcementOf: () => obstructed([{ message }]),
  };
}

/** The remedy for a route that passes connections on whole. */
export const USE_A_LOAD_BALANCER = 'expose its backend through a LoadBalancer Service with a list of its own';
