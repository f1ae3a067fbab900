// A game's Service is generated for all pods with one id, so its `kube-usher.io/source` is a selector and not a name.
import { sourceOf } from '../../children/index.ts';
import { SYNTH } from '../../core/keys.ts';
import type { KubeObject } from '../../core/objects.ts';
import { Service } from '../../kinds/index.ts';

const SOURCE_PREFIX = `Pod/${SYNTH}=`;

export function sourceFor(id: string): string {
  return SOURCE_PREFIX + id;
}

/** Returns the id that Usher generated this Service for, or undefined for any other object. */
export function gameIdOf(object: KubeObject): string | undefined {
  const source = Service.is(object) ? sourceOf(object) : undefined;
  return source?.startsWith(SOURCE_PREFIX) ? source.slice(SOURCE_PREFIX.length) : undefined;
}
