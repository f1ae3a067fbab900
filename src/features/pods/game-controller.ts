import { childrenOf, prune } from '../../children/index.ts';
import type { Context } from '../../core/context.ts';
import type { Controller, Outcome } from '../../core/controller.ts';
import { SYNTH } from '../../core/keys.ts';
import { isDeleting, keyOf, label, refOf, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo, type Change } from '../../core/plan.ts';
import type { Index } from '../../core/view.ts';
import { Pod, Service } from '../../kinds/index.ts';
import { gameIdOf, sourceFor } from '../shared/game-source.ts';
import { storedRoute, type StoredRoute } from '../routes/index.ts';
import { planGameService, type ReadyWhen } from './game-service.ts';
import { isUsableId, serviceNameFor } from './id.ts';
import { membersOf } from './members.ts';
import { withReadiness, type Readiness } from './readiness.ts';

function groupOf(object: KubeObject): Ref | undefined {
  const id = Pod.is(object) ? label(object, SYNTH) : gameIdOf(object);
  return id !== undefined && isUsableId(id) ? { namespace: refOf(object).namespace, name: id } : undefined;
}

const BY_GROUP: Index<Pod> = {
  name: 'id',
  keysOf(pod) {
    const group = groupOf(pod);
    return group ? [keyOf(group)] : [];
  },
};

/** Its subject is an id in a namespace: it keeps the Service, and marks the pods once their route is ready. */
export const gameController: Controller = { name: 'game', subjectOf: groupOf, plan: planGroup };

function planGroup(group: Ref, context: Context): Outcome | undefined {
  const { view } = context;
  const pods = view.list(Pod, BY_GROUP, keyOf(group));
  const services = childrenOf(view, { namespace: group.namespace, source: sourceFor(group.name) }, [Service]);
  if (pods.length === 0 && services.length === 0) return undefined;

  const { pods: members, eventTargets, hasUnwatched } = membersOf(group, pods, view);
  const [first, ...rest] = members;
  const { plan, problems = [], readyWhen = 'never' } = first ? planGameService(group, [first, ...rest], context) : {};
  const outcome = { eventTargets, problems };
  // A GameServer is not watched until it is ready, so retry: no event would show that its annotations were corrected.
  const notReady = { ...outcome, retry: hasUnwatched && problems.length > 0 };
  if (!plan) return { ...notReady, changes: [...prune(services), ...markReady(pods, undefined)] };

  const stored = view.get(Service, group.namespace, serviceNameFor(group.name));
  // The garbage collector removes the Service of pods that are deleted in the foreground. Making it again would loop.
  const writes = stored || !members.every(isDeleting) ? changeTo(stored, plan.object) : [];
  const route = stored && storedRoute(stored, view);
  const readiness = stored && readinessFrom(group.name, stored, route, readyWhen);
  // While the Service or its route is about to change, no pod is marked ready: one may just have asked for an allowlist.
  const isChanging = writes.length > 0 || plan.children.length > 0 || route?.acceptance === 'outdated';
  // A terminating pod takes no new players, but keeps its Service and route for those that it has.
  const staying = new Set(members.filter((pod) => !isDeleting(pod)).map((pod) => pod.metadata.name));
  const isStaying = (pod: Pod): boolean => staying.has(pod.metadata.name);
  const marks = [
    ...markReady(
      pods.filter((pod) => !isStaying(pod)),
      undefined,
    ),
    ...(readiness && isChanging ? [] : markReady(pods.filter(isStaying), readiness)),
  ];
  return { ...(readiness ? outcome : notReady), changes: [...writes, ...prune(services, [plan.object]), ...marks] };
}

/** Returns undefined until the game can be reached in every way that is being set up for it. */
function readinessFrom(
  id: string,
  service: Service,
  route: StoredRoute | undefined,
  readyWhen: ReadyWhen,
): Readiness | undefined {
  if (readyWhen === 'never' || isDeleting(service) || route?.acceptance === 'pending') return undefined;
  const readiness = { id, url: route?.url, publicUrl: route?.publicUrl };
  if (readyWhen === 'route') return route && readiness;
  if (service.spec?.type !== 'LoadBalancer') return readiness;
  const [entry] = service.status?.loadBalancer?.ingress ?? [];
  const address = entry?.ip ?? entry?.hostname;
  return address === undefined ? undefined : { ...readiness, address };
}

function markReady(pods: readonly Pod[], readiness: Readiness | undefined): Change[] {
  return pods.flatMap((pod) => changeTo(pod, withReadiness(pod, readiness)));
}
