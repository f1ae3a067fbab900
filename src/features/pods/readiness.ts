// The label and the annotations from which a matchmaker learns that a game can be reached, and where.
import { LABEL, RECORD } from '../../core/keys.ts';
import { annotation, label, withAnnotations, withLabels } from '../../core/metadata.ts';
import type { GameServer, Pod } from '../../kinds/index.ts';

export interface Readiness {
  id: string;
  /** Absent for a game without a route. */
  url?: string;
  publicUrl?: string;
  /** The address of its LoadBalancer. */
  address?: string;
}

export function readinessOf(object: Pod | GameServer | undefined): Readiness | undefined {
  const id = label(object, LABEL.routeReady);
  if (id === undefined) return undefined;
  return {
    id,
    url: annotation(object, RECORD.url),
    publicUrl: annotation(object, RECORD.publicUrl),
    address: annotation(object, RECORD.address),
  };
}

export function withReadiness<T extends Pod | GameServer>(object: T, readiness: Readiness | undefined): T {
  return withAnnotations(withLabels(object, { [LABEL.routeReady]: readiness?.id }), {
    [RECORD.url]: readiness?.url,
    [RECORD.publicUrl]: readiness?.publicUrl,
    [RECORD.address]: readiness?.address,
  });
}
