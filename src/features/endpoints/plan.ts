// Plans the copy of another Service's endpoints on a target Service.
import { belongsTo, childrenOf, draft, nameConflict, ownerOf, prune, type Owner } from '../../children/index.ts';
import type { Context } from '../../core/context.ts';
import { RECORD, USHER } from '../../core/keys.ts';
import type { Kind } from '../../core/kind.ts';
import { unique } from '../../core/maps.ts';
import { annotation, controllerOf, label, refOf, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo, unchanged, type Change, type Plan } from '../../core/plan.ts';
import type { Problem } from '../../core/problem.ts';
import type { View } from '../../core/view.ts';
import { Endpoints, EndpointSlice, type Service } from '../../kinds/index.ts';
import { endpointsFor } from './endpoints.ts';
import { isLeftOver, withoutControllerMarks } from './leftovers.ts';
import { copyProblem, isApiServer, requestedSource } from './request.ts';
import { hasAddresses, isFromOtherSource, SERVICE_NAME, SLICE_MANAGER, wantedSlices } from './slices.ts';

export const COPY_KINDS: readonly Kind[] = [EndpointSlice, Endpoints];

/** Validates the request for a copy, without reading any endpoints. */
export function checkCopy(target: Service, context: Context): Plan<Service> {
  const source = requestedSource(target, context.config);
  const problem = source && copyProblem(target, source, context);
  return problem ? unchanged(target, problem) : unchanged(target);
}

export function planCopy(target: Service, context: Context): Plan<Service> {
  const source = requestedSource(target, context.config);
  const checked = checkCopy(target, context);
  if (source && checked.problems.length === 0) return copy(target, source, context);
  const children = childrenOf(context.view, ownerOf(target), COPY_KINDS);
  return { ...checked, children: prune(children.filter((child) => !source || !isLastGood(child, target, context))) };
}

/** While the request is mistaken, what was copied stays for as long as the Service that it came from could be copied. */
function isLastGood(child: KubeObject, target: Service, context: Context): boolean {
  const [namespace, name] = annotation(child, RECORD.copiedFrom)?.split('/') ?? [];
  if (namespace === undefined || name === undefined) return false;
  const last = { namespace, name };
  // Nodes depend on the API servers' addresses, so not even a selector takes those away.
  const asking = isApiServer(last) ? { ...target, spec: { ...target.spec, selector: undefined } } : target;
  return !copyProblem(asking, last, context);
}

function copy(target: Service, source: Ref, { view, config }: Context): Plan<Service> {
  const owner = ownerOf(target);
  const present = targetSlices(target, view);
  const stored = [...present.values()].filter((slice) => isOwn(slice, owner));
  const originals = slicesOf(source, view).filter((slice) => label(slice, SLICE_MANAGER) !== USHER);
  const wanted = wantedSlices({ target, source, originals, stored });
  if (isApiServer(source) && !wanted.some(hasAddresses)) {
    // A copy of the API server's Service is never emptied, because nodes depend on it. Only what was copied from
    // another source goes.
    const outdated = childrenOf(view, owner, COPY_KINDS).filter((child) => isFromOtherSource(child, source));
    return { ...unchanged(target), children: prune(outdated) };
  }

  const problems: Problem[] = [];
  const put = <T extends EndpointSlice | Endpoints>(object: T, existing: T | undefined): Change[] => {
    if (!existing || isOwn(existing, owner) || isLeftOver(existing))
      return changeTo(existing, withoutControllerMarks(draft(owner, object, existing, config)));
    problems.push(nameConflict(existing));
    return [];
  };
  // A slice whose labels were removed is in no watch, so ask the API server before creating one.
  const putSlice = (slice: EndpointSlice): Change[] =>
    put(slice, present.get(refOf(slice).name) ?? view.fetch(EndpointSlice, owner.namespace, refOf(slice).name));

  const filled = wanted.filter(hasAddresses);
  const children = filled.flatMap(putSlice);
  // These writes can remove addresses, so they wait until the new slices serve. That includes the Endpoints object:
  // once it has the skip-mirror label, Kubernetes deletes the slices that it mirrored from it.
  if (isServing(target, filled, stored)) {
    children.push(
      ...wanted.filter((slice) => !hasAddresses(slice)).flatMap(putSlice),
      ...put(endpointsFor(target, source, wanted), view.select(Endpoints, refOf(target))[0]),
      ...prune(unique([...stored, ...[...present.values()].filter(isLeftOver)]), wanted),
    );
  }
  return { object: target, children, problems };
}

/**
 * Whether the target keeps an address in each family that is to have one, even if every write of this plan fails.
 * One slice is enough, so that a slice which cannot be written does not keep old addresses alive.
 */
function isServing(target: Service, filled: readonly EndpointSlice[], stored: readonly EndpointSlice[]): boolean {
  const names = new Set(filled.map((slice) => refOf(slice).name));
  const serving = stored.filter(
    (slice) => names.has(refOf(slice).name) && label(slice, SERVICE_NAME) === refOf(target).name && hasAddresses(slice),
  );
  const families = new Set(serving.map((slice) => slice.addressType));
  return filled.every((slice) => families.has(slice.addressType));
}

function slicesOf({ namespace, name }: Ref, view: View): readonly EndpointSlice[] {
  return view.select(EndpointSlice, { namespace, labels: { [SERVICE_NAME]: name } });
}

/**
 * The slices that serve the target or were made for it, by name. An edit of its labels can hide a slice from either
 * search.
 */
function targetSlices(target: Service, view: View): Map<string, EndpointSlice> {
  const made = childrenOf(view, ownerOf(target), [EndpointSlice]);
  return new Map([...slicesOf(refOf(target), view), ...made].map((slice) => [refOf(slice).name, slice]));
}

function isOwn(object: EndpointSlice | Endpoints, owner: Owner): boolean {
  const controller = controllerOf(object);
  // Kubernetes' mirror of an Endpoints object has that object's labels and annotations.
  if (controller?.kind === 'Endpoints') return false;
  return belongsTo(object, owner) || (!controller && label(object, SLICE_MANAGER) === USHER);
}
