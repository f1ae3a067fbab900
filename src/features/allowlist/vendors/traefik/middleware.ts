// Traefik's Middlewares: Usher's own, the user's, and how a route's references lead to them.
import { sourceOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import type { ValueOf } from '../../../../core/fields.ts';
import type { Kind } from '../../../../core/kind.ts';
import { describe, keyOf, refOf, type Ref } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import type { Index } from '../../../../core/view.ts';
import { Middleware, type middlewareRef } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { pathsAskedBy } from '../../request/paths.ts';
import { ownRequest } from '../../request/request.ts';
import { inPlace, otherFields } from '../../vendor/in-place.ts';
import { allOf, strictEntries } from '../../vendor/list-in-force.ts';
import type { Access, Obstacle, Target } from '../../vendor/output.ts';
import { listOf, namesProxies, ownNames, readsForwardedAddress, type AnyMiddleware } from './own-middleware.ts';
import { mayReferTo } from './references.ts';

export const PROVIDER = '@kubernetescrd';

export type MiddlewareRef = ValueOf<typeof middlewareRef>;

export function usersMiddleware(kind: Kind<AnyMiddleware>): Target<AnyMiddleware> {
  const fieldOf = ({ spec }: AnyMiddleware): 'ipAllowList' | 'ipWhiteList' =>
    spec?.ipWhiteList && !spec.ipAllowList ? 'ipWhiteList' : 'ipAllowList';
  return inPlace<AnyMiddleware>({
    kind,
    key: 'spec.ipAllowList.sourceRange',
    listOf,
    withList(middleware, sourceRange) {
      const field = fieldOf(middleware);
      return { ...middleware, spec: { ...middleware.spec, [field]: { ...middleware.spec?.[field], sourceRange } } };
    },
    whyUnused: (middleware, context) =>
      referrersOf(middleware, context).length > 0 ? undefined : 'no route in the cluster refers to it',
    routesBehind: kind === Middleware ? routesBehind : undefined,
    // Traefik drops the routes of a Middleware that has two types.
    obstacles: (middleware) =>
      otherFields(middleware.spec, fieldOf(middleware)).map((field) => ({
        message: `spec.${field} cannot share a ${kind.kind} with the list; put the request on a ${kind.kind} of its own`,
      })),
  });
}

function referrersOf(middleware: KubeObject, context: Context): KubeObject[] {
  const names = [refOf(middleware).name, providerReference(refOf(middleware), context.config.traefikSafeNaming)];
  return mayReferTo(middleware, names, context);
}

function routesBehind(middleware: KubeObject, context: Context): KubeObject[] {
  const all = new Set([middleware]);
  for (const each of all)
    for (const from of Middleware.is(each) ? referrersOf(each, context) : [])
      if (refOf(from).namespace === refOf(middleware).namespace) all.add(from);
  return [...all].filter((each) => !Middleware.is(each));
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
  const all = withChains(middlewares, context);
  const admittedBy = (some: readonly AnyMiddleware[]): AddressList | undefined =>
    allOf(some.map((each) => strictEntries(listOf(each))));
  const forwarded = all.filter(readsForwardedAddress);
  const behind = (forwarded.length > 0 ? forwarded : all).filter((each) => sourceOf(each) === undefined);
  const usersPolicies = admittedBy(behind);
  if (forwarded.length === 0)
    return {
      ...own,
      usersPolicies,
      behind,
      admits: own.admits === 'unknown' ? own.admits : allOf([own.admits, usersPolicies]),
    };
  // Beside a list for the forwarded address, those for the connection's name the proxies in front, and not the clients.
  const byConnection = all.filter((each) => !readsForwardedAddress(each));
  const admits = admittedBy(byConnection)?.isEmpty ? AddressList.EMPTY : admittedBy(forwarded);
  const proxies = admittedBy(byConnection.filter((each) => sourceOf(each) === undefined || namesProxies(each)));
  return { ...own, usersPolicies, behind, admits, proxies: proxies ?? AddressList.EMPTY };
}

/** These Middlewares, and those in their chains. */
function withChains(middlewares: readonly AnyMiddleware[], context: Context): AnyMiddleware[] {
  const all = new Set(middlewares);
  // A Set visits what is added while it is iterated, and each Middleware once, so a cycle ends.
  for (const each of all)
    for (const next of referredTo(Middleware, each.spec?.chain?.middlewares, each, context)) all.add(next);
  return [...all];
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
    .flatMap((path) => ownNames(route, path))
    .map((name) => ({ namespace: refOf(route).namespace, name }))
    .flatMap((own) =>
      byReference(kind, providerReference(own, context.config.traefikSafeNaming), context).filter(
        (other) => keyOf(refOf(other)) !== keyOf(own),
      ),
    )
    .map((other) => ({
      message: `Traefik cannot tell ${describe(other)} from the one that holds the list; delete it`,
    }));
}
