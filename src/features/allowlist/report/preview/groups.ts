// Finds the objects that an edit may touch, without working out any of their lists.
import type { Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import type { Write } from '../../../../core/feature.ts';
import { memoized } from '../../../../core/maps.ts';
import { refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { EVERYTHING } from '../../../../core/view.ts';
import { ConfigMap, Namespace } from '../../../../kinds/index.ts';
import type { Budget } from '../../addresses/budget.ts';
import { keysInUse } from '../../ownership/managed-keys.ts';
import { requestOfSource } from '../../ownership/taken-over.ts';
import { limitRequestOf } from '../../request/limit.ts';
import { ownRequest, requestOf, type Request } from '../../request/request.ts';
import { changedNames } from '../../sources/edited-keys.ts';
import { wordsOf } from '../../sources/language.ts';
import { providersFor, REVOKED } from '../../sources/lookup.ts';
import { takesList, targetsFor } from '../../targets/index.ts';
import type { Target } from '../../vendor/output.ts';

/** The cluster without the edit, and with it. */
export interface Versions {
  now: Context;
  next: Context;
}

/** Objects that come to the same list, so that the first can stand for all. */
export interface Group {
  target: Target;
  objects: [KubeObject, ...KubeObject[]];
  /** Set if Usher manages their one list, and the same request governs them before and after the edit. */
  request?: Request;
}

/** What the edit means for one namespace. */
interface Scope {
  /** Namespaces with the same value resolve a request alike. */
  id: string;
  /** What a private Namespace asks for, before or after the edit. */
  inherited?: Request;
  /** Whether the edit changes what the Namespace asks for. */
  isEdited: boolean;
  /** False only if the request is certain to come to the same list as before. */
  touches(request: Request): boolean;
}

/** It takes too long to search or to compare a longer request for each of thousands of objects. */
const LONG_REQUEST = 1000;
const MAX_SEARCHED_BYTES = 100_000_000;

export function groupsTouchedBy(edit: Write, versions: Versions, budget: Budget): Group[] {
  const scopes = scopesFor(edit, versions, budget);
  if (!scopes) return [];
  const scopeOf = memoized(scopes);
  const groups = new Map<unknown, Group>();
  let searched = 0;
  for (const target of targetsFor(versions.now.config).filter(({ outputs }) => outputs.length > 0)) {
    for (const object of versions.now.view.list(target.kind, EVERYTHING, '')) {
      const namespace = object.metadata.namespace ?? '';
      const scope = scopeOf(namespace);
      if (!scope || !takesList(target, object)) continue;
      if (searched > MAX_SEARCHED_BYTES) {
        groups.set(object, { target, objects: [object] });
        continue;
      }
      const own = requestOfSource(object, versions.now.view) ?? ownRequest(object);
      const request = own ?? scope.inherited;
      searched += own ? lengthOf(own) : 0;
      if (!request || !mayChange(request, scope)) continue;

      const managedKeys = keysInUse(target, object, versions.now).join();
      // Only the full decision can tell what becomes of an object that has no list of Usher's.
      const asked = managedKeys === '' ? undefined : keyFor(request, own !== undefined, namespace);
      const key = asked === undefined ? object : [target.kind.id, scope.id, managedKeys, asked].join(' ');
      const group = groups.get(key);
      const keepsRequest = managedKeys !== '' && (own ? own.paths === undefined : !scope.isEdited);
      if (group) group.objects.push(object);
      else groups.set(key, { target, objects: [object], request: keepsRequest ? request : undefined });
    }
  }
  return [...groups.values()];
}

function mayChange(request: Request, scope: Scope): boolean {
  const others = (request.hasOnlyPaths ? scope.inherited : undefined) ?? request;
  return scope.touches(others) || (request.paths !== undefined && scope.touches({ key: '', text: request.paths }));
}

function lengthOf({ text, paths = '' }: Request): number {
  return text.length + paths.length;
}

/** Equal for requests that ask for the same. Returns undefined for one that is too long to compare. */
function keyFor(
  { key, text, isInherited, paths = '' }: Request,
  isOwn: boolean,
  namespace: string,
): string | undefined {
  if (text.length + paths.length > LONG_REQUEST) return isOwn ? undefined : namespace;
  // The other paths may have the Namespace's list.
  return JSON.stringify([isOwn ? key : '', isInherited, text, paths, paths && namespace]);
}

/** Gives a namespace's scope, or undefined for a namespace that the edit cannot touch. */
type Scopes = (namespace: string) => Scope | undefined;

/** Returns undefined if the edit can touch nothing at all. */
function scopesFor({ before, after }: Write, { now }: Versions, budget: Budget): Scopes | undefined {
  const subject = after ?? before;
  if (Namespace.is(before) && Namespace.is(after)) {
    const isEdited = !same(requestOf(before, now), requestOf(after, now));
    const isLimitEdited = !same(limitRequestOf(before, now), limitRequestOf(after, now));
    const inherited = requestOf(after, now) ?? requestOf(before, now);
    const touches = ({ key }: Request): boolean => isLimitEdited || key === inherited?.key;
    const scope = { id: '', inherited, isEdited, touches };
    return isEdited || isLimitEdited ? (namespace) => (namespace === refOf(after).name ? scope : undefined) : undefined;
  }
  if (!ConfigMap.is(subject)) return undefined;
  const edit = { before: ConfigMap.is(before) ? before : undefined, after: ConfigMap.is(after) ? after : undefined };
  const names = changedNames(edit, now, budget);
  if (names.size === 0) return undefined;
  const home = refOf(subject).namespace;
  const isClusterWide = home === now.config.namespace;
  return (namespace) => (isClusterWide || home === namespace ? scopeIn(namespace, names, home, now) : undefined);
}

function scopeIn(namespace: string, changed: ReadonlySet<string>, home: string, context: Context): Scope {
  const object = context.view.get(Namespace, '', namespace);
  const limit = limitRequestOf(object, context);
  const { local } = providersFor(namespace, context);
  // Any of the namespace's own providers may include a cluster-wide one that has changed.
  const localData = namespace === home ? undefined : local?.data;
  const isChanged = (name: string): boolean => changed.has(name) || Object.hasOwn(localData ?? {}, name);
  const mentions = ({ text }: Request): boolean => {
    if (text.length <= LONG_REQUEST) return wordsOf(text).some(isChanged);
    return localData !== undefined || changed.size > 3 || [...changed].some((name) => text.includes(name));
  };
  const touchesAll = changed.has(REVOKED) || (limit !== undefined && mentions(limit));
  return {
    id: local || limit ? namespace : '',
    inherited: object && requestOf(object, context),
    isEdited: false,
    touches: (request) => touchesAll || mentions(request),
  };
}
