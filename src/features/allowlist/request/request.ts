// What an object or its Namespace asks for.
import type { Context } from '../../../core/context.ts';
import { WebhookConfiguration } from '../../../core/install.ts';
import { ANNOTATION, LABEL, RECORD, USHER } from '../../../core/keys.ts';
import { annotation, commaList, isTrue, label, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { Ingress, Namespace } from '../../../kinds/index.ts';
import { hasExcept } from '../sources/language.ts';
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

/** The key of the request that a Namespace has by default. */
export const DEFAULT_KEY = '--private-by-default';

export function ownRequest(object: KubeObject | undefined): Request | undefined {
  const annotations = object?.metadata.annotations;
  if (!annotations) return undefined;
  const paths = annotations[ANNOTATION.allowPaths];
  const keys = LIST_KEYS.filter((key) => annotations[key] !== undefined);
  const [key] = keys;
  if (key === undefined)
    return paths === undefined ? undefined : { key: ANNOTATION.allowPaths, text: '', paths, hasOnlyPaths: true };
  const isInherited = isTrue(annotations[RECORD.inherited]) || undefined;
  if (keys.length === 1) return { key, text: annotations[key] ?? '', isInherited, paths };
  // Line ends, so that a comment in one value cannot swallow the next. Exceptions must come last.
  const texts = keys.map((each) => annotations[each] ?? '').sort((a, b) => Number(hasExcept(a)) - Number(hasExcept(b)));
  return { key: keys.join(' and '), text: texts.join('\n'), isInherited, paths };
}

/** `over` replaces the list and the paths of `base` each by itself, so that writing one never drops the other. */
export function overlaid(base: Request | undefined, over: Request | undefined): Request | undefined {
  if (!base || !over) return over ?? base;
  return { ...(over.hasOnlyPaths ? base : over), paths: over.paths ?? base.paths };
}

/** What a private Namespace asks for on behalf of its objects. */
export function namespaceRequest(name: string, context: Context): Request | undefined {
  return requestOf(namespaceNamed(name, context), context);
}

/** One that is missing, as it may be among manifests, counts as one with no labels. */
export function namespaceNamed(name: string, { view }: Context): Namespace {
  // Not `get`: to take a Namespace that was created a moment ago for a public one would leave its objects open.
  return view.fetch(Namespace, '', name) ?? { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

/** Whether a Namespace is private, and if so, its request. The chart's selectors and policies say the same. */
export function requestOf(namespace: Namespace, context: Context): Request | undefined {
  const { name } = refOf(namespace);
  const privacy = label(namespace, LABEL.private)?.toLowerCase();
  if (privacy === 'false') return undefined;
  const fallback = privacy === 'true' ? '' : defaultRequestIn(name, context);
  if (fallback === undefined) return undefined;
  const own = annotation(namespace, ANNOTATION.allow);
  return own === undefined && privacy !== 'true'
    ? { key: DEFAULT_KEY, text: fallback, isInherited: true }
    : { key: `${ANNOTATION.allow} of the private Namespace ${name}`, text: own ?? '', isInherited: true };
}

/**
 * During a roll-out some replicas still have the old flags. They follow the webhook configuration, or they would let
 * through, or open again, what the new ones close.
 */
function defaultRequestIn(name: string, { config, view }: Context): string | undefined {
  if (['', 'kube-system', config.namespace].includes(name)) return undefined;
  if (config.privateByDefault !== undefined && !config.privateExcept.includes(name)) return config.privateByDefault;
  const install = config.seesInstall ? view.get(WebhookConfiguration, '', USHER) : undefined;
  const isExcepted = commaList(annotation(install, RECORD.privateExcept) ?? '').includes(name);
  return isExcepted ? undefined : annotation(install, RECORD.privateByDefault);
}

export function hasDmzRequest(object: KubeObject): boolean {
  return Ingress.is(object) && DMZ_KEYS.some(({ request }) => annotation(object, request) !== undefined);
}

/** Whether dmz-controller's keys alone ask for the list. Manual entries then stay, and a missing dialect only warns. */
export function followsDmzRules(object: KubeObject): boolean {
  return hasDmzRequest(object) && annotation(object, ANNOTATION.allow) === undefined;
}
