// What to say about an annotation that the route's kind does not act on.
import { ANNOTATION } from '../../core/keys.ts';
import { annotation } from '../../core/metadata.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { Service } from '../../kinds/index.ts';
import { InvalidRoute } from './invalid-route.ts';
import { ROUTE_KINDS } from './kinds/index.ts';
import { SETTINGS, type RouteKind, type Setting } from './route.ts';

/** For a setting without which the route would send traffic to the wrong backend or path. */
export function unsupportedSetting(service: Service, kind: RouteKind, setting: Setting): InvalidRoute {
  return new InvalidRoute(service, setting, `${kind.name} routes do not support it, so ${remedyFor(setting)}`);
}

/** Warns of the settings that the route is made without. `strip-prefix: false` asks for nothing. */
export function ignoredSettings(service: Service, kind: RouteKind): Problem[] {
  return SETTINGS.flatMap((setting) => {
    const value = annotation(service, ANNOTATION[setting])?.trim();
    if (!value || setting === 'stripPrefix' || kind.settings.includes(setting)) return [];
    const message = `${ANNOTATION[setting]}: ${quote(value)} has no effect on ${kind.name} routes; ${remedyFor(setting)}`;
    return [warning('UnknownKey', message)];
  });
}

function remedyFor(setting: Setting): string {
  const kinds = ROUTE_KINDS.filter(({ settings }) => settings.includes(setting)).map(({ name }) => name);
  return `remove it, or set ${ANNOTATION.route} to ${kinds.join(' or ')}`;
}
