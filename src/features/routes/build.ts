// Makes one route for a Service, with its allowlist, whoever else may claim its place.
import { isManagedByFlagger, ownerOf, sourceOf } from '../../core/children.ts';
import { previousOf, type Context } from '../../core/context.ts';
import { ANNOTATION, RECORD } from '../../core/keys.ts';
import {
  annotation,
  ANNOTATION_LIMIT,
  annotationBytes,
  commaList,
  refOf,
  withAnnotations,
} from '../../core/metadata.ts';
import type { KubeObject, Strings } from '../../core/objects.ts';
import { warning, type Problem } from '../../core/problem.ts';
import { VirtualService, type Service } from '../../kinds/index.ts';
import { askingFor, cannotCarry, requestForRoute } from '../allowlist/index.ts';
import { claimOf, recordedClaim, waitingFor, type Claim } from './claim.ts';
import { generateRoute, type GeneratedRoute } from './generated-route.ts';
import { noRoom } from './invalid-route.ts';
import { mappings, storedMappings, withMappings } from './kinds/emissary.ts';
import { httpRoute } from './kinds/httproute.ts';
import { ingress } from './kinds/ingress.ts';
import { virtualService } from './kinds/istio.ts';
import { readRoute } from './read.ts';
import { isMeshOnly, type RouteObject } from './route.ts';

/** A route as an object of its own, as Mappings on the Service, or as neither where it cannot be made. */
export interface Attempt extends GeneratedRoute {
  documents?: readonly string[];
  /** Only for a route that can be made. */
  claim?: Claim;
  /** The younger Service that has the place. */
  waitsFor?: Service;
}

const BUILDERS = { istio: virtualService, httproute: httpRoute, ingress };

export function noRoute(...problems: Problem[]): Attempt {
  return { changes: [], problems };
}

/** The route that the annotations ask for. */
export function askedRoute(service: Service, context: Context): Attempt {
  const route = readRoute(service, context);
  if ('reason' in route) return noRoute(route);
  const claim = claimOf(route, context.view);
  if (route.kind === 'emissary') return asMappings(service, mappings(route, service, context.config), claim, context);
  return asObject(service, BUILDERS[route.kind](route, context.config), route.annotations, claim, context);
}

/** The route as it is stored, but with the allowlist that is asked for now. */
export function keptRoute(service: Service, stored: RouteObject | undefined, context: Context): Attempt {
  if (stored) {
    const keys = new Set(commaList(annotation(stored, RECORD.generatedKeys)));
    const annotations = Object.entries(stored.metadata.annotations ?? {}).filter(
      ([key]) => keys.has(key) && key !== ANNOTATION.allow,
    );
    return asObject(service, stored, Object.fromEntries(annotations), recordedClaim(stored), context);
  }
  // `kubectl replace` drops the Mappings together with the last good annotations.
  const carrier = previousOf(service, context) ?? service;
  const claim = recordedClaim(carrier);
  return claim ? asMappings(service, storedMappings(carrier), claim, context) : noRoute();
}

/** The Service with the attempt's Mappings and their claim, or with none of Usher's and a note of whom it waits for. */
export function withInlineRoute(service: Service, { documents, claim, waitsFor }: Attempt): Service {
  const inline = withMappings(service, documents ?? []);
  const recording = (text?: string): Service => withAnnotations(inline, { [RECORD.claim]: text });
  if (!waitsFor) return recording(documents && JSON.stringify(claim));
  const waiting = recording(waitingFor(waitsFor));
  return annotationBytes(waiting) > ANNOTATION_LIMIT ? recording() : waiting;
}

function asObject(
  service: Service,
  body: RouteObject,
  extra: Strings,
  claim: Claim | undefined,
  context: Context,
): Attempt {
  const request = requestForRoute(service, context, claim !== undefined && isMeshOnly(claim));
  const annotations = { ...extra, ...askingFor(request), ...(claim && { [RECORD.claim]: JSON.stringify(claim) }) };
  // An app's earlier operator made its VirtualServices, and gave them to the config and not to the Service.
  const isAppsOwn = (existing: KubeObject): boolean =>
    VirtualService.is(existing) && sourceOf(service) !== undefined && sourceOf(existing) === sourceOf(service);
  const wanted = { ...body, metadata: { name: refOf(service).name, annotations } };
  const generated = generateRoute(ownerOf(service), wanted, context, isAppsOwn);
  return { ...generated, claim: generated.route && claim };
}

function asMappings(service: Service, documents: readonly string[], claim: Claim, context: Context): Attempt {
  const { namespace, name } = refOf(service);
  if (isManagedByFlagger(service)) {
    const message = `the Service is Flagger's, so it gets no Mappings; set ${ANNOTATION.route} to another kind`;
    return noRoute(warning('NameConflict', message));
  }
  const problem = cannotCarry('an Emissary Mapping', requestForRoute(service, context), namespace, context);
  if (problem) return noRoute(problem);
  // With `generateName` there is no name to send traffic to yet. The reconciler adds the Mappings.
  if (name === '') return noRoute();
  const attempt = { ...noRoute(), documents, claim };
  return annotationBytes(withInlineRoute(service, attempt)) > ANNOTATION_LIMIT ? noRoute(noRoom('Service')) : attempt;
}
