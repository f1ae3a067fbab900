// The EndpointSlices of a copy.
import { RECORD, USHER } from '../../core/keys.ts';
import { annotation, keyOf, refOf, type Ref } from '../../core/metadata.ts';
import { hash, suffixed } from '../../core/names.ts';
import type { KubeObject } from '../../core/objects.ts';
import {
  EndpointSlice,
  type Service,
  type ServicePort,
  type SliceEndpoint,
  type SlicePort,
} from '../../kinds/index.ts';
import { isApiServer } from './request.ts';

export const SERVICE_NAME = 'kubernetes.io/service-name';
export const SLICE_MANAGER = 'endpointslice.kubernetes.io/managed-by';

export interface Copy {
  target: Service;
  source: Ref;
  /** The source's slices. */
  originals: readonly EndpointSlice[];
  /** The slices that Usher has made for the target. */
  stored: readonly EndpointSlice[];
}

export function familiesOf(target: Service): string[] {
  return target.spec?.ipFamilies ?? ['IPv4'];
}

export function hasAddresses(slice: EndpointSlice): boolean {
  return Boolean(slice.endpoints?.length);
}

/** Whether the object is left from a time when its target named another source. */
export function isFromOtherSource(object: KubeObject, source: Ref): boolean {
  return (annotation(object, RECORD.copiedFrom) ?? keyOf(source)) !== keyOf(source);
}

/** One slice for each of the source's, in the target's families. */
export function wantedSlices(copy: Copy): EndpointSlice[] {
  const { target, source } = copy;
  const fits = (slice: EndpointSlice): boolean => familiesOf(target).includes(slice.addressType);
  const originals = copy.originals.filter(fits);
  if (isApiServer(source) && !originals.some(hasAddresses)) {
    const last = copy.stored.filter((slice) => fits(slice) && !isFromOtherSource(slice, source));
    return last.map((slice) => sliceLike(slice, refOf(slice).name, copy, (port) => port.name ?? ''));
  }
  // The name depends on the family, because a slice's `addressType` cannot be changed.
  const nameFor = (slice: EndpointSlice): string =>
    suffixed(refOf(target).name, hash(refOf(target).name, refOf(slice).name, slice.addressType));
  return originals.map((slice) => sliceLike(slice, nameFor(slice), copy, (port) => port.targetPort));
}

/**
 * A slice for the target with the endpoints of `model`. For a port with a named `targetPort`, `nameInModel` gives the
 * port's name in `model`.
 */
function sliceLike(
  model: EndpointSlice,
  name: string,
  { target, source }: Copy,
  nameInModel: (port: ServicePort) => unknown,
): EndpointSlice {
  const ports = (target.spec?.ports ?? []).map((port): SlicePort => {
    const { targetPort = port.port } = port;
    const number =
      typeof targetPort === 'number' ? targetPort : model.ports?.find((each) => each.name === nameInModel(port))?.port;
    return {
      name: port.name ?? '',
      protocol: port.protocol ?? 'TCP',
      appProtocol: port.appProtocol,
      port: number ?? port.port,
    };
  });
  return {
    ...EndpointSlice.type,
    metadata: {
      name,
      labels: { [SERVICE_NAME]: refOf(target).name, [SLICE_MANAGER]: USHER },
      annotations: { [RECORD.copiedFrom]: keyOf(source) },
    },
    addressType: model.addressType,
    // The API server stores an empty list as none.
    endpoints: model.endpoints?.length ? model.endpoints.map(copyOf) : null,
    ports: ports.length > 0 ? ports : null,
  };
}

/** Topology hints are not copied: they were worked out for the source's own traffic policy. */
function copyOf({ addresses, conditions = {}, hostname, nodeName, zone, targetRef }: SliceEndpoint): SliceEndpoint {
  return { addresses, conditions, hostname, nodeName, zone, targetRef };
}
