// The label and the annotation that tell a matchmaker that a route is there.
import { LABEL, RECORD } from '../../core/keys.ts';
import { annotation, label, withAnnotations, withLabels } from '../../core/metadata.ts';
import type { GameServer, Pod } from '../../kinds/index.ts';

export interface Readiness {
  id: string;
  url: string;
}

export function readinessOf(object: Pod | GameServer | undefined): Readiness | undefined {
  const id = label(object, LABEL.routeReady);
  return id === undefined ? undefined : { id, url: annotation(object, RECORD.url) ?? '' };
}

export function withReadiness<T extends Pod | GameServer>(object: T, readiness: Readiness | undefined): T {
  return withAnnotations(withLabels(object, { [LABEL.routeReady]: readiness?.id }), { [RECORD.url]: readiness?.url });
}
