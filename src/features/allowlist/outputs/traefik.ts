// Traefik takes its list from a Middleware, to which an Ingress or a route refers before any other.
import { sourceOf } from '../../../core/children.ts';
import { previousOf, type Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import type { ValueOf } from '../../../core/fields.ts';
import { RECORD } from '../../../core/keys.ts';
import type { Kind } from '../../../core/kind.ts';
import { annotation, commaList, refOf, withAnnotations, type Ref } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { Index } from '../../../core/view.ts';
import {
  GRPCRoute,
  IngressRoute,
  IngressRouteTCP,
  IngressRouteUDP,
  Middleware,
  MiddlewareTCP,
  type middlewareRef,
  type GatewayRoute,
  type Ingress,
  type RouteFilter,
  type RouteRule,
} from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { inPlace, otherFields } from './in-place.ts';
import { allOf, anyOf, strictList } from './list-in-force.ts';
import type { Dialect, GatewayImplementation, Obstacle, Output, PolicyOutput, Target, Vendor } from './output.ts';
import { endsInPolicyName, policyNameFor, storedPolicyList } from './policy-object.ts';
import { unprotectable, USE_A_LOAD_BALANCER } from './unprotectable.ts';

const INGRESS_KEY = 'traefik.ingress.kubernetes.io/router.middlewares';
const PROVIDER = '@kubernetescrd';
/** The Gateway API's limit for one rule. */
const MAX_FILTERS = 16;

// Middlewares

type AnyMiddleware = Middleware | MiddlewareTCP;
type MiddlewareRef = ValueOf<typeof middlewareRef>;

function listOf({ spec }: AnyMiddleware): readonly string[] | undefined {
  return (spec?.ipAllowList ?? spec?.ipWhiteList)?.sourceRange;
}

function ownMiddlewareOf(kind: Kind<AnyMiddleware>): PolicyOutput<KubeObject, AnyMiddleware> {
  return {
    type: { kind, listOf, withList: (policy, sourceRange) => ({ ...policy, spec: { ipAllowList: { sourceRange } } }) },
    templatesFor: (object) => [{ ...kind.type, metadata: { name: policyNameFor(object) } }],
  };
}

const ownMiddleware = ownMiddlewareOf(Middleware);

function usersMiddleware(kind: Kind<AnyMiddleware>): Target<AnyMiddleware> {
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
    // Traefik drops the routes of a Middleware that has two types.
    obstacles: (middleware) =>
      otherFields(middleware.spec, fieldOf(middleware)).map((field) => ({
        message: `spec.${field} cannot share a ${kind.kind} with the list; put the request on a ${kind.kind} of its own`,
      })),
  });
}

/** Who passes all of these Middlewares, and those in their chains. Usher's own do not count. */
function passingAll(middlewares: readonly AnyMiddleware[], context: Context): AddressList | undefined {
  const all = new Set(middlewares);
  // A Set visits what is added while it is iterated, and each Middleware once, so a cycle ends.
  for (const each of all)
    for (const next of resolve(Middleware, each.spec?.chain?.middlewares, each, context)) all.add(next);
  const usersOwn = [...all].filter((each) => sourceOf(each) === undefined);
  // Beside a list for the forwarded address, one for the connection's names the proxies in front, and not the clients.
  const forwarded = usersOwn.filter(readsForwardedAddress);
  return allOf(
    (forwarded.length > 0 ? forwarded : usersOwn).map((each) => strictList(listOf(each)?.join(',') ?? '', context)),
  );
}

function readsForwardedAddress({ spec }: AnyMiddleware): boolean {
  const strategy = (spec?.ipAllowList ?? spec?.ipWhiteList)?.ipStrategy;
  return (strategy?.depth ?? 0) > 0 || Boolean(strategy?.excludedIPs?.length);
}

/** The Middlewares that an object refers to. One of another provider, such as `auth@file`, is not in the cluster. */
function resolve(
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

function byReference(
  kind: Kind<AnyMiddleware>,
  reference: string,
  { view, config }: Context,
): readonly AnyMiddleware[] {
  const index: Index = { name: 'reference', keysOf: (each) => [referenceTo(refOf(each), config.traefikSafeNaming)] };
  return view.list(kind, index, reference);
}

// Ingresses

function referenceTo({ namespace, name }: Ref, safeNaming: boolean): string {
  return (safeNaming ? `${namespace}_${name}` : `${namespace}-${name}`.replace(/[^a-z0-9]+/g, '-')) + PROVIDER;
}

function ownReference(ingress: Ingress, safeNaming: boolean): string {
  return referenceTo({ namespace: refOf(ingress).namespace, name: policyNameFor(ingress) }, safeNaming);
}

/** The references that the user wrote. */
function usersReferences(ingress: Ingress, context: Context): string[] {
  const value = annotation(ingress, INGRESS_KEY);
  const own = [ownReference(ingress, false), ownReference(ingress, true)];
  const previous = previousOf(ingress, context);
  // Usher may have written the first entry for another name, if this Ingress is a copy or had `generateName`.
  const firstIsManaged =
    commaList(annotation(ingress, RECORD.managedKeys)).includes(INGRESS_KEY) &&
    (!previous || annotation(previous, INGRESS_KEY) === value);
  return commaList(value).filter(
    (each, i) => !own.includes(each) && !(i === 0 && firstIsManaged && endsInPolicyName(each.replace(PROVIDER, ''))),
  );
}

const ingressOutput: Output<Ingress> = {
  key: INGRESS_KEY,
  policy: ownMiddleware,
  read(ingress, { view, config }) {
    const references = commaList(annotation(ingress, INGRESS_KEY));
    if (!references.includes(ownReference(ingress, config.traefikSafeNaming))) return undefined;
    return storedPolicyList(ownMiddleware.type, ingress, view);
  },
  write(ingress, _list, context) {
    const own = ownReference(ingress, context.config.traefikSafeNaming);
    if (commaList(annotation(ingress, INGRESS_KEY))[0] === own) return ingress;
    return withAnnotations(ingress, { [INGRESS_KEY]: [own, ...usersReferences(ingress, context)].join(',') });
  },
  remove: (ingress, context) =>
    withAnnotations(ingress, { [INGRESS_KEY]: usersReferences(ingress, context).join(',') || undefined }),
};

const dialect: Dialect = {
  name: 'traefik',
  controller: /^traefik\.io\/ingress-controller$/,
  wellKnownClass: 'traefik',
  outputs: [ingressOutput],
  enforcementOf: (ingress, context) => ({
    outputs: [ingressOutput],
    inForce: [ingressOutput],
    obstacles: [],
    usersList: () =>
      passingAll(
        commaList(annotation(ingress, INGRESS_KEY)).flatMap((each) => byReference(Middleware, each, context)),
        context,
      ),
  }),
};

// Routes of the Gateway API

const filterOutput: Output<GatewayRoute> = {
  key: 'spec.rules.filters',
  policy: ownMiddleware,
  read(route, { view }) {
    const name = policyNameFor(route);
    const isReferred = rulesOf(route).every((rule) => rule.filters?.some((filter) => middlewareIn(filter) === name));
    return isReferred ? storedPolicyList(ownMiddleware.type, route, view) : undefined;
  },
  write(route) {
    const extensionRef = { group: Middleware.group, kind: Middleware.kind, name: policyNameFor(route) };
    return withFilters(route, (rule) => [{ type: 'ExtensionRef', extensionRef }, ...usersFilters(route, rule)]);
  },
  remove: (route) => withFilters(route, (rule) => usersFilters(route, rule)),
};

/** An HTTPRoute without rules has one, by the CRD's default. */
function rulesOf(route: GatewayRoute): RouteRule[] {
  if (GRPCRoute.is(route)) return route.spec?.rules?.length ? route.spec.rules : [{}];
  return route.spec?.rules?.length ? route.spec.rules : [{ matches: [{ path: { type: 'PathPrefix', value: '/' } }] }];
}

function middlewareIn({ extensionRef }: RouteFilter): string | undefined {
  return extensionRef?.group === Middleware.group && extensionRef.kind === Middleware.kind
    ? extensionRef.name
    : undefined;
}

function usersFilters(route: GatewayRoute, { filters = [] }: RouteRule): RouteFilter[] {
  const isOwn = ownNameTest(route, filterOutput.key);
  return filters.filter((filter, i) => !isOwn(middlewareIn(filter), i));
}

/** Tells Usher's reference in a list. It may have written the first for another name, if the route is a copy or had `generateName`. */
function ownNameTest(route: KubeObject, key: string): (name: string | undefined, position: number) => boolean {
  const own = policyNameFor(route);
  const firstIsManaged = commaList(annotation(route, RECORD.managedKeys)).includes(key);
  return (name = '', position) => name === own || (position === 0 && firstIsManaged && endsInPolicyName(name));
}

function usersListOn(route: GatewayRoute, context: Context): AddressList | undefined {
  const lists = rulesOf(route).map(({ filters = [] }) => {
    const names = filters.flatMap((filter) => middlewareIn(filter) ?? []);
    return passingAll(
      names.flatMap((name) => context.view.get(Middleware, refOf(route).namespace, name) ?? []),
      context,
    );
  });
  return anyOf(lists);
}

function withFilters(route: GatewayRoute, filtersOf: (rule: RouteRule) => RouteFilter[]): GatewayRoute {
  const rules = rulesOf(route).map((rule) => {
    const filters = filtersOf(rule);
    return same(filters, rule.filters ?? []) ? rule : { ...rule, filters: filters.length > 0 ? filters : undefined };
  });
  return same(rules, rulesOf(route)) ? route : { ...route, spec: { ...route.spec, rules } };
}

function tooManyFilters(route: GatewayRoute): Obstacle[] {
  if (rulesOf(route).every((rule) => usersFilters(route, rule).length < MAX_FILTERS)) return [];
  return [{ message: `spec.rules: a rule has ${MAX_FILTERS} filters, which leaves no room for the list; remove one` }];
}

const gateway: GatewayImplementation = {
  controllerName: 'traefik.io/gateway-controller',
  outputs: [filterOutput],
  enforcementOf(route, context) {
    const obstacles = tooManyFilters(route);
    const outputs = obstacles.length > 0 ? [] : [filterOutput];
    return { outputs, inForce: [filterOutput], obstacles, usersList: () => usersListOn(route, context) };
  },
};

// IngressRoutes

type AnyIngressRoute = IngressRoute | IngressRouteTCP;

const ROUTES_KEY = 'spec.routes.middlewares';

/** A MiddlewareTCP sees the connection, so it also holds where TLS is passed through. */
function ingressRoute(kind: Kind<AnyIngressRoute>, middlewareKind: Kind<AnyMiddleware>): Target<AnyIngressRoute> {
  const policy = middlewareKind === Middleware ? ownMiddleware : ownMiddlewareOf(middlewareKind);
  const output: Output<AnyIngressRoute> = {
    key: ROUTES_KEY,
    policy,
    read(route, { view }) {
      const name = policyNameFor(route);
      const isReferred = referencesOf(route).every((list) => list.some((each) => localName(each, route) === name));
      return isReferred ? storedPolicyList(policy.type, route, view) : undefined;
    },
    write: (route) => withFirstReferences(route, [{ name: policyNameFor(route) }]),
    remove: (route) => withFirstReferences(route, []),
  };
  const usersListOf = (route: AnyIngressRoute, context: Context): AddressList | undefined =>
    anyOf(referencesOf(route).map((list) => passingAll(resolve(middlewareKind, list, route, context), context)));
  return {
    kind,
    outputs: [output],
    enforcementOf: (route, context) => ({
      outputs: [output],
      inForce: [output],
      obstacles: [],
      usersList: () => usersListOf(route, context),
    }),
  };
}

function referencesOf({ spec }: AnyIngressRoute): MiddlewareRef[][] {
  return (spec?.routes ?? []).map(({ middlewares }) => middlewares ?? []);
}

/** Returns undefined for a reference to another namespace. */
function localName({ name, namespace }: MiddlewareRef, route: AnyIngressRoute): string | undefined {
  return !namespace || namespace === route.metadata.namespace ? name : undefined;
}

/** Puts `first` in the place of Usher's reference in each route, and keeps the user's. */
function withFirstReferences(route: AnyIngressRoute, first: readonly MiddlewareRef[]): AnyIngressRoute {
  const isOwn = ownNameTest(route, ROUTES_KEY);
  const routes = route.spec?.routes?.map((each) => {
    const users = (each.middlewares ?? []).filter((reference, i) => !isOwn(localName(reference, route), i));
    const all = [...first, ...users];
    return same(all, each.middlewares ?? []) ? each : { ...each, middlewares: all.length > 0 ? all : undefined };
  });
  return same(routes, route.spec?.routes) ? route : { ...route, spec: { ...route.spec, routes } };
}

export const traefik: Vendor = {
  dialects: [dialect],
  gateway,
  targets: [
    ingressRoute(IngressRoute, Middleware),
    ingressRoute(IngressRouteTCP, MiddlewareTCP),
    unprotectable(IngressRouteUDP, USE_A_LOAD_BALANCER),
    usersMiddleware(Middleware),
    usersMiddleware(MiddlewareTCP),
  ],
};
