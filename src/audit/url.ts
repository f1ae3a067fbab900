// Answers `--url`: the paths that can answer it, each with the others through which more clients get there.
import type { Context } from '../core/context.ts';
import { grouped } from '../core/maps.ts';
import { keyOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { routesAnswering, type Answer, type ContestedPath, type Url } from '../features/allowlist/index.ts';

export function pathsAnswering(url: Url, context: Context): Map<KubeObject, ContestedPath[]> {
  const answers = routesAnswering(url, context);
  const leadingTo = grouped(answers.flatMap((answer) => backendsOf(answer).map((key) => [key, answer] as const)));
  const rivalsOf = (own: Answer): Answer[] =>
    own.dropped
      ? [...new Set([...leadingTo.values()].flat())]
      : [...new Set(backendsOf(own).flatMap((key) => leadingTo.get(key) ?? []))];
  return grouped(
    answers.map((served) => {
      const undercutBy = rivalsOf(served).filter((other) => other.route !== served.route && admitsMore(other, served));
      return [served.route, { served, undercutBy }] as const;
    }),
  );
}

function backendsOf({ rule }: Answer): string[] {
  return rule.backends.map(keyOf);
}

function admitsMore({ admits: other }: Answer, { admits: own }: Answer): boolean {
  if (!own || other === own) return false;
  return !other || (own !== 'unknown' && (other === 'unknown' || !own.covers(other)));
}

export function printUrl({ scheme, host, port, path = '' }: Url): string {
  return `${scheme ? `${scheme}://` : ''}${host}${port ? `:${port}` : ''}${path}`;
}
