// Traefik takes its list from a Middleware, to which an Ingress or a route refers before any other.
import { sourceOf } from '../../../core/children.ts';
import { previousOf, type Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, commaList, refOf, withAnnotations, type Ref } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { Index } from '../../../core/view.ts';
import {
  GRPCRoute,
  IngressRoute,
  IngressRouteTCP,
  IngressRouteUDP,
  Middleware,
  type GatewayRoute,
  type Ingress,
  type RouteFilter,
  type RouteRule,
} from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { allOf, anyOf, strictList } from './list-in-force.ts';
import type { Dialect, GatewayImplementation, Obstacle, Output, PolicyOutput, PolicyType, Vendor } from './output.ts';
import { endsInPolicyName, policyNameFor, storedPolicyList } from './policy-object.ts';
import { unprotectable, USE_A_LOAD_BALANCER } from './unprotectable.ts';

const INGRESS_KEY = 'traefik.ingress.kubernetes.io/router.middlewares';
const PROVIDER = '@kubernetescrd';
/** The Gateway API's limit for one rule. */
const MAX_FILTERS = 16;

const middleware: PolicyType<Middleware> = {
  kind: Middleware,
  listOf: ({ spec }) => (spec?.ipAllowList ?? spec?.ipWhiteList)?.sourceRange,
  withList: (policy, sourceRange) => ({ ...policy, spec: { ipAllowList: { sourceRange } } }),
};

const ownMiddleware: PolicyOutput<KubeObject, Middleware> = {
  type: middleware,
  templatesFor: (object) => [{ ...Middleware.type, metadata: { name: policyNameFor(object) } }],
};

/** Who passes all of these Middlewares, and those in their chains. Usher's own do not count. */
function passingAll(middlewares: readonly (Middleware | undefined)[], context: Context): AddressList | undefined {
  const all = new Set(middlewares);
  // A Set visits what is added while it is iterated, and each Middleware once, so a cycle ends.
  for (const each of all) {
    for (const { name, namespace = each?.metadata.namespace ?? '' } of each?.spec?.chain?.middlewares ?? [])
      all.add(name.includes('@') ? byReference(name, context)[0] : context.view.get(Middleware, namespace, name));
  }
  const usersOwn = [...all].filter((each) => each !== undefined).filter((each) => sourceOf(each) === undefined);
  return allOf(usersOwn.map((each) => strictList(middleware.listOf(each)?.join(',') ?? '', context)));
}

function byReference(reference: string, { view, config }: Context): readonly Middleware[] {
  const index: Index<Middleware> = {
    name: 'reference',
    keysOf: (each) => [referenceTo(refOf(each), config.traefikSafeNaming)],
  };
  return view.list(Middleware, index, reference);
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
    return storedPolicyList(middleware, ingress, view);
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
        commaList(annotation(ingress, INGRESS_KEY)).flatMap((each) => byReference(each, context)),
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
    return isReferred ? storedPolicyList(middleware, route, view) : undefined;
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
  const own = policyNameFor(route);
  // Usher may have written the first filter for another name, if this route is a copy or had `generateName`.
  const firstIsManaged = commaList(annotation(route, RECORD.managedKeys)).includes(filterOutput.key);
  return filters.filter((filter, i) => {
    const name = middlewareIn(filter) ?? '';
    return name !== own && !(i === 0 && firstIsManaged && endsInPolicyName(name));
  });
}

function usersListOn(route: GatewayRoute, context: Context): AddressList | undefined {
  const lists = rulesOf(route).map(({ filters = [] }) => {
    const names = filters.flatMap((filter) => middlewareIn(filter) ?? []);
    return passingAll(
      names.map((name) => context.view.get(Middleware, refOf(route).namespace, name)),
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

export const traefik: Vendor = {
  dialects: [dialect],
  gateway,
  targets: [
    unprotectable(IngressRoute, 'use an Ingress or an HTTPRoute'),
    unprotectable(IngressRouteTCP, USE_A_LOAD_BALANCER),
    unprotectable(IngressRouteUDP, USE_A_LOAD_BALANCER),
  ],
};
