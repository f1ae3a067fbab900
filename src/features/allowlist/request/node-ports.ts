// A load balancer's ranges do not cover its node ports, so under a limit it gets none.
import { previousOf, type Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, refOf } from '../../../core/metadata.ts';
import { unchanged, type Plan } from '../../../core/plan.ts';
import { sample, warning } from '../../../core/problem.ts';
import { Namespace, Service } from '../../../kinds/index.ts';
import { beyondLimit, limitOn } from './limit.ts';

const PERMIT = `annotate the Namespace with ${ANNOTATION.nodePorts}=allowed`;

/** A Service keeps the node ports that it has, and a stored LoadBalancer that allocates them goes on doing so. */
export function withoutNewNodePorts(service: Service, context: Context): Plan<Service> {
  const { view, admission } = context;
  const { namespace } = refOf(service);
  if (service.spec?.type !== 'LoadBalancer' || !limitOn(namespace, context)) return unchanged(service);
  if (annotation(view.fetch(Namespace, '', namespace), ANNOTATION.nodePorts) === 'allowed') return unchanged(service);
  const stored = storedVersionOf(service, context);
  const isNew = stored?.spec?.type !== 'LoadBalancer';
  if (!isNew && allocates(stored)) return unchanged(service);

  const added = nodePortsOf(service).filter((port) => !nodePortsOf(stored).includes(port));
  if (added.length > 0)
    return unchanged(
      service,
      beyondLimit(`spec.ports: no list closes the nodePort ${sample(added)}; remove it, or ${PERMIT}`),
    );
  if (!allocates(service)) return unchanged(service);
  // The API server has filled in `true` by now, so that is no sign that the author asked for node ports.
  const closed = { ...service, spec: { ...service.spec, allocateLoadBalancerNodePorts: false } };
  const message = `spec.allocateLoadBalancerNodePorts is set to false under the Namespace's ${ANNOTATION.allowAtMost}; if the load balancer needs node ports, ${PERMIT}`;
  return isNew && admission ? unchanged(closed, warning('Limited', message)) : unchanged(closed);
}

/** `usher render` has the manifests in its view too. Only what the API server has stored has a UID. */
function storedVersionOf(service: Service, context: Context): Service | undefined {
  if (context.admission) return previousOf(service, context);
  const { namespace, name } = refOf(service);
  const found = context.view.get(Service, namespace, name);
  return found?.metadata.uid === undefined ? undefined : found;
}

function allocates(service: Service | undefined): boolean {
  return service?.spec?.allocateLoadBalancerNodePorts !== false;
}

function nodePortsOf(service: Service | undefined): string[] {
  return (service?.spec?.ports ?? []).flatMap(({ nodePort }) => (nodePort ? String(nodePort) : []));
}
