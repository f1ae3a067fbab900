// What to say about an annotation that the route's kind does not act on.
import { ANNOTATION } from '../../core/keys.ts';
import type { Service } from '../../kinds/index.ts';
import { InvalidRoute } from './invalid-route.ts';
import { ROUTE_KINDS } from './kinds/index.ts';
import type { RouteKind, Setting } from './route-kind.ts';

/** For a setting without which the route would send traffic to the wrong backend or path. */
export function unsupportedSetting(service: Service, kind: RouteKind, setting: Setting): InvalidRoute {
  return InvalidRoute.on(
    service,
    ANNOTATION[setting],
    `${kind.name} routes do not support it, so ${remedyFor(setting)}`,
  );
}

function remedyFor(setting: Setting): string {
  const kinds = ROUTE_KINDS.filter(({ settings }) => settings.includes(setting)).map(({ name }) => name);
  return `remove it, or set ${ANNOTATION.route} to ${kinds.join(' or ')}`;
}
