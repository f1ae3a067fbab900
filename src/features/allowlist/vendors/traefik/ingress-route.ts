import { same } from '../../../../core/diff.ts';
import type { Kind } from '../../../../core/kind.ts';
import { exposuresIn } from '../../../../exposure/traefik.ts';
import { Middleware, type IngressRoute, type IngressRouteTCP } from '../../../../kinds/index.ts';
import type { RuleSet } from '../../vendor/by-path.ts';
import type { Target } from '../../vendor/output.ts';
import { accessByRule, namesakes, referredTo, type MiddlewareRef } from './middleware.ts';
import { ownMiddleware, ownMiddlewareOf, type AnyMiddleware } from './own-middleware.ts';
import { addedParts, ingressRouteRouting, priorityIn, unanchored } from './routing.ts';
import { ownAccess, ownNameTest, ruleOutput, type References } from './rule-output.ts';

type AnyIngressRoute = IngressRoute | IngressRouteTCP;

const ROUTES_KEY = 'spec.routes.middlewares';

/** A MiddlewareTCP sees the connection, so it also holds where TLS is passed through. */
export function ingressRoute(
  kind: Kind<AnyIngressRoute>,
  middlewareKind: Kind<AnyMiddleware>,
): Target<AnyIngressRoute> {
  const references: References<AnyIngressRoute> = {
    key: ROUTES_KEY,
    policy: middlewareKind === Middleware ? ownMiddleware : ownMiddlewareOf(middlewareKind),
    namesIn: (route) => referencesOf(route).map((list) => list.map((each) => localName(each, route))),
    withFirst,
    ruleSetOf,
  };
  const output = ruleOutput(references);
  return {
    kind,
    outputs: [output],
    enforcementOf: (route, context) => ({
      outputs: [output],
      obstacles: namesakes(middlewareKind, route, context),
    }),
    routingOf: ingressRouteRouting,
    addedParts,
    accessOf: (route, context) =>
      accessByRule(
        ownAccess(references, output, route, context),
        referencesOf(route),
        (list) => referredTo(middlewareKind, list, route, context),
        context,
      ),
  };
}

function referencesOf({ spec }: AnyIngressRoute): MiddlewareRef[][] {
  return (spec?.routes ?? []).map(({ middlewares }) => middlewares ?? []);
}

/** Returns undefined for a reference to another namespace. */
function localName({ name, namespace }: MiddlewareRef, route: AnyIngressRoute): string | undefined {
  return !namespace || namespace === route.metadata.namespace ? name : undefined;
}

function withFirst(
  route: AnyIngressRoute,
  name: string | undefined,
  isChosen: (position: number) => boolean,
): AnyIngressRoute {
  const isOwn = ownNameTest(route, ROUTES_KEY);
  const routes = route.spec?.routes?.map((each, position) => {
    const users = (each.middlewares ?? []).filter((reference, i) => !isOwn(localName(reference, route), i));
    const all = name === undefined ? users : [{ name }, ...users];
    if (!isChosen(position) || same(all, each.middlewares ?? [])) return each;
    return { ...each, middlewares: all.length > 0 ? all : undefined };
  });
  return same(routes, route.spec?.routes) ? route : { ...route, spec: { ...route.spec, routes } };
}

/** `PathPrefix` compares text, so `/hooks` would also take `/hooksmith`. */
function ruleSetOf(route: AnyIngressRoute): RuleSet {
  return {
    field: 'spec.routes',
    matches: exposuresIn(route, 'http').flatMap((each) =>
      each.rules().map((rule) => ({ ...rule, host: each.hosts[0] })),
    ),
    ruleFor: (path) => `(Path(\`${path}\`) || PathPrefix(\`${path}/\`))`,
    howToPrefer: ', with a higher priority',
    pathsTakenBy: unanchored,
    goesBefore: (narrower, broader) => priorityIn(route, narrower) > priorityIn(route, broader),
  };
}
