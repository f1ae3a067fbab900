// Traefik takes its list from a Middleware, to which an Ingress or a route refers before any other.
import { previousOf, type Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, commaList, refOf, withAnnotations, type Ref } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { Index, View } from '../../../core/view.ts';
import { Middleware, type HTTPRoute, type Ingress, type RouteFilter, type RouteRule } from '../../../kinds/index.ts';
import { isStrictList } from '../addresses/list-reader.ts';
import type {
  Dialect,
  Enforcement,
  GatewayImplementation,
  Obstacle,
  Output,
  PolicyOutput,
  PolicyType,
  Vendor,
} from './output.ts';
import { endsInPolicyName, policyNameFor, policyObstacles, storedPolicyList } from './policy-object.ts';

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

/** The first valid list among Middlewares of the user's own. */
function firstList(middlewares: readonly (Middleware | undefined)[]): string | undefined {
  return middlewares
    .map((each) => (each && middleware.listOf(each)?.join(',')) ?? '')
    .find((list) => isStrictList(list));
}

function enforcement<T extends KubeObject>(
  output: Output<T>,
  obstacles: Obstacle[],
  usersList?: string,
): Enforcement<T> {
  return { outputs: obstacles.length > 0 ? [] : [output], inForce: [output], usersList, obstacles };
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

function usersMiddlewares(ingress: Ingress, context: Context): Middleware[] {
  if (annotation(ingress, INGRESS_KEY) === undefined) return [];
  const { traefikSafeNaming } = context.config;
  const byReference: Index<Middleware> = {
    name: 'reference',
    keysOf: (each) => [referenceTo(refOf(each), traefikSafeNaming)],
  };
  return usersReferences(ingress, context).flatMap((reference) =>
    context.view.list(Middleware, byReference, reference),
  );
}

const dialect: Dialect = {
  name: 'traefik',
  controller: /^traefik\.io\/ingress-controller$/,
  wellKnownClass: 'traefik',
  outputs: [ingressOutput],
  enforcementOf: (ingress, context) =>
    enforcement(
      ingressOutput,
      policyObstacles(Middleware, ingress, context.view),
      firstList(usersMiddlewares(ingress, context)),
    ),
};

// Routes of the Gateway API

const filterOutput: Output<HTTPRoute> = {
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

/** A route without rules has one, by the CRD's default. */
function rulesOf(route: HTTPRoute): RouteRule[] {
  return route.spec?.rules?.length ? route.spec.rules : [{ matches: [{ path: { type: 'PathPrefix', value: '/' } }] }];
}

function middlewareIn({ extensionRef }: RouteFilter): string | undefined {
  return extensionRef?.group === Middleware.group && extensionRef.kind === Middleware.kind
    ? extensionRef.name
    : undefined;
}

function usersFilters(route: HTTPRoute, { filters = [] }: RouteRule): RouteFilter[] {
  const own = policyNameFor(route);
  // Usher may have written the first filter for another name, if this route is a copy or had `generateName`.
  const firstIsManaged = commaList(annotation(route, RECORD.managedKeys)).includes(filterOutput.key);
  return filters.filter((filter, i) => {
    const name = middlewareIn(filter) ?? '';
    return name !== own && !(i === 0 && firstIsManaged && endsInPolicyName(name));
  });
}

function usersListOn(route: HTTPRoute, view: View): string | undefined {
  const lists = rulesOf(route).map((rule) => {
    const names = usersFilters(route, rule).flatMap((filter) => middlewareIn(filter) ?? []);
    return firstList(names.map((name) => view.get(Middleware, refOf(route).namespace, name)));
  });
  return lists.every(Boolean) ? lists.join(',') : undefined;
}

function withFilters(route: HTTPRoute, filtersOf: (rule: RouteRule) => RouteFilter[]): HTTPRoute {
  const rules = rulesOf(route).map((rule) => {
    const filters = filtersOf(rule);
    return same(filters, rule.filters ?? []) ? rule : { ...rule, filters: filters.length > 0 ? filters : undefined };
  });
  return same(rules, rulesOf(route)) ? route : { ...route, spec: { ...route.spec, rules } };
}

function tooManyFilters(route: HTTPRoute): Obstacle[] {
  if (rulesOf(route).every((rule) => usersFilters(route, rule).length < MAX_FILTERS)) return [];
  return [{ message: `spec.rules: a rule has ${MAX_FILTERS} filters, which leaves no room for the list; remove one` }];
}

const gateway: GatewayImplementation = {
  controllerName: 'traefik.io/gateway-controller',
  outputs: [filterOutput],
  enforcementOf: (route, { view }) =>
    enforcement(
      filterOutput,
      [...policyObstacles(Middleware, route, view), ...tooManyFilters(route)],
      usersListOn(route, view),
    ),
};

export const traefik: Vendor = { dialects: [dialect], gateway };
