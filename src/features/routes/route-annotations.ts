// Reads the annotations that a user asks to have on a generated route.
import type { Config } from '../../core/config.ts';
import { parseStrings } from '../../core/json.ts';
import { ANNOTATION, PREFIX } from '../../core/keys.ts';
import { annotation } from '../../core/metadata.ts';
import { isAnnotationKey } from '../../core/names.ts';
import type { Strings } from '../../core/objects.ts';
import { quote } from '../../core/problem.ts';
import type { Service } from '../../kinds/index.ts';
import { InvalidRoute } from './invalid-route.ts';

/** Half of a surrogate pair. The API server would store another character, and the route would never compare equal. */
const LONE_SURROGATE = /\p{Surrogate}/u;

export function readRouteAnnotations(service: Service, { allowedRouteAnnotations }: Config): Strings {
  const text = annotation(service, ANNOTATION.routeAnnotations);
  if (!text?.trim()) return {};
  const invalid = (remedy: string): InvalidRoute => new InvalidRoute(service, 'routeAnnotations', remedy);
  const map = parseStrings(text);
  if (!map || Object.values(map).some((value) => LONE_SURROGATE.test(value)))
    throw invalid('write a JSON map of strings, such as {"cert-manager.io/issuer": "acme"}');
  const patterns = allowedRouteAnnotations.map(toPattern);
  for (const key of Object.keys(map)) {
    // Usher's own keys would let a user forge its bookkeeping, whatever the flag permits.
    const isAllowed = isAnnotationKey(key) && !key.startsWith(PREFIX) && patterns.some((pattern) => pattern.test(key));
    if (!isAllowed) throw invalid(`remove ${quote(key)}, or permit it with --allowed-route-annotations`);
  }
  return map;
}

function toPattern(glob: string): RegExp {
  return new RegExp(`^${glob.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`);
}
