// Traefik drops a route that it cannot build. A broader route for the same host then answers in its place, without the list.
import type { Context } from '../../../../core/context.ts';
import type { Kind } from '../../../../core/kind.ts';
import { describe, keyOf, refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { quote, sample, warning, type Problem } from '../../../../core/problem.ts';
import { hostsOf, routesSharing } from '../../../../exposure/index.ts';
import { GRPCRoute, HTTPRoute, Ingress, IngressRoute, IngressRouteTCP } from '../../../../kinds/index.ts';
import type { Obstacle } from '../../vendor/output.ts';
import { policyNameFor } from '../../vendor/policy-object.ts';
import {
  byReference,
  PROVIDER,
  providerReference,
  referredTo,
  type AnyMiddleware,
  type MiddlewareRef,
} from './middleware.ts';

const ROUTER = 'traefik.ingress.kubernetes.io/router.';
const ROUTER_SETTING = /^(entrypoints|middlewares|pathmatcher|priority|rulesyntax|tls(\..+)?|observability\..+)$/i;

/**
 * Returns the problems if another route shares a host with this one. Otherwise a dropped route serves nobody. A route of
 * any class counts, since Traefik can be told to serve other classes than its own.
 */
export function ifAnotherMayAnswer<P>(route: KubeObject, context: Context, problems: P[]): P[] {
  if (problems.length === 0) return problems;
  const kinds: Kind[] = IngressRouteTCP.is(route) ? [IngressRouteTCP] : [Ingress, HTTPRoute, GRPCRoute, IngressRoute];
  const sharing = routesSharing(hostsOf(route, context.config), kinds, context);
  return sharing.some((other) => describe(other) !== describe(route)) ? problems : [];
}

function dropped(cause: string, remedy: string): string {
  return `${cause}, so Traefik drops the route and a broader one may answer without the list; ${remedy}`;
}

/**
 * Warns of the references that lead to no Middleware. It does not refuse them, because a Middleware is often applied a
 * moment after the route that names it. Those to other providers cannot be checked.
 */
export function missingMiddlewares(
  kind: Kind<AnyMiddleware>,
  references: readonly MiddlewareRef[],
  route: KubeObject,
  context: Context,
): Problem[] {
  const checkable = references.filter(({ name }) => !name.includes('@') || name.endsWith(PROVIDER));
  const missing = new Set(
    checkable.filter((each) => referredTo(kind, [each], route, context).length === 0).map(({ name }) => name),
  );
  const cause = `there is no ${kind.kind} ${sample([...missing].map(quote))}`;
  return missing.size === 0 ? [] : [warning('NotProtected', dropped(cause, 'create it, or correct the name'))];
}

export function unreadableSettings(ingress: Ingress): Obstacle[] {
  const messages = Object.entries(ingress.metadata.annotations ?? {}).flatMap(([key, value]) => {
    if (!key.startsWith(ROUTER)) return [];
    const setting = key.slice(ROUTER.length);
    if (!ROUTER_SETTING.test(setting))
      return dropped(`${quote(key)} is not a setting of a router`, 'correct or remove it');
    const isBadPriority = setting.toLowerCase() === 'priority' && !/^[-+]?\d+$/.test(value);
    return isBadPriority ? dropped(`${key}: ${quote(value)} is not a whole number`, 'correct or remove it') : [];
  });
  return messages.map((message) => ({ message, reason: 'NotProtected', keepsStoredList: true }));
}

/** Traefik keeps one of the Middlewares whose names fold into the same reference, and which one is left to chance. */
export function namesakes(kind: Kind<AnyMiddleware>, route: KubeObject, context: Context): Obstacle[] {
  if (!context.view.serves(kind)) return [];
  const own = { namespace: refOf(route).namespace, name: policyNameFor(route) };
  return byReference(kind, providerReference(own, context.config.traefikSafeNaming), context)
    .filter((other) => keyOf(refOf(other)) !== keyOf(own))
    .map((other) => ({
      message: `Traefik cannot tell ${describe(other)} from the one that holds the list; delete it`,
    }));
}
