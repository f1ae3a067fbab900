// The Service for the pods that share an id.
import {
  belongsTo,
  draft,
  isManagedByFlagger,
  nameConflict,
  referenceTo,
  sourceOf,
  type Owner,
} from '../../core/children.ts';
import type { Config } from '../../core/config.ts';
import { withoutAdmission, type Context } from '../../core/context.ts';
import { same } from '../../core/diff.ts';
import { ANNOTATION, SYNTH } from '../../core/keys.ts';
import {
  annotation,
  ANNOTATION_LIMIT,
  annotationBytes,
  byAge,
  controllerOf,
  isDeleting,
  label,
  type Ref,
} from '../../core/metadata.ts';
import type { Strings } from '../../core/objects.ts';
import type { Plan } from '../../core/plan.ts';
import type { Problem } from '../../core/problem.ts';
import { Service, type Pod } from '../../kinds/index.ts';
import { askingFor, ownRequest } from '../allowlist/index.ts';
import { sourceFor } from '../game-source.ts';
import { noRoom } from '../routes/index.ts';
import { serviceSpec } from '../service-spec.ts';
import { planService } from '../service.ts';
import { serviceNameFor } from './id.ts';
import { targetPortOf } from './target-port.ts';

const MAX_OWNERS = 5;
const PASSED_ON = [
  ANNOTATION.host,
  ANNOTATION.path,
  ANNOTATION.stripPrefix,
  ANNOTATION.gateway,
  ANNOTATION.port,
  ANNOTATION.split,
  ANNOTATION.ingressClass,
  ANNOTATION.tlsSecret,
  ANNOTATION.routeAnnotations,
];

/** The Service as it should be, with the plan for its route, or why there can be none. `group.name` is the id. */
export function planGameService(group: Ref, pods: readonly [Pod, ...Pod[]], context: Context): Plan<Service> | Problem {
  const { view, config } = context;
  const { namespace, name: id } = group;
  const oldestFirst = pods.toSorted(byAge);
  const lead = oldestFirst.find((pod) => ownRequest(pod)) ?? oldestFirst[0] ?? pods[0];
  // The garbage collector takes the Service with its last owner, so pods that are staying come first.
  const owners = oldestFirst.toSorted((a, b) => Number(isDeleting(a)) - Number(isDeleting(b)));
  const owner: Owner = {
    namespace,
    source: sourceFor(id),
    references: owners.slice(0, MAX_OWNERS).flatMap(referenceTo),
  };

  const existing = view.get(Service, namespace, serviceNameFor(id));
  if (existing && !belongsTo(existing, owner) && !isAdoptable(existing, id)) return nameConflict(existing);
  const targetPort = targetPortOf(lead);
  if (typeof targetPort === 'object') return targetPort;

  const selector = { [SYNTH]: id };
  const spec = serviceSpec({ selector, port: { name: 'http', protocol: 'TCP', port: 80, targetPort } }, existing);
  const planWith = (annotations: Strings): Plan<Service> => {
    const wanted = {
      ...Service.type,
      metadata: { name: serviceNameFor(id), labels: selector, annotations },
      spec,
    };
    // Usher's own writes skip admission, so the Service gets here what admission would give it.
    return planService(draft<Service>(owner, wanted, existing, config), withoutAdmission(context));
  };
  const plan = planWith(routeRequestOf(lead, id, config));
  if (annotationBytes(plan.object) <= ANNOTATION_LIMIT) return plan;
  // That write would be rejected, and would leave the old route as open as it is.
  const closed = planWith({ [ANNOTATION.route]: 'none', ...(ownRequest(lead) && { [ANNOTATION.allow]: '' }) });
  return { ...closed, problems: [noRoom('Service')] };
}

function isAdoptable(service: Service, id: string): boolean {
  const isUnclaimed = !controllerOf(service) && sourceOf(service) === undefined && !isManagedByFlagger(service);
  return isUnclaimed && label(service, SYNTH) === id && same(service.spec?.selector, { [SYNTH]: id });
}

/** The pod's route and allowlist annotations, with a pod's defaults spelled out. */
function routeRequestOf(pod: Pod, id: string, { defaultRoute }: Config): Strings {
  const kind = annotation(pod, ANNOTATION.route) ?? defaultRoute;
  const annotations: Record<string, string> = {
    [ANNOTATION.route]: kind,
    [ANNOTATION.path]: `/game/${id}`,
    [ANNOTATION.stripPrefix]: String(kind.trim().toLowerCase() !== 'ingress'),
  };
  for (const key of PASSED_ON) {
    const value = annotation(pod, key);
    if (value !== undefined)
      annotations[key] = key === ANNOTATION.host || key === ANNOTATION.path ? value.replaceAll('{id}', id) : value;
  }
  return { ...annotations, ...askingFor(ownRequest(pod)) };
}
