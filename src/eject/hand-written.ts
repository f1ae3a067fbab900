import { sourceOf } from '../children/index.ts';
import { MANAGED_BY, PREFIX, RECORD } from '../core/keys.ts';
import { withAnnotations, withLabels, type Edits } from '../core/metadata.ts';
import type { KubeObject, Strings } from '../core/objects.ts';
import { REQUEST_KEYS } from '../features/allowlist/index.ts';
import { AppConfig, IngressClass } from '../kinds/index.ts';

/** The object with what Usher gave it, and without its requests and Usher's records. */
export function handWritten(object: KubeObject, hasList: boolean): KubeObject {
  // The dialect of a class asks for nothing, and the objects that have not been ejected need it.
  // Without its request, an app config would open its Ingress as soon as any Usher runs.
  if (IngressClass.is(object) || AppConfig.is(object)) return object;
  const bare = withAnnotations(object, {
    ...removing(object.metadata.annotations),
    // An Usher that still runs, or is installed again, would otherwise take the list away with the request.
    [RECORD.adopted]: hasList ? 'true' : undefined,
  });
  if (sourceOf(object) === undefined) return bare;
  const unlabelled = withLabels(bare, { [MANAGED_BY]: undefined });
  return { ...unlabelled, metadata: { ...unlabelled.metadata, ownerReferences: undefined } };
}

function removing(annotations: Strings = {}): Edits {
  const keys = Object.keys(annotations).filter(
    (key) => key.startsWith(PREFIX) || REQUEST_KEYS.some((each) => each === key),
  );
  return Object.fromEntries(keys.map((key) => [key, undefined]));
}
