// Watches keep no order among themselves, so an Ingress can arrive before the Namespace label that it was admitted
// under. Wherever a cache that is behind could leave an object open, the API server is asked instead.
import type { Outcome } from '../../../core/controller.ts';
import type { LiveReads } from '../../../core/feature.ts';
import { WebhookConfiguration } from '../../../core/install.ts';
import { POLICY_NAME_PREFIX, RECORD } from '../../../core/keys.ts';
import type { Kind } from '../../../core/kind.ts';
import { annotation, refOf } from '../../../core/metadata.ts';
import type { Change } from '../../../core/plan.ts';
import {
  AutoModeClassParams,
  Gateway,
  GatewayClass,
  IngressClass,
  IngressClassParams,
  IstioGateway,
  ListenerSet,
  Namespace,
} from '../../../kinds/index.ts';
import { ownRequest, requestOf } from '../request/request.ts';
import { SOURCE_KINDS } from '../sources/index.ts';
import { managedKeysOf } from '../vendor/output.ts';

/** These decide whether an object has a list, and where it goes. */
const PLACEMENT_KINDS: readonly Kind[] = [
  Namespace,
  WebhookConfiguration,
  IngressClass,
  IngressClassParams,
  AutoModeClassParams,
  Gateway,
  GatewayClass,
  ListenerSet,
  IstioGateway,
];

const ALLOWLIST_INPUT_KINDS: readonly Kind[] = [...PLACEMENT_KINDS, ...SOURCE_KINDS];

export const liveReads: LiveReads = {
  inputKinds: ALLOWLIST_INPUT_KINDS,

  // The API server sends an object without a request because its Namespace is private, or its request was just removed.
  beforeAdmitting(object, context) {
    if (ownRequest(object)) return [];
    const namespace = context.view.get(Namespace, '', refOf(object).namespace);
    return namespace && requestOf(namespace, context) ? [] : PLACEMENT_KINDS;
  },

  // One `kubectl apply` may create a class or a provider, and an instant later the object that names it.
  afterVerdict({ refusals, warnings }) {
    if (refusals.length > 0) return ALLOWLIST_INPUT_KINDS;
    return warnings.some(({ reason }) => reason === 'UnknownProvider') ? SOURCE_KINDS : [];
  },

  // Usher's own writes skip admission, so nothing else would stop one that rests on an outdated cache.
  beforeWriting(outcome, justEdited) {
    if (justEdited && overrulesAdmission(outcome)) return ALLOWLIST_INPUT_KINDS;
    return outcome.changes.some(removesAList) || deletesAPolicy(outcome) ? PLACEMENT_KINDS : [];
  },
};

/** Admission made the same decision a moment ago, and may have known of a revocation that this replica has missed. */
function overrulesAdmission({ changes, eventTargets }: Outcome): boolean {
  return changes.some(({ before }) => before === eventTargets[0] && managedKeysOf(before).length > 0);
}

function removesAList({ before, after }: Change): boolean {
  if (!after || annotation(before, RECORD.managedKeys) === annotation(after, RECORD.managedKeys)) return false;
  return managedKeysOf(before).some((key) => !managedKeysOf(after).includes(key));
}

/** Where a policy object attaches itself, its deletion is the only write by which a stored route loses its list. */
function deletesAPolicy({ changes, eventTargets }: Outcome): boolean {
  const isDeletion = ({ action, before }: Change): boolean =>
    action === 'delete' && refOf(before).name.startsWith(POLICY_NAME_PREFIX);
  return eventTargets.length > 0 && changes.some(isDeletion);
}
