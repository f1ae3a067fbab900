// Plans all the objects of an app config.
import { childrenOf, ownerOf, prune } from '../../children/index.ts';
import { withoutAdmission, type Context } from '../../core/context.ts';
import type { Kind } from '../../core/kind.ts';
import { label, refOf } from '../../core/metadata.ts';
import type { Plan } from '../../core/plan.ts';
import { distinct, warning, type Problem } from '../../core/problem.ts';
import { checkKeys, nearMisses } from '../../core/unknown-keys.ts';
import { Ingress, Namespace, NetworkPolicy, Service, VirtualService, type AppConfig } from '../../kinds/index.ts';
import { readEntries, type Entry } from './entry.ts';
import { ingressPart } from './ingress.ts';
import { networkPolicyPart } from './network-policy.ts';
import { getsNodePorts, nodePortBypass } from './node-ports.ts';
import type { App, Part } from './part.ts';
import { servicePart } from './service.ts';
import { statusChange } from './status.ts';

/** Usher makes no VirtualService for an app, but cleans up those that anthos-appconfig made. */
export const APP_CHILD_KINDS: readonly Kind[] = [Service, Ingress, NetworkPolicy, VirtualService];

export function planApp(appConfig: AppConfig, context: Context): Plan<AppConfig> {
  const mistakes = nearMisses(appConfig);
  if (mistakes.length > 0) {
    const children = statusChange(appConfig, { changes: [], waiting: false, problems: mistakes });
    return { object: appConfig, children, problems: mistakes };
  }
  const { view } = context;
  const owner = ownerOf(appConfig);
  const inMesh = label(view.fetch(Namespace, '', owner.namespace), 'istio-injection') === 'enabled';
  const hasNodePorts = getsNodePorts(appConfig, context);
  const app: App = { appConfig, owner, inMesh, hasNodePorts, context: withoutAdmission(context) };

  const entries = readEntries(appConfig);
  const policies = entries.map((entry) => networkPolicyPart(app, entry));
  // An entry waits until its policy is stored. Admission writes nothing, so there no entry waits, and all problems are
  // reported.
  const pending = new Set(context.admission ? [] : entries.filter((_, i) => isPending(policies[i])));
  const guarded = entries.map((entry) => (pending.has(entry) ? heldBack(app, entry) : entry));
  const services = guarded.map((entry) => servicePart(app, entry));
  const served = guarded.filter((_, i) => services[i]?.object);
  const awaitsRule = [...pending].some(({ source }) => source.ingress);
  const ingress = ingressPart(app, served, awaitsRule);
  const parts = [...policies, ...services, ingress];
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
    ...nodePortBypass(app, ingress, services),
    ...notEnforced(appConfig),
  ]);
  const waiting = parts.some((part) => part.waiting);
  return {
    object: appConfig,
    children: [...changes, ...statusChange(appConfig, { changes, waiting, problems })],
    problems,
  };
}

/** Whether an entry's NetworkPolicy is not yet stored as the config has it. */
function isPending(policy: Part | undefined): boolean {
  return Boolean(policy?.changes.length) || (policy?.problems.some(({ reason }) => reason === 'NameConflict') ?? false);
}

/**
 * Leaves an entry's Service and Ingress rule as they are, so that no traffic reaches pods that have no policy yet.
 * Storing the policy plans the app again. A NodePort Service whose entry no longer has `ingress` is not held back,
 * because its update removes the node port.
 */
function heldBack({ owner, context }: App, entry: Entry): Entry {
  const stored = context.view.get(Service, owner.namespace, entry.serviceName);
  return !entry.source.ingress && stored?.spec?.type === 'NodePort' ? entry : { ...entry, backend: undefined };
}

function notEnforced({ spec = {} }: AppConfig): Problem[] {
  const messages = [
    Object.keys(spec.auth ?? {}).length > 0 &&
      'spec.auth is stored but not enforced; set up authentication and credentials by other means',
    spec.allowedEgress?.length &&
      'spec.allowedEgress is stored but not enforced; write a ServiceEntry or a NetworkPolicy',
  ];
  return messages.flatMap((message) => (message ? [warning('NotEnforced', message)] : []));
}
