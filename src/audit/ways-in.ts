// Every way into a cluster, with its state. This is pure, so the commands and the leader's gauge give the same answer.
import { sourceOf } from '../children/index.ts';
import type { Context } from '../core/context.ts';
import { refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { sample } from '../core/problem.ts';
import {
  contestedPathsOf,
  inspect,
  isSolver,
  needsEnforcing,
  ownRequest,
  resolutionsIn,
  restrictionOn,
  sourceNotes,
  whyUnused,
  withPaths,
  type Inspection,
  type PathsInspection,
  type RouteComparison,
  type State,
} from '../features/allowlist/index.ts';
import { bypassedByHostPort } from '../features/pods/index.ts';
import { isMeshOnly, recordedClaim, routeObjectsOf } from '../features/routes/index.ts';
import { AppConfig, Ingress, Service, VirtualService } from '../kinds/index.ts';
import type { PathChoice } from './url.ts';

export const STATES: readonly State[] = [
  'protected',
  'partial',
  'public',
  'out-of-step',
  'unprotectable',
  'unused',
  'unverified',
];

export interface WayIn extends PathsInspection {
  /** It is cert-manager's, for one challenge, and is meant to be public. */
  isSolver: boolean;
  /** No list closes these. Behind a LoadBalancer they do not change its state. */
  nodePorts: readonly number[];
}

/** Returns undefined for an object that lets nobody in. It is judged by the chosen paths alone. */
export function wayInThrough(
  object: KubeObject,
  context: Context,
  choose: PathChoice = (all) => all(),
  comparison?: RouteComparison,
): WayIn | undefined {
  const whole = inspect(object, context, comparison) ?? openRoute(object, context) ?? hostPorts(object, context);
  if (!whole) return undefined;
  const paths = choose(() => contestedPathsOf(object, whole, context));
  const found = withPaths(whole, paths, context);
  const nodePorts = Service.is(object) ? (object.spec?.ports ?? []).flatMap(({ nodePort }) => nodePort ?? []) : [];
  const unused = found.state === 'protected' ? whyUnused(object, context) : undefined;
  const solves = found.state === 'public' && isSolver(object, context);
  const { policies = [] } = found;
  const resolutions = [found, ...policies].flatMap(({ resolution }) => (resolution ? resolutionsIn(resolution) : []));
  const notes = [
    ...(solves ? ["cert-manager's solver, which must be public"] : found.notes),
    ...(policies.length > 0 && found.state !== 'partial'
      ? [`behind ${sample(policies.map(({ subject }) => subject))}`]
      : []),
    ...(found.via?.isEmpty === false ? [`via ${found.via.sample(3)}`] : []),
    ...(unused === undefined ? [] : [`it applies to nothing: ${unused}`]),
    ...nodePortNotes(nodePorts, found.state, object, context),
    ...new Set(resolutions.flatMap((resolution) => sourceNotes(resolution, context))),
  ];
  const way: WayIn = { ...found, state: unused ? 'unused' : found.state, notes, isSolver: solves, nodePorts };
  const bypassed = bypassedByHostPort(way, object, context);
  if (bypassed === way) return way;
  const { state, enforced } = bypassed;
  return { ...way, ...bypassed, paths: way.paths.map((path) => ({ ...path, state, enforced })) };
}

/** A route that Usher generated, and that has no place for a list. */
function openRoute(object: KubeObject, context: Context): Inspection | undefined {
  const claim = Service.is(object) || VirtualService.is(object) ? recordedClaim(object) : undefined;
  if (!claim || isMeshOnly(claim)) return undefined;
  const route = `${claim.kind} route for ${claim.path}`;
  const request = restrictionOn(object, context);
  const note = request ? `${route} would be removed, since it cannot carry the list of ${request.key}` : route;
  return { kind: object.kind, ...refOf(object), state: request ? 'out-of-step' : 'public', notes: [note] };
}

/** A game's Service stands for its host ports, where the game has no route and the Service lets nobody in. */
function hostPorts(object: KubeObject, context: Context): Inspection | undefined {
  if (!Service.is(object)) return undefined;
  const blank: Inspection = { kind: object.kind, ...refOf(object), state: 'public', notes: [] };
  return bypassedByHostPort(blank, object, context) !== blank && routeObjectsOf(object, context.view).length === 0
    ? blank
    : undefined;
}

export function describeNodePorts(ports: readonly number[]): string {
  return `node port${ports.length === 1 ? '' : 's'} ${sample(ports.map(String))}`;
}

function nodePortNotes(ports: readonly number[], state: State, service: KubeObject, context: Context): string[] {
  const ingress = listedIngressOf(service, context);
  if (ingress !== undefined) return [`its node port goes around the list of the Ingress ${ingress}`];
  if (ports.length === 0) return [];
  return [state === 'public' ? describeNodePorts(ports) : `the list does not cover its ${describeNodePorts(ports)}`];
}

/** For an app's NodePort Service: the name of the app's Ingress, if that has a list. */
function listedIngressOf(object: KubeObject, context: Context): string | undefined {
  const [kind, name = ''] = sourceOf(object)?.split('/') ?? [];
  if (kind !== AppConfig.kind || !Service.is(object) || object.spec?.type !== 'NodePort') return undefined;
  const { namespace } = refOf(object);
  const request = ownRequest(context.view.get(Ingress, namespace, name));
  return request && needsEnforcing(request, namespace, context) ? name : undefined;
}
