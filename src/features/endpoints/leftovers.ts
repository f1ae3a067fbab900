// The endpoints that a target has from before it became a copy, and that nobody keeps current any more.
import { isRecord } from '../../core/fields.ts';
import { annotation, label, withAnnotation, withLabels } from '../../core/metadata.ts';
import { Endpoints, type EndpointSlice } from '../../kinds/index.ts';
import { SLICE_MANAGER } from './slices.ts';

/** Kubernetes' endpoints controller sets this label from 1.33 on. */
const ENDPOINTS_MANAGER = 'endpoints.kubernetes.io/managed-by';
/** It sets this annotation in every version, but only on a write that a pod or the Service caused. */
const TRIGGER_TIME = 'endpoints.kubernetes.io/last-change-trigger-time';

/**
 * Whether Kubernetes made the object while the Service had a selector, or endpoint-copier-operator made it. That
 * operator's early releases wrote an Endpoints object, and its later ones a slice.
 */
export function isLeftOver(object: EndpointSlice | Endpoints): boolean {
  const manager = label(object, SLICE_MANAGER);
  if (Endpoints.is(object)) return manager === 'endpoint-copier-operator' || isFromSelector(object);
  return manager === 'endpointslice-controller.k8s.io' || label(object, 'endpoint-copier/source') !== undefined;
}

/** Once Usher has taken an Endpoints object over, it must not look like the controller's. */
export function withoutControllerMarks<T extends EndpointSlice | Endpoints>(object: T): T {
  return withAnnotation(withLabels(object, { [ENDPOINTS_MANAGER]: undefined }), TRIGGER_TIME, undefined);
}

/** Without either mark, the controller's object is known by its addresses: each refers to a pod by UID. */
function isFromSelector(endpoints: Endpoints): boolean {
  const manager = label(endpoints, ENDPOINTS_MANAGER);
  if (manager !== undefined) return manager === 'endpoint-controller';
  if (annotation(endpoints, TRIGGER_TIME) !== undefined) return true;
  const addresses = (endpoints.subsets ?? [])
    .filter(isRecord)
    .flatMap((subset) => [subset.addresses, subset.notReadyAddresses].flat());
  return addresses
    .filter(isRecord)
    .every(({ targetRef }) => isRecord(targetRef) && targetRef.kind === 'Pod' && 'uid' in targetRef);
}
