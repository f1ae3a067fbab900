// Plans the Service for the pods that share an id.
import {
  belongsTo,
  draft,
  isManagedByFlagger,
  nameConflict,
  referenceTo,
  sourceOf,
  type Owner,
} from '../../children/index.ts';
import { withoutAdmission, type Context } from '../../core/context.ts';
import { same } from '../../core/diff.ts';
import { ANNOTATION, LABEL, RECORD, SYNTH } from '../../core/keys.ts';
import {
  annotation,
  annotationBytes,
  controllerOf,
  label,
  MAX_ANNOTATION_BYTES,
  type Ref,
} from '../../core/metadata.ts';
import type { Strings } from '../../core/objects.ts';
import type { Plan } from '../../core/plan.ts';
import { distinct, type Problem } from '../../core/problem.ts';
import { nearMisses } from '../../core/unknown-keys.ts';
import { Service, type Pod, type ServicePort } from '../../kinds/index.ts';
import { ownRequest } from '../allowlist/index.ts';
import { noRoom, routeIsWanted } from '../routes/index.ts';
import { planService, unusedRequest } from '../service.ts';
import { sourceFor } from '../shared/game-source.ts';
import { oldestOf } from '../shared/oldest.ts';
import { serviceSpec, type ServiceType } from '../shared/service-spec.ts';
import { hostPortsOfGame } from './host-ports.ts';
import { serviceNameFor } from './id.ts';
import { isStaying, type Member } from './members.ts';
import { asksForDirectAccess, HTTP_PORT, servicePortsOf } from './ports.ts';
import { routeRequestOf } from './route-request.ts';
import { serviceTypeOf } from './service-type.ts';

const MAX_OWNERS = 5;

/** What a pod waits for before it is ready. It is `never` if the pod asks for a port or a type that it cannot have. */
export type ReadyWhen = 'route' | 'service' | 'never';

export interface GameServicePlan {
  /** Undefined if there can be no Service. */
  plan?: Plan<Service>;
  problems: readonly Problem[];
  readyWhen: ReadyWhen;
}

interface Draft {
  id: string;
  /** The pod whose settings apply. */
  lead: Pod;
  owner: Owner;
  ports: ServicePort[];
  selector: Strings;
  /** What Usher records on the Service, besides the pod's request. */
  records: Strings;
  existing?: Service;
}

interface TypedPlan {
  plan: Plan<Service>;
  /** The type that the pod asked for and got. */
  type?: ServiceType;
  /** Why the pod did not get the type that it asked for. */
  typeProblems: readonly Problem[];
}

/** With `onlyReady`, the Service selects only those of the pods that are marked ready. */
export function planGameService(
  { namespace, name: id }: Ref,
  members: readonly [Member, ...Member[]],
  context: Context,
  onlyReady = false,
): GameServicePlan {
  const pods = members.map(({ pod }) => pod);
  const staying = new Set(members.filter(isStaying).map(({ pod }) => pod));
  // Pods that are leaving give no settings while another stays.
  const current = staying.size > 0 ? [...staying] : pods;
  const mistakes = distinct(current.flatMap(nearMisses));
  if (mistakes.length > 0) return { problems: mistakes, readyWhen: 'never' };
  const [lead = members[0].pod] = oldestFirst(current, (pod) => ownRequest(pod) !== undefined, 1);
  // The garbage collector deletes the Service with its last owner, so pods that are staying come first.
  const owners = oldestFirst(pods, (pod) => staying.has(pod), MAX_OWNERS);
  const owner: Owner = { namespace, source: sourceFor(id), references: owners.flatMap(referenceTo) };

  const existing = context.view.get(Service, namespace, serviceNameFor(id));
  if (existing && !belongsTo(existing, owner) && !isAdoptable(existing, id))
    return { problems: [nameConflict(existing)], readyWhen: 'never' };
  const leadMember = members.find(({ pod }) => pod === lead) ?? members[0];
  const { ports, problems: portProblems } = servicePortsOf(leadMember, existing);
  if (ports.length === 0) return { problems: portProblems, readyWhen: 'never' };

  const onNode = hostPortsOfGame(current, lead, context);
  const records: Strings = onNode ? { [RECORD.hostPorts]: onNode.hostPorts } : {};
  const selector = selectorFor(id, onlyReady);
  const { plan, type, typeProblems } = planWithType({ id, lead, owner, ports, selector, records, existing }, context);
  const unmet = [...portProblems, ...typeProblems, ...(onNode?.problem ? [onNode.problem] : [])];
  const isExternal = type === 'LoadBalancer' || type === 'NodePort';
  const isDirect = isExternal || (asksForDirectAccess(lead) && !routeIsWanted(plan.object, context.config));
  // If the pod was denied the type that it asked for, advice to ask for a LoadBalancer would only confuse.
  const mayAdvise = typeProblems.length === 0 && context.config.features.has('allowlist');
  const advice = mayAdvise
    ? unusedRequest(plan.object, context.config, `set ${ANNOTATION.serviceType}: LoadBalancer`)
    : [];
  return {
    plan,
    problems: [...unmet, ...plan.problems, ...advice],
    readyWhen: unmet.length > 0 ? 'never' : isDirect ? 'service' : 'route',
  };
}

export function selectorFor(id: string, onlyReady = false): Strings {
  return { [SYNTH]: id, ...(onlyReady && { [LABEL.routeReady]: id }) };
}

/** Returns up to `count` pods: the oldest of those that are preferred, then the oldest of the others. */
function oldestFirst(pods: readonly Pod[], isPreferred: (pod: Pod) => boolean, count: number): readonly Pod[] {
  if (pods.length === 1) return pods;
  const others = pods.filter((pod) => !isPreferred(pod));
  return [...oldestOf(pods.filter(isPreferred), count), ...oldestOf(others, count)].slice(0, count);
}

/** A type that is not allowed, or that would not enforce the allowlist, gives way to ClusterIP. */
function planWithType(service: Draft, context: Context): TypedPlan {
  const fallBack = (typeProblems: readonly Problem[]): TypedPlan => ({
    plan: planToFit(service, 'ClusterIP', context),
    typeProblems,
  });
  const type = serviceTypeOf(service.lead, context);
  if (typeof type === 'object') return fallBack([type]);
  const plan = planToFit(service, type, context);
  // A type that someone set by hand stays, except for a NodePort under a Namespace's `allow-at-most`.
  const isChecked = type !== undefined || plan.object.spec?.type === 'NodePort';
  const refusals = isChecked ? plan.problems.filter((problem) => rulesOutType(problem, service.existing)) : [];
  return refusals.length > 0 ? fallBack(refusals) : { plan, type, typeProblems: [] };
}

/**
 * Whether admission would refuse a Service of this type. Usher's own writes skip admission, so it checks here. An
 * existing LoadBalancer keeps its type and address despite an invalid request, because such a request opens nothing.
 */
function rulesOutType({ blocks, reason }: Problem, existing: Service | undefined): boolean {
  if (blocks === undefined || reason === 'ListTooLarge') return false;
  return reason === 'CannotProtect' || existing?.spec?.type !== 'LoadBalancer';
}

function planToFit(
  { id, lead, owner, ports, selector, records, existing }: Draft,
  type: ServiceType | undefined,
  context: Context,
): Plan<Service> {
  // The annotation records that Usher set the type. When the pod stops asking for it, the Service returns to ClusterIP.
  // A type that someone else set stays.
  const formerDefault = annotation(existing, ANNOTATION.serviceType) === undefined ? undefined : 'ClusterIP';
  const spec = serviceSpec({ type: type ?? formerDefault, selector, ports }, existing);
  const planWith = (request: Strings): Plan<Service> => {
    const annotations = { ...request, ...records, ...(type && { [ANNOTATION.serviceType]: type }) };
    const wanted = {
      ...Service.type,
      metadata: { name: serviceNameFor(id), labels: { [SYNTH]: id }, annotations },
      spec,
    };
    // The Service gets here what admission would give it, so a LoadBalancer has its list in its first version.
    return planService(draft<Service>(owner, wanted, existing, context.config), withoutAdmission(context));
  };
  const defaultKind = ports[0]?.name === HTTP_PORT.name ? context.config.defaultRoute : 'none';
  const plan = planWith(routeRequestOf(lead, id, defaultKind));
  if (annotationBytes(plan.object) <= MAX_ANNOTATION_BYTES) return plan;
  // The annotations do not fit, so the API server would reject the write and the old route would stay open. Remove the
  // route and admit nobody instead.
  const closed = planWith({ [ANNOTATION.route]: 'none', ...(ownRequest(lead) && { [ANNOTATION.allow]: '' }) });
  return { ...closed, problems: [noRoom('Service'), ...closed.problems.filter(({ blocks }) => blocks !== undefined)] };
}

function isAdoptable(service: Service, id: string): boolean {
  const isUnclaimed = !controllerOf(service) && sourceOf(service) === undefined && !isManagedByFlagger(service);
  return isUnclaimed && label(service, SYNTH) === id && same(service.spec?.selector, { [SYNTH]: id });
}
