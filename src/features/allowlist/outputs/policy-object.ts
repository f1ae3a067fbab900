// What vendors need for their policy objects: objects that hold a list for another object.
import { belongsTo, ownerOf } from '../../../core/children.ts';
import type { Kind } from '../../../core/kind.ts';
import { describe, refOf } from '../../../core/metadata.ts';
import { hash, suffixed } from '../../../core/names.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { View } from '../../../core/view.ts';
import type { Obstacle, PolicyType } from './output.ts';

/**
 * The name of an object's policy objects. Traefik folds `a-b`/`c` and `a`/`b-c` into one reference, so the hash covers the
 * namespace too. Clusters store these names, so the method must never change.
 */
export function policyNameFor(object: KubeObject): string {
  const { namespace, name } = refOf(object);
  return suffixed(`usher-allow-${name}`, hash(object.kind, namespace, name));
}

/** Whether the text ends in a name of the form that `policyNameFor` gives. */
export function endsInPolicyName(text: string): boolean {
  return text.includes('usher-allow-') && /-[0-9a-f]{10}$/.test(text);
}

/** The list that the object's stored policy object holds, separated by commas. */
export function storedPolicyList<P extends KubeObject>(
  type: PolicyType<P>,
  object: KubeObject,
  view: View,
): string | undefined {
  const policy = view.get(type.kind, refOf(object).namespace, policyNameFor(object));
  return policy && type.listOf(policy)?.join(',');
}

/** Why the object cannot have a policy object of this kind. */
export function policyObstacles(kind: Kind, object: KubeObject, view: View): Obstacle[] {
  if (!view.serves(kind))
    return [{ message: `the list goes into a ${kind.kind}; install the CRD ${kind.plural}.${kind.group}` }];
  const existing = view.get(kind, refOf(object).namespace, policyNameFor(object));
  if (!existing || belongsTo(existing, ownerOf(object))) return [];
  return [{ message: `${describe(existing)} exists and is not managed by Usher; delete it` }];
}
