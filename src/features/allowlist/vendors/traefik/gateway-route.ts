import type { Config } from '../../../../core/config.ts';
import { same } from '../../../../core/diff.ts';
import { refOf } from '../../../../core/metadata.ts';
import { GRPCRoute, Middleware, type GatewayRoute, type RouteFilter, type RouteRule } from '../../../../kinds/index.ts';
import { accessThrough } from '../../vendor/list-in-force.ts';
import type { GatewayImplementation, Obstacle, Output } from '../../vendor/output.ts';
import { policyNameFor, storedPolicyList } from '../../vendor/policy-object.ts';
import { accessByRule, namesakes, ownMiddleware, ownNameTest } from './middleware.ts';
import { gatewayRouting } from './routing.ts';

/** The Gateway API's limit for one rule. */
const MAX_FILTERS = 16;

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

/** Traefik folds `--` in a Middleware's name, but its Gateway provider does not in the reference, which then leads nowhere. */
function unreachableNamespace(route: GatewayRoute, { traefikSafeNaming }: Config): Obstacle[] {
  const { namespace } = refOf(route);
  if (traefikSafeNaming || !namespace.includes('--')) return [];
  return [
    {
      message: `Traefik's Gateway provider finds no Middleware in a namespace with "--" in its name, such as ${namespace}; use an Ingress or an IngressRoute`,
    },
  ];
}

export const gateway: GatewayImplementation = {
  controllerName: 'traefik.io/gateway-controller',
  outputs: [filterOutput],
  enforcementOf(route, context) {
    const noRoom = tooManyFilters(route);
    return {
      outputs: noRoom.length > 0 ? [] : [filterOutput],
      obstacles: [...noRoom, ...unreachableNamespace(route, context.config), ...namesakes(Middleware, route, context)],
    };
  },
  routingOf: (route, context) =>
    gatewayRouting(route, context, ({ position = 0 }) =>
      (route.spec?.rules?.[position]?.filters ?? []).flatMap((filter) => middlewareIn(filter) ?? []),
    ),
  accessOf: (route, context) =>
    accessByRule(
      accessThrough(filterOutput, route, context),
      rulesOf(route).map(({ filters = [] }) => filters.flatMap((filter) => middlewareIn(filter) ?? [])),
      (names) => names.flatMap((name) => context.view.get(Middleware, refOf(route).namespace, name) ?? []),
      context,
    ),
};
