// What an object or its Namespace asks for.
import { ANNOTATION, LABEL, RECORD } from '../../../core/keys.ts';
import { annotation, isTrue, label, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { View } from '../../../core/view.ts';
import { Ingress, Namespace } from '../../../kinds/index.ts';
import { DMZ_KEYS } from './dmz-keys.ts';

export interface Request {
  /** Where it was written, for messages. */
  key: string;
  /** Provider names and literal addresses. */
  text: string;
  /** A Namespace made the request. Its names are looked up cluster-wide first, so that no tenant can redefine them. */
  isInherited?: boolean;
  /** The text of `allow-paths`, whose requests take this one's place at their paths. */
  paths?: string;
  /** There is nothing but `paths`, and `text` is empty. `resolveWithinLimit` knows what the other paths then have. */
  hasOnlyPaths?: boolean;
}

/** The names in several of these add up. */
const LIST_KEYS = [ANNOTATION.allow, ...DMZ_KEYS.map(({ request }) => request)];
/** The annotations by which an object asks for a list. */
export const REQUEST_KEYS = [...LIST_KEYS, ANNOTATION.allowPaths];

export function ownRequest(object: KubeObject | undefined): Request | undefined {
  const keys = LIST_KEYS.filter((key) => annotation(object, key) !== undefined);
  const paths = annotation(object, ANNOTATION.allowPaths);
  if (keys.length === 0)
    return paths === undefined ? undefined : { key: ANNOTATION.allowPaths, text: '', paths, hasOnlyPaths: true };
  return {
    key: keys.join(' and '),
    // Line ends, so that a comment in one value cannot swallow the next.
    text: keys.map((key) => annotation(object, key)).join('\n'),
    ...(isTrue(annotation(object, RECORD.inherited)) && { isInherited: true }),
    ...(paths !== undefined && { paths }),
  };
}

export function isPrivate(namespace: Namespace | undefined): boolean {
  return isTrue(label(namespace, LABEL.private));
}

/** What a private Namespace asks for on behalf of its objects. */
export function namespaceRequest(view: View, name: string): Request | undefined {
  // Not `get`: to take a Namespace that was created a moment ago for a public one would leave its objects open.
  const namespace = view.fetch(Namespace, '', name);
  return namespace && requestOf(namespace);
}

/** Returns undefined for a Namespace that is not private. */
export function requestOf(namespace: Namespace): Request | undefined {
  if (!isPrivate(namespace)) return undefined;
  const { name } = refOf(namespace);
  const text = annotation(namespace, ANNOTATION.allow) ?? '';
  return { key: `${ANNOTATION.allow} of the private Namespace ${name}`, text, isInherited: true };
}

export function hasDmzRequest(object: KubeObject): boolean {
  return Ingress.is(object) && DMZ_KEYS.some(({ request }) => annotation(object, request) !== undefined);
}

/** Whether dmz-controller's keys alone ask for the list. Manual entries then stay, and a missing dialect only warns. */
export function followsDmzRules(object: KubeObject): boolean {
  return hasDmzRequest(object) && annotation(object, ANNOTATION.allow) === undefined;
}
