// Plans all the objects of an app config.
import { childrenOf, ownerOf, prune } from '../../core/children.ts';
import { withoutAdmission, type Context } from '../../core/context.ts';
import type { Kind } from '../../core/kind.ts';
import { label, refOf } from '../../core/metadata.ts';
import type { Plan } from '../../core/plan.ts';
import { distinct, warning, type Problem } from '../../core/problem.ts';
import { checkKeys } from '../../core/unknown-keys.ts';
import { Ingress, Namespace, NetworkPolicy, Service, VirtualService, type AppConfig } from '../../kinds/index.ts';
import { readEntries } from './entry.ts';
import { ingressPart } from './ingress.ts';
import { networkPolicyPart } from './network-policy.ts';
import type { App } from './part.ts';
import { servicePart } from './service.ts';
import { statusChange } from './status.ts';

/** VirtualServices are among them only because anthos-appconfig made some. */
export const APP_CHILD_KINDS: readonly Kind[] = [Service, Ingress, NetworkPolicy, VirtualService];

export function planApp(appConfig: AppConfig, context: Context): Plan<AppConfig> {
  const { view } = context;
  const owner = ownerOf(appConfig);
  const inMesh = label(view.fetch(Namespace, '', owner.namespace), 'istio-injection') === 'enabled';
  const app: App = { appConfig, owner, inMesh, context: withoutAdmission(context) };

  const entries = readEntries(appConfig);
  const services = entries.map((entry) => servicePart(app, entry));
  const served = entries.filter((_, i) => services[i]?.object);
  // Policies come first, so that the pods are guarded before anything leads to them.
  const parts = [...entries.map((entry) => networkPolicyPart(app, entry)), ...services, ingressPart(app, served)];
  // An old VirtualService with a Service's name is about to be adopted by that Service.
  const adopted = new Set(inMesh ? entries.map((entry) => entry.serviceName) : []);
  const children = childrenOf(view, owner, APP_CHILD_KINDS).filter(
    (child) => child.kind !== 'VirtualService' || !adopted.has(refOf(child).name),
  );
  const kept = parts.flatMap((part) => part.object ?? []);
  const changes = [...parts.flatMap((part) => part.changes), ...prune(children, kept)];
  const problems = distinct([
    ...checkKeys(appConfig).problems,
    ...[...entries, ...parts].flatMap((each) => each.problems),
    ...notEnforced(app),
  ]);
  const waiting = parts.some((part) => part.waiting);
  return {
    object: appConfig,
    children: [...changes, ...statusChange(appConfig, { changes, waiting, problems })],
    problems,
  };
}

function notEnforced({ appConfig: { spec = {} }, inMesh }: App): Problem[] {
  const hasClients = spec.services?.some((service) => service.allowedClients?.length);
  const messages = [
    Object.keys(spec.auth ?? {}).length > 0 &&
      'spec.auth is stored but not enforced; set up authentication and credentials by other means',
    spec.allowedEgress?.length &&
      'spec.allowedEgress is stored but not enforced; write a ServiceEntry or a NetworkPolicy',
    inMesh &&
      hasClients &&
      'allowedClients is stored but not enforced in an Istio namespace; write an AuthorizationPolicy',
  ];
  return messages.flatMap((message) => (message ? [warning('NotEnforced', message)] : []));
}
