// The annotations by which a pod's Service asks for its route and its allowlist.
import { ANNOTATION } from '../../core/keys.ts';
import { annotation } from '../../core/metadata.ts';
import { fitLabel, isDnsLabel } from '../../core/names.ts';
import type { Strings } from '../../core/objects.ts';
import type { Pod } from '../../kinds/index.ts';
import { askingFor, ownRequest } from '../allowlist/index.ts';
import { routeKindNamed } from '../routes/index.ts';

/** The annotations that are passed on, each with what `{id}` stands for in it, if anything. */
const PASSED_ON: readonly [key: string, spellId?: (id: string) => string][] = [
  [ANNOTATION.host, asDnsLabel],
  [ANNOTATION.path, String],
  [ANNOTATION.via],
  [ANNOTATION.allowPaths, String],
  [ANNOTATION.stripPrefix],
  [ANNOTATION.gateway],
  [ANNOTATION.listener],
  [ANNOTATION.timeout],
  [ANNOTATION.port],
  [ANNOTATION.split],
  [ANNOTATION.ingressClass],
  [ANNOTATION.tlsSecret, asDnsLabel],
  [ANNOTATION.routeAnnotations, String],
];

/** Returns the pod's annotations, with the defaults for a pod spelled out. */
export function routeRequestOf(pod: Pod, id: string, defaultKind: string): Strings {
  const kind = annotation(pod, ANNOTATION.route) ?? defaultKind;
  const canStrip = routeKindNamed(kind.trim().toLowerCase())?.settings.includes('stripPrefix') ?? true;
  const annotations: Record<string, string> = {
    [ANNOTATION.route]: kind,
    [ANNOTATION.path]: `/game/${id}`,
    [ANNOTATION.stripPrefix]: String(canStrip),
  };
  for (const [key, spellId] of PASSED_ON) {
    const value = annotation(pod, key);
    if (value !== undefined) annotations[key] = spellId ? value.replaceAll('{id}', spellId(id)) : value;
  }
  return { ...askingFor(ownRequest(pod)), ...annotations };
}

/** One label, so that a wildcard certificate covers it. An id with a dot or an underscore gets a hash. */
function asDnsLabel(id: string): string {
  return isDnsLabel(id.toLowerCase()) ? id.toLowerCase() : fitLabel(id);
}
