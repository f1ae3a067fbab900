import { ANNOTATION } from '../../core/keys.ts';
import { changeTo } from '../../core/plan.ts';
import { MESH } from '../../exposure/istio.ts';
import { Service } from '../../kinds/index.ts';
import { protectService } from '../allowlist/index.ts';
import { planService } from '../service.ts';
import { isTcp, serviceSpec } from '../shared/service-spec.ts';
import type { Entry } from './entry.ts';
import { keep, partFor, type App, type Part } from './part.ts';

const MESH_ROUTE = { [ANNOTATION.route]: 'istio', [ANNOTATION.gateway]: MESH };

export function servicePart(app: App, { serviceName: name, backend, source }: Entry): Part {
  if (!backend) return keptService(app, name);
  const { app: appLabel, ...port } = backend;
  const existing = app.context.view.get(Service, app.owner.namespace, name);
  const type = source.ingress ? 'NodePort' : 'ClusterIP';
  const wanted: Service = {
    ...Service.type,
    metadata: { name, annotations: app.inMesh && isTcp(port) ? MESH_ROUTE : {} },
    spec: serviceSpec({ type, selector: { app: appLabel }, ports: [{ name: 'http-default', ...port }] }, existing),
  };
  const part = partFor(app, wanted, existing);
  if (!part.object) return part;
  // The Service's own controller writes the mesh route. Its plan tells the app whether that is done, or why not.
  const { object, children, problems } = planService(withoutBarredNodePorts(part.object, app), app.context);
  return { object, changes: changeTo(existing, object), problems, waiting: children.length > 0 };
}

/** Leaves the Service of an entry that is invalid or waiting as it is, except for node ports that must go. */
function keptService(app: App, name: string): Part {
  const part = keep(app, Service, name);
  if (!Service.is(part.object)) return part;
  const object = withoutBarredNodePorts(part.object, app);
  return { ...part, object, changes: changeTo(part.object, object) };
}

/** A NodePort becomes a ClusterIP where the app gets no node ports, and under a Namespace's `allow-at-most`. */
function withoutBarredNodePorts(service: Service, { hasNodePorts, context }: App): Service {
  if (service.spec?.type !== 'NodePort') return service;
  const isRefused = (): boolean =>
    context.config.features.has('allowlist') &&
    protectService(service, context).problems.some(({ reason }) => reason === 'CannotProtect');
  if (hasNodePorts && !isRefused()) return service;
  const { selector = {}, ports = [] } = service.spec;
  return { ...service, spec: serviceSpec({ type: 'ClusterIP', selector, ports }, service) };
}
