// Traefik's Middlewares: Usher's own, the user's, and how a route's references lead to them.
import { sourceOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import type { ValueOf } from '../../../../core/fields.ts';
import type { Kind } from '../../../../core/kind.ts';
import { describe, keyOf, refOf, type Ref } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import type { Index } from '../../../../core/view.ts';
import { Middleware, type middlewareRef, type MiddlewareTCP } from '../../../../kinds/index.ts';
import { pathsAskedBy } from '../../request/paths.ts';
import { ownRequest } from '../../request/request.ts';
import { inPlace, otherFields } from '../../vendor/in-place.ts';
import { allOf, strictList } from '../../vendor/list-in-force.ts';
import type { Access, Obstacle, PolicyOutput, Target } from '../../vendor/output.ts';
import { policyNameFor } from '../../vendor/policy-object.ts';
import { isReferredTo, mayBeReferredTo } from './references.ts';

export const PROVIDER = '@kubernetescrd';

export type AnyMiddleware = Middleware | MiddlewareTCP;
export type MiddlewareRef = ValueOf<typeof middlewareRef>;

function listOf({ spec }: AnyMiddleware): readonly string[] | undefined {
  return (spec?.ipAllowList ?? spec?.ipWhiteList)?.sourceRange;
}

export function ownMiddlewareOf(kind: Kind<AnyMiddleware>): PolicyOutput<KubeObject, AnyMiddleware> {
  return {
    type: {
      kind,
      listOf,
      withList: (policy, sourceRange) => ({ ...policy, spec: { ipAllowList: { sourceRange } } }),
      unusedPart: (policy, context) => (isReferredTo(policy, context) ? undefined : policy),
    },
    templatesFor: (object) => [{ ...kind.type, metadata: { name: policyNameFor(object) } }],
  };
}

export const ownMiddleware = ownMiddlewareOf(Middleware);

export function usersMiddleware(kind: Kind<AnyMiddleware>): Target<AnyMiddleware> {
  const fieldOf = ({ spec }: AnyMiddleware): 'ipAllowList' | 'ipWhiteList' =>
    spec?.ipWhiteList && !spec.ipAllowList ? 'ipWhiteList' : 'ipAllowList';
  return inPlace({
    kind,
    key: 'spec.ipAllowList.sourceRange',
    listOf,
    withList(middleware, sourceRange) {
      const field = fieldOf(middleware);
      return { ...middleware, spec: { ...middleware.spec, [field]: { ...middleware.spec?.[field], sourceRange } } };
    },
    whyUnused(middleware, context) {
      const names = [refOf(middleware).name, providerReference(refOf(middleware), context.config.traefikSafeNaming)];
      return mayBeReferredTo(middleware, names, context) ? undefined : 'no route in the cluster refers to it';
    },
    // Traefik drops the routes of a Middleware that has two types.
    obstacles: (middleware) =>
      otherFields(middleware.spec, fieldOf(middleware)).map((field) => ({
        message: `spec.${field} cannot share a ${kind.kind} with the list; put the request on a ${kind.kind} of its own`,
      })),
  });
}

/** Who gets in at each rule, given its references. Most rules have the same ones, which are then followed only once. */
export function accessByRule<T extends KubeObject, R>(
  ownAt: (position: number) => Access<T>,
  rules: readonly (readonly R[])[],
  follow: (references: readonly R[]) => readonly AnyMiddleware[],
  context: Context,
): Access<T>[] {
  const known = new Map<string, Access<T>>();
  return rules.map((references, rule) => {
    const own = ownAt(rule);
    const key = JSON.stringify([own.path, references]);
    const access = known.get(key) ?? withUsersPolicies(own, follow(references), context);
    known.set(key, access);
    return { ...access, rule };
  });
}

/** A client must pass both Usher's Middleware and the user's. */
export function withUsersPolicies<T extends KubeObject>(
  own: Access<T>,
  middlewares: readonly AnyMiddleware[],
  context: Context,
): Access<T> {
  const behind = decidingAmong(middlewares, context);
  const usersPolicies = allOf(behind.map((each) => strictList(listOf(each)?.join(',') ?? '')));
  const admits = own.admits === 'unknown' ? own.admits : allOf([own.admits, usersPolicies]);
  return { ...own, usersPolicies, behind, admits };
}

/** Those of these Middlewares, and of their chains, that a client must pass. Usher's own do not count. */
function decidingAmong(middlewares: readonly AnyMiddleware[], context: Context): AnyMiddleware[] {
  const all = new Set(middlewares);
  // A Set visits what is added while it is iterated, and each Middleware once, so a cycle ends.
  for (const each of all)
    for (const next of referredTo(Middleware, each.spec?.chain?.middlewares, each, context)) all.add(next);
  const usersOwn = [...all].filter((each) => sourceOf(each) === undefined);
  // Beside a list for the forwarded address, one for the connection's names the proxies in front, and not the clients.
  const forwarded = usersOwn.filter(readsForwardedAddress);
  return forwarded.length > 0 ? forwarded : usersOwn;
}

function readsForwardedAddress({ spec }: AnyMiddleware): boolean {
  const strategy = (spec?.ipAllowList ?? spec?.ipWhiteList)?.ipStrategy;
  return (strategy?.depth ?? 0) > 0 || Boolean(strategy?.excludedIPs?.length);
}

/** The Middlewares that an object refers to. One of another provider, such as `auth@file`, is not in the cluster. */
export function referredTo(
  kind: Kind<AnyMiddleware>,
  references: readonly MiddlewareRef[] | undefined,
  from: KubeObject,
  context: Context,
): AnyMiddleware[] {
  return (references ?? []).flatMap(({ name, namespace }) =>
    name.includes('@')
      ? byReference(kind, name, context)
      : (context.view.get(kind, namespace?.length ? namespace : refOf(from).namespace, name) ?? []),
  );
}

export function byReference(
  kind: Kind<AnyMiddleware>,
  reference: string,
  { view, config }: Context,
): readonly AnyMiddleware[] {
  const index: Index = {
    name: 'reference',
    keysOf: (each) => [providerReference(refOf(each), config.traefikSafeNaming)],
  };
  return view.list(kind, index, reference);
}

export function providerReference({ namespace, name }: Ref, safeNaming: boolean): string {
  return (safeNaming ? `${namespace}_${name}` : `${namespace}-${name}`.replace(/[^a-z0-9]+/g, '-')) + PROVIDER;
}

/** Traefik keeps one of the Middlewares whose names fold into the same reference, and which one is left to chance. */
export function namesakes(kind: Kind<AnyMiddleware>, route: KubeObject, context: Context): Obstacle[] {
  if (!context.view.serves(kind)) return [];
  return pathsAskedBy(ownRequest(route))
    .map((path) => ({ namespace: refOf(route).namespace, name: policyNameFor(route, path) }))
    .flatMap((own) =>
      byReference(kind, providerReference(own, context.config.traefikSafeNaming), context).filter(
        (other) => keyOf(refOf(other)) !== keyOf(own),
      ),
    )
    .map((other) => ({
      message: `Traefik cannot tell ${describe(other)} from the one that holds the list; delete it`,
    }));
}
