import { ANNOTATION } from '../../core/keys.ts';
import { changeTo } from '../../core/plan.ts';
import { Service } from '../../kinds/index.ts';
import { protectService } from '../allowlist/index.ts';
import { MESH } from '../routes/index.ts';
import { isTcp, serviceSpec } from '../shared/service-spec.ts';
import { planService } from '../service.ts';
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
  const { object, children, problems } = planService(withinLimit(part.object, app), app.context);
  return { object, changes: changeTo(existing, object), problems, waiting: children.length > 0 };
}

/** Leaves the Service of an entry that is invalid or waiting as it is, except for node ports that must go. */
function keptService(app: App, name: string): Part {
  const part = keep(app, Service, name);
  if (!Service.is(part.object)) return part;
  const object = withinLimit(part.object, app);
  return { ...part, object, changes: changeTo(part.object, object) };
}

/** No list closes a node port, so under a Namespace's `allow-at-most` a NodePort becomes a ClusterIP. */
function withinLimit(service: Service, { context }: App): Service {
  if (service.spec?.type !== 'NodePort' || !context.config.features.has('allowlist')) return service;
  if (!protectService(service, context).problems.some(({ blocks }) => blocks !== undefined)) return service;
  const { selector = {}, ports = [] } = service.spec;
  return { ...service, spec: serviceSpec({ type: 'ClusterIP', selector, ports }, service) };
}
