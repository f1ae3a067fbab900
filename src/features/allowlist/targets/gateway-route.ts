// Finds the implementations of the Gateway API that serve a route, and combines their enforcements.
import type { Context } from '../../../core/context.ts';
import { describe } from '../../../core/metadata.ts';
import { quote, warning, type Problem } from '../../../core/problem.ts';
import {
  isMeshParent,
  ISTIO_CONTROLLER_NAME,
  parentsOf,
  type Parent,
  type UnknownParent,
} from '../../../exposure/gateway-parents.ts';
import { GRPCRoute, HTTPRoute, type GatewayRoute } from '../../../kinds/index.ts';
import type { Enforcement, GatewayImplementation, Obstacle, Target } from '../vendor/output.ts';
import { addedParts, hasBackends, servesOnlyMesh } from '../vendors/gateway-api.ts';
import { VENDORS } from '../vendors/index.ts';

const IMPLEMENTATIONS = VENDORS.flatMap((vendor) => vendor.gateway ?? []);
const SUPPORTED = IMPLEMENTATIONS.map(({ controllerName }) => controllerName).join(' or ');

export const httpRouteTarget: Target<GatewayRoute> = {
  kind: HTTPRoute,
  outputs: IMPLEMENTATIONS.flatMap((implementation) => implementation.outputs),
  ownRequestOnly: servesOnlyMesh,
  hasBackends,
  addedParts,
  enforcementOf(route, context) {
    const { obstacles, serving } = implementationsOf(route, context);
    const all = serving.map(([implementation, parents]) => implementation.enforcementOf(route, context, parents));
    return {
      outputs: all.flatMap((each) => each.outputs),
      obstacles: [...obstacles, ...all.flatMap((each) => each.obstacles)],
      warnings: [...all.flatMap((each) => each.warnings ?? []), ...foreignFilter(all)],
    };
  },
  accessOf: (route, context) =>
    implementationsOf(route, context).serving.flatMap(([implementation, parents]) =>
      implementation.accessOf(route, context, parents),
    ),
  routingOf: (route, context) =>
    implementationsOf(route, context)
      .serving.map(([implementation]) => implementation.routingOf?.(route, context))
      .find(Boolean),
};

export const grpcRouteTarget: Target<GatewayRoute> = { ...httpRouteTarget, kind: GRPCRoute };

/** Each implementation that serves the route, with its parents. There are none if any parent cannot take a list. */
function implementationsOf(
  route: GatewayRoute,
  context: Context,
): { serving: [GatewayImplementation, Parent[]][]; obstacles: Obstacle[] } {
  const found = withoutIstiosMesh(parentsOf(route, context.view));
  const obstacles = found.flatMap(unsupported);
  if (obstacles.length > 0) return { serving: [], obstacles };
  const parents = found.filter((each) => 'gateway' in each);
  const parentsFor = ({ controllerName }: GatewayImplementation): Parent[] =>
    parents.filter((each) => each.controllerName === controllerName);
  const serving =
    parents.length > 0 ? IMPLEMENTATIONS.filter((each) => parentsFor(each).length > 0) : firstInstalled(context);
  return { serving: serving.map((each) => [each, parentsFor(each)]), obstacles };
}

/** Istio's list holds at its Gateways and leaves the route as it is, so a route on those may serve the mesh as well. */
function withoutIstiosMesh(parents: (Parent | UnknownParent)[]): (Parent | UnknownParent)[] {
  const others = parents.filter(({ ref }) => !isMeshParent(ref));
  const areIstios = others.every((each) => 'gateway' in each && each.controllerName === ISTIO_CONTROLLER_NAME);
  return others.length > 0 && areIstios ? others : parents;
}

function unsupported(parent: Parent | UnknownParent): Obstacle[] {
  if ('message' in parent) return [parent];
  if (IMPLEMENTATIONS.some(({ controllerName }) => controllerName === parent.controllerName)) return [];
  const owner = `${describe(parent.object)} belongs to ${quote(parent.controllerName)}`;
  return [{ message: `spec.parentRefs: ${owner}; use a Gateway of ${SUPPORTED}, or an Ingress` }];
}

/** A route without parents serves nobody yet. It gets the list of the first implementation whose CRD is installed. */
function firstInstalled({ view }: Context): GatewayImplementation[] {
  const installed = IMPLEMENTATIONS.filter(({ outputs }) =>
    outputs.every(({ policy }) => !policy || view.serves(policy.type.kind)),
  );
  return (installed.length > 0 ? installed : IMPLEMENTATIONS).slice(0, 1);
}

/** The Gateway API has an implementation answer with an error where a rule has a filter that it does not know. */
function foreignFilter(all: readonly Enforcement<GatewayRoute>[]): Problem[] {
  const usesFilter = all.some(({ outputs }) => outputs.some(({ policy }) => !policy?.type.attachesItself));
  const message =
    "spec.parentRefs: one implementation takes the list as a filter, for which the others' Gateways answer every client with an error; give each implementation a route of its own";
  return all.length > 1 && usesFilter ? [warning('CheckAllowedClients', message)] : [];
}
