// Builds one Service's route, with its allowlist. Conflicts with other routes are checked afterwards.
import { isManagedByFlagger, ownerOf, sourceOf } from '../../children/index.ts';
import { previousOf, type Context } from '../../core/context.ts';
import { ANNOTATION, RECORD } from '../../core/keys.ts';
import {
  annotation,
  annotationBytes,
  commaList,
  keyOf,
  MAX_ANNOTATION_BYTES,
  refOf,
  withAnnotation,
} from '../../core/metadata.ts';
import type { KubeObject, Strings } from '../../core/objects.ts';
import { warning, type Problem } from '../../core/problem.ts';
import { VirtualService, type Service } from '../../kinds/index.ts';
import { askingFor, cannotCarry, requestFor } from '../allowlist/index.ts';
import { isMeshOnly, recordedClaim, waitingFor } from './claim.ts';
import { generateRoute, type GeneratedRoute } from './generated-route.ts';
import { noRoom } from './invalid-route.ts';
import { ROUTE_KINDS, routeKindNamed } from './kinds/index.ts';
import type { Claim, InlineOutput, Route, RouteObject } from './route.ts';

/** A route as an object of its own, as documents on the Service, or as neither if it cannot be made. */
export interface BuiltRoute extends GeneratedRoute {
  inline?: InlineRoute;
  /** Set only if the route can be made. */
  claim?: Claim;
  /** The Service that has this one's host, or the younger one that won a conflict with it. */
  waitsFor?: Service;
}

interface InlineRoute {
  output: InlineOutput;
  documents: readonly string[];
}

const INLINE_OUTPUTS = ROUTE_KINDS.flatMap(({ output }) => (output.kind ? [] : [output]));

const ASKING_KEYS: readonly string[] = [ANNOTATION.allow, ANNOTATION.allowPaths, RECORD.inherited];

export function noRoute(...problems: Problem[]): BuiltRoute {
  return { changes: [], problems };
}

/** The route that the annotations ask for. */
export function buildRoute(service: Service, route: Route, claim: Claim, context: Context): BuiltRoute {
  const { output } = route.kind;
  return output.kind
    ? asObject(service, output.build(route, context), route.annotations, claim, context)
    : asInline(service, { output, documents: output.build(route, service, context.config) }, claim, context);
}

/** The route as it is stored, but with the allowlist that the Service asks for now. */
export function lastGoodRoute(service: Service, stored: RouteObject | undefined, context: Context): BuiltRoute {
  if (stored) {
    const keys = new Set(commaList(annotation(stored, RECORD.generatedKeys)));
    const annotations = Object.entries(stored.metadata.annotations ?? {}).filter(
      ([key]) => keys.has(key) && !ASKING_KEYS.includes(key),
    );
    return asObject(service, stored, Object.fromEntries(annotations), recordedClaim(stored), context);
  }
  // `kubectl replace` drops an inline route together with the last valid annotations.
  const previous = previousOf(service, context) ?? service;
  const claim = recordedClaim(previous);
  const output = routeKindNamed(claim?.kind)?.output;
  if (!claim || !output || output.kind) return noRoute();
  return asInline(service, { output, documents: output.read(previous) }, claim, context);
}

/** Writes what belongs on the Service itself: an inline route and its claim, or the record of whom it waits for. */
export function withInlineRoute(service: Service, { inline, claim, waitsFor }: BuiltRoute): Service {
  const written = INLINE_OUTPUTS.reduce(
    (current, output) => output.write(current, output === inline?.output ? inline.documents : []),
    service,
  );
  const withClaim = (text?: string): Service => withAnnotation(written, RECORD.claim, text);
  if (!waitsFor) return withClaim(inline && JSON.stringify(claim));
  const waiting = withClaim(waitingFor(keyOf(refOf(waitsFor))));
  return annotationBytes(waiting) > MAX_ANNOTATION_BYTES ? withClaim() : waiting;
}

function asObject(
  service: Service,
  body: RouteObject,
  extra: Strings,
  claim: Claim | undefined,
  context: Context,
): BuiltRoute {
  const request = requestFor(service, context, () => !claim || !isMeshOnly(claim));
  const annotations = {
    ...extra,
    ...askingFor(request, service),
    ...(claim && { [RECORD.claim]: JSON.stringify(claim) }),
  };
  // anthos-appconfig made the app config, and not the Service, the owner of its VirtualServices.
  const isAppsOwn = (existing: KubeObject): boolean =>
    VirtualService.is(existing) && sourceOf(service) !== undefined && sourceOf(existing) === sourceOf(service);
  const wanted = { ...body, metadata: { name: refOf(service).name, annotations } };
  const generated = generateRoute(ownerOf(service), wanted, context, isAppsOwn);
  return { ...generated, claim: generated.route && claim };
}

function asInline(service: Service, inline: InlineRoute, claim: Claim, context: Context): BuiltRoute {
  const { name } = refOf(service);
  const { description } = inline.output;
  if (isManagedByFlagger(service)) {
    const message = `Flagger manages the Service, so Usher cannot add ${description}; set ${ANNOTATION.route} to another kind`;
    return noRoute(warning('NameConflict', message));
  }
  const problem = cannotCarry(description, service, requestFor(service, context), context);
  if (problem) return noRoute(problem);
  // With `generateName` there is no name to send traffic to yet. The reconciler adds the route.
  if (name === '') return noRoute();
  const built = { ...noRoute(), inline, claim };
  return annotationBytes(withInlineRoute(service, built)) > MAX_ANNOTATION_BYTES ? noRoute(noRoom('Service')) : built;
}
