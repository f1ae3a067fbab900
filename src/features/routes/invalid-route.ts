import { ANNOTATION } from '../../core/keys.ts';
import { annotation } from '../../core/metadata.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { Service } from '../../kinds/index.ts';

/** Stops the reading of a route at its first mistake. It never leaves this folder: `caught` turns it into a problem. */
export class InvalidRoute extends Error {
  constructor(service: Service, setting: keyof typeof ANNOTATION, remedy: string) {
    const key = ANNOTATION[setting];
    const value = annotation(service, key);
    super(`${key}${value === undefined ? ' is not set' : `: ${quote(value)} cannot be used`}; ${remedy}`);
  }

  static caught<T>(read: () => T): T | Problem {
    try {
      return read();
    } catch (error) {
      if (error instanceof InvalidRoute) return warning('InvalidRoute', error.message);
      throw error;
    }
  }
}

/** The problem of a route that would push an object's annotations past their size limit. */
export function noRoom(kind: string): Problem {
  const message = `${ANNOTATION.route}: the route would take the ${kind}'s annotations past 256 KiB; shorten them`;
  return warning('InvalidRoute', message);
}
