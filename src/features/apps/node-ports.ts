// No list closes a node port, so an app with a list has them only where its Ingress cannot work without.
import type { Context } from '../../core/context.ts';
import { warning, type Problem } from '../../core/problem.ts';
import type { View } from '../../core/view.ts';
import { IngressClass, Service, type AppConfig } from '../../kinds/index.ts';
import { restrictionOn } from '../allowlist/index.ts';
import { ingressClassOf } from './ingress.ts';
import type { App, Part } from './part.ts';

/** Whether the Services behind the app's Ingress are of type NodePort. */
export function getsNodePorts(appConfig: AppConfig, context: Context): boolean {
  const { view } = context;
  return restrictionOn(appConfig, context)?.key === undefined || needsNodePorts(ingressClassOf(appConfig, view), view);
}

/** Warns if the Ingress has a list, and some of the app's Services have node ports all the same. */
export function nodePortBypass({ appConfig, context }: App, ingress: Part, services: readonly Part[]): Problem[] {
  const hasNodePorts = services.some(({ object }) => Service.is(object) && object.spec?.type === 'NodePort');
  const key = ingress.object && hasNodePorts ? restrictionOn(appConfig, context)?.key : undefined;
  if (key === undefined) return [];
  const message = `${key} protects the Ingress, but its class needs node ports, which go around it; let only the load balancer reach them`;
  return [warning('NodePortBypass', message)];
}

/** An ALB can send its traffic to nodes. The other controllers that take a list run in the cluster, and reach pods. */
function needsNodePorts(className: string | undefined, view: View): boolean {
  const controller = className === undefined ? undefined : view.get(IngressClass, '', className)?.spec?.controller;
  return controller === undefined ? className === 'alb' : controller.endsWith('/alb');
}
