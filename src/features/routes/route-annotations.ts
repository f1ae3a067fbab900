// Reads the annotations that a user asks to have on a generated route.
import type { Config } from '../../core/config.ts';
import { ANNOTATION, PREFIX } from '../../core/keys.ts';
import { isAnnotationKey } from '../../core/names.ts';
import type { Strings } from '../../core/objects.ts';
import { quote } from '../../core/problem.ts';
import { InvalidRoute } from './invalid-route.ts';

/** Half of a surrogate pair. The API server would store another character, and the route would never compare equal. */
const LONE_SURROGATE = /\p{Surrogate}/u;

export function readRouteAnnotations(text: string | undefined, { allowedRouteAnnotations }: Config): Strings {
  if (!text?.trim()) return {};
  const invalid = (remedy: string): InvalidRoute => new InvalidRoute(ANNOTATION.routeAnnotations, text, remedy);
  const map = parseMap(text);
  if (!map) throw invalid('write a JSON map of strings, such as {"cert-manager.io/issuer": "acme"}');
  const patterns = allowedRouteAnnotations.map(toPattern);
  for (const key of Object.keys(map)) {
    // Usher's own keys would let a user forge its bookkeeping, whatever the flag permits.
    const isAllowed = isAnnotationKey(key) && !key.startsWith(PREFIX) && patterns.some((pattern) => pattern.test(key));
    if (!isAllowed) throw invalid(`remove ${quote(key)}, or permit it with --allowed-route-annotations`);
  }
  return map;
}

function parseMap(text: string): Strings | undefined {
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return undefined;
    const isText = (each: unknown): boolean => typeof each === 'string' && !LONE_SURROGATE.test(each);
    return Object.values(value).every(isText) ? (value as Strings) : undefined;
  } catch {
    return undefined;
  }
}

function toPattern(glob: string): RegExp {
  return new RegExp(`^${glob.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`);
}
