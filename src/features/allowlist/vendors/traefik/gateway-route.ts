import type { Config } from '../../../../core/config.ts';
import { same } from '../../../../core/diff.ts';
import { refOf } from '../../../../core/metadata.ts';
import { httpRoute } from '../../../../exposure/gateway-api.ts';
import { GRPCRoute, Middleware, type GatewayRoute, type RouteFilter, type RouteRule } from '../../../../kinds/index.ts';
import type { GatewayImplementation, Obstacle } from '../../vendor/output.ts';
import { accessByRule, namesakes } from './middleware.ts';
import { ownMiddleware } from './own-middleware.ts';
import { gatewayMatchGoesBefore, gatewayRouting, unanchored } from './routing.ts';
import { ownAccess, ownNameTest, ruleOutput, type References } from './rule-output.ts';

/** The Gateway API's limit for one rule. */
const MAX_FILTERS = 16;

const references: References<GatewayRoute> = {
  key: 'spec.rules.filters',
  policy: ownMiddleware,
  namesIn: (route) => rulesOf(route).map(({ filters = [] }) => filters.map(middlewareIn)),
  withFirst(route, name, isChosen) {
    const { group, kind } = Middleware;
    const first = name === undefined ? [] : [{ type: 'ExtensionRef', extensionRef: { group, kind, name } }];
    const usersOf = usersFilters(route);
    const rules = rulesOf(route).map((rule, position) => {
      const filters = [...first, ...usersOf(rule)];
      if (!isChosen(position) || same(filters, rule.filters ?? [])) return rule;
      return { ...rule, filters: filters.length > 0 ? filters : undefined };
    });
    return same(rules, rulesOf(route)) ? route : { ...route, spec: { ...route.spec, rules } };
  },
  ruleSetOf: (route) => ({
    field: 'spec.rules',
    matches: httpRoute.rulesOf?.(route) ?? [],
    ruleFor: (path) => `matches: [{path: {type: PathPrefix, value: ${path}}}]`,
    pathsTakenBy: unanchored,
    goesBefore: gatewayMatchGoesBefore,
  }),
};

const filterOutput = ruleOutput(references);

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

function usersFilters(route: GatewayRoute): (rule: RouteRule) => RouteFilter[] {
  const isOwn = ownNameTest(route, references.key);
  return ({ filters = [] }) => filters.filter((filter, i) => !isOwn(middlewareIn(filter), i));
}

function tooManyFilters(route: GatewayRoute): Obstacle[] {
  if (
    rulesOf(route)
      .map(usersFilters(route))
      .every(({ length }) => length < MAX_FILTERS)
  )
    return [];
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
      ownAccess(references, filterOutput, route, context),
      rulesOf(route).map(({ filters = [] }) => filters.flatMap((filter) => middlewareIn(filter) ?? [])),
      (names) => names.flatMap((name) => context.view.get(Middleware, refOf(route).namespace, name) ?? []),
      context,
    ),
};
