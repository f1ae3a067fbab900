import { ANNOTATION } from '../../core/keys.ts';
import { changeTo } from '../../core/plan.ts';
import { Service } from '../../kinds/index.ts';
import { MESH } from '../routes/index.ts';
import { isTcp, serviceSpec } from '../service-spec.ts';
import { planService } from '../service.ts';
import type { Entry } from './entry.ts';
import { keep, partFor, type App, type Part } from './part.ts';

const MESH_ROUTE = { [ANNOTATION.route]: 'istio', [ANNOTATION.gateway]: MESH };

export function servicePart(app: App, { serviceName: name, backend, source }: Entry): Part {
  if (!backend) return keep(app, Service, name);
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
  const { object, children, problems } = planService(part.object, app.context);
  return { object, changes: changeTo(existing, object), problems, waiting: children.length > 0 };
}
