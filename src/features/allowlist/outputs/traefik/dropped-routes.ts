// Traefik drops a route that it cannot build. A broader route for the same host then answers in its place, without the list.
import type { Context } from '../../../../core/context.ts';
import type { Kind } from '../../../../core/kind.ts';
import { describe, keyOf, refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { quote, sample, warning, type Problem } from '../../../../core/problem.ts';
import type { Ingress } from '../../../../kinds/index.ts';
import type { Obstacle } from '../output.ts';
import { policyNameFor } from '../policy-object.ts';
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

/** These only warn, because a Middleware is often applied a moment after the route that names it. */
function dropped(cause: string, remedy: string): Problem {
  return warning(
    'NotProtected',
    `${cause}, so Traefik drops the route and a broader one may answer without the list; ${remedy}`,
  );
}

/** Warns of the references that lead to no Middleware. Those to other providers cannot be checked. */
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
  return missing.size === 0
    ? []
    : [dropped(`there is no ${kind.kind} ${sample([...missing].map(quote))}`, 'create it, or correct the name')];
}

export function unreadableSettings(ingress: Ingress): Problem[] {
  return Object.entries(ingress.metadata.annotations ?? {}).flatMap(([key, value]) => {
    if (!key.startsWith(ROUTER)) return [];
    const setting = key.slice(ROUTER.length);
    if (!ROUTER_SETTING.test(setting))
      return dropped(`${quote(key)} is not a setting of a router`, 'correct or remove it');
    const isBadPriority = setting.toLowerCase() === 'priority' && !/^[-+]?\d+$/.test(value);
    return isBadPriority ? dropped(`${key}: ${quote(value)} is not a whole number`, 'correct or remove it') : [];
  });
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
