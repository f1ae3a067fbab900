// Finds the implementations of the Gateway API that serve a route, and combines their enforcements.
import type { Context } from '../../../core/context.ts';
import { refOf } from '../../../core/metadata.ts';
import { quote } from '../../../core/problem.ts';
import type { View } from '../../../core/view.ts';
import {
  Gateway,
  GatewayClass,
  GRPCRoute,
  HTTPRoute,
  type GatewayRoute,
  type ParentRef,
} from '../../../kinds/index.ts';
import { servesOnlyMesh } from '../outputs/gateway-api.ts';
import { VENDORS } from '../outputs/index.ts';
import { anyOf, listInForce } from '../outputs/list-in-force.ts';
import {
  obstructed,
  type Enforcement,
  type GatewayImplementation,
  type Obstacle,
  type Target,
} from '../outputs/output.ts';

const IMPLEMENTATIONS = VENDORS.flatMap((vendor) => vendor.gateway ?? []);
const SUPPORTED = IMPLEMENTATIONS.map(({ controllerName }) => controllerName).join(' or ');

interface Parent {
  gateway: Gateway;
  implementation: GatewayImplementation;
}

export const httpRouteTarget: Target<GatewayRoute> = {
  kind: HTTPRoute,
  outputs: IMPLEMENTATIONS.flatMap((implementation) => implementation.outputs),
  ownRequestOnly: servesOnlyMesh,
  pathsOf({ spec }) {
    const matches = (spec?.rules ?? []).flatMap((rule) => (rule.matches?.length ? rule.matches : [{}]));
    const paths = matches.map(({ path }) => (path?.type === 'RegularExpression' ? undefined : path?.value));
    return paths.every((path) => path !== undefined) ? paths : undefined;
  },
  enforcementOf(route, context) {
    const found = (route.spec?.parentRefs ?? []).map((ref) => parentFor(ref, refOf(route).namespace, context.view));
    const obstacles = found.filter((each) => 'message' in each);
    if (obstacles.length > 0) return obstructed(obstacles);
    const parents = found.filter((each) => 'gateway' in each);
    // A route without parents serves nobody yet. It gets the first implementation's list.
    const serving =
      parents.length > 0 ? new Set(parents.map((each) => each.implementation)) : IMPLEMENTATIONS.slice(0, 1);
    return combined(
      [...serving].map((implementation) => {
        const gateways = parents.filter((each) => each.implementation === implementation).map((each) => each.gateway);
        return implementation.enforcementOf(route, context, gateways);
      }),
      route,
      context,
    );
  },
};

/** Its paths are the names of services and methods, so it is never an ACME solver. */
export const grpcRouteTarget: Target<GatewayRoute> = { ...httpRouteTarget, kind: GRPCRoute, pathsOf: undefined };

function combined(
  all: readonly Enforcement<GatewayRoute>[],
  route: GatewayRoute,
  context: Context,
): Enforcement<GatewayRoute> {
  return {
    outputs: all.flatMap((each) => each.outputs),
    inForce: all.flatMap((each) => each.inForce),
    usersList: () => anyOf(all.map((each) => each.usersList?.())),
    listInForce: () => anyOf(all.map((each) => listInForce(each, route, context))),
    obstacles: all.flatMap((each) => each.obstacles),
    warnings: all.flatMap((each) => each.warnings ?? []),
  };
}

function parentFor(ref: ParentRef, routeNamespace: string, view: View): Parent | Obstacle {
  const { group = Gateway.group, kind = Gateway.kind, namespace = routeNamespace, name } = ref;
  const parent = `spec.parentRefs: ${kind} ${namespace}/${name}`;
  if (group !== Gateway.group || kind !== Gateway.kind)
    return { message: `${parent} cannot enforce a list; attach the route to a Gateway of ${SUPPORTED}` };
  const gateway = view.get(Gateway, namespace, name);
  const className = gateway?.spec?.gatewayClassName;
  if (!gateway || className === undefined) return { message: `${parent} does not exist; create it first` };
  const controller = view.get(GatewayClass, '', className)?.spec?.controllerName;
  if (controller === undefined)
    return { message: `${parent} has the missing GatewayClass ${quote(className)}; create it first` };
  const implementation = IMPLEMENTATIONS.find((each) => each.controllerName === controller);
  if (implementation) return { gateway, implementation };
  return { message: `${parent} belongs to ${quote(controller)}; use a Gateway of ${SUPPORTED}, or an Ingress` };
}
