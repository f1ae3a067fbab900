import { same } from '../../../../core/diff.ts';
import type { Kind } from '../../../../core/kind.ts';
import { Middleware, type IngressRoute, type IngressRouteTCP } from '../../../../kinds/index.ts';
import { accessThrough } from '../../vendor/list-in-force.ts';
import type { Output, Target } from '../../vendor/output.ts';
import { policyNameFor, storedPolicyList } from '../../vendor/policy-object.ts';
import {
  accessByRule,
  namesakes,
  ownMiddleware,
  ownMiddlewareOf,
  ownNameTest,
  referredTo,
  type AnyMiddleware,
  type MiddlewareRef,
} from './middleware.ts';
import { ingressRouteRouting } from './routing.ts';

type AnyIngressRoute = IngressRoute | IngressRouteTCP;

const ROUTES_KEY = 'spec.routes.middlewares';

/** A MiddlewareTCP sees the connection, so it also holds where TLS is passed through. */
export function ingressRoute(
  kind: Kind<AnyIngressRoute>,
  middlewareKind: Kind<AnyMiddleware>,
): Target<AnyIngressRoute> {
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
  return {
    kind,
    outputs: [output],
    enforcementOf: (route, context) => ({
      outputs: [output],
      obstacles: namesakes(middlewareKind, route, context),
    }),
    routingOf: ingressRouteRouting,
    accessOf: (route, context) =>
      accessByRule(
        accessThrough(output, route, context),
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
