// Finds the stored objects that refer to a Middleware.
import { sourceOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import { POLICY_NAME_PREFIX } from '../../../../core/keys.ts';
import type { Kind } from '../../../../core/kind.ts';
import { unique } from '../../../../core/maps.ts';
import { annotation, commaList, refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import type { Index } from '../../../../core/view.ts';
import { GRPCRoute, HTTPRoute, Ingress, IngressRoute, IngressRouteTCP, Middleware } from '../../../../kinds/index.ts';

export const INGRESS_KEY = 'traefik.ingress.kubernetes.io/router.middlewares';

/** The hash at the end of a name of Usher's covers the namespace, so it identifies the Middleware in every form of reference. */
const HASH = /[0-9a-f]{10}(?=(-proxies|-clients)?($|@))/;

const BY_POLICY: Index = {
  name: 'traefik-policy',
  // A chain of Usher's has the same hash as its parts, so they are in use whenever it is.
  keysOf: (object) =>
    Middleware.is(object) && sourceOf(object) !== undefined
      ? []
      : unique(namesIn(object).flatMap((name) => keysFor(name, object))),
};

function keysFor(name: string, { metadata }: KubeObject): string[] {
  const hash = name.includes(POLICY_NAME_PREFIX) ? HASH.exec(name) : undefined;
  return hash ? [`${metadata.namespace ?? ''}/${hash[0]}`] : [];
}

function namesIn(object: KubeObject): string[] {
  if (HTTPRoute.is(object) || GRPCRoute.is(object))
    return (object.spec?.rules ?? []).flatMap(({ filters = [] }) =>
      filters.flatMap(({ extensionRef }) => extensionRef?.name ?? []),
    );
  if (IngressRoute.is(object) || IngressRouteTCP.is(object))
    return (object.spec?.routes ?? []).flatMap(({ middlewares = [] }) => middlewares.map(({ name }) => name));
  if (Middleware.is(object)) return (object.spec?.chain?.middlewares ?? []).map(({ name }) => name);
  return commaList(annotation(object, INGRESS_KEY));
}

/** Only its own namespace counts. Otherwise anyone could name a route's Middleware, and so keep that route from being created. */
export function isReferredTo(middleware: KubeObject, { view }: Context): boolean {
  return keysFor(refOf(middleware).name, middleware).some((key) =>
    kindsReferringTo(middleware).some((kind) => view.list(kind, BY_POLICY, key).length > 0),
  );
}

const BY_NAME: Index = { name: 'traefik-middleware', keysOf: (object) => unique(namesIn(object)) };

/** The objects that refer to the Middleware by one of these names. Only Traefik's kinds can name another namespace. */
export function mayReferTo(middleware: KubeObject, names: readonly string[], { view }: Context): KubeObject[] {
  const reaches = (from: KubeObject, kind: Kind, name: string): boolean =>
    name.includes('@') || kind.group === Middleware.group || refOf(from).namespace === refOf(middleware).namespace;
  return kindsReferringTo(middleware).flatMap((kind) =>
    names.flatMap((name) => view.list(kind, BY_NAME, name).filter((from) => reaches(from, kind, name))),
  );
}

function kindsReferringTo(middleware: KubeObject): Kind[] {
  return Middleware.is(middleware) ? [Ingress, HTTPRoute, GRPCRoute, IngressRoute, Middleware] : [IngressRouteTCP];
}
