import { childrenOf, prune } from '../../core/children.ts';
import type { Context } from '../../core/context.ts';
import type { Controller, Outcome } from '../../core/controller.ts';
import { SYNTH } from '../../core/keys.ts';
import { isDeleting, keyOf, label, refOf, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo, type Change } from '../../core/plan.ts';
import type { Index } from '../../core/view.ts';
import { Pod, Service } from '../../kinds/index.ts';
import { gameIdOf, sourceFor } from '../game-source.ts';
import { storedRoute, urlOf } from '../routes/index.ts';
import { planGameService } from './game-service.ts';
import { isUsableId, serviceNameFor } from './id.ts';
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

  const eventTargets = pods.filter((pod) => !hasFinished(pod));
  const [first, ...rest] = eventTargets;
  const plan = first && planGameService(group, [first, ...rest], context);
  if (!plan || 'reason' in plan) {
    return { changes: [...prune(services), ...markReady(pods, undefined)], eventTargets, problems: plan ? [plan] : [] };
  }

  const stored = view.get(Service, group.namespace, serviceNameFor(group.name));
  // The garbage collector removes the Service of pods that are deleted in the foreground. Making it again would loop.
  const writes = stored || !eventTargets.every(isDeleting) ? changeTo(stored, plan.object) : [];
  const route = stored && storedRoute(stored, view);
  const live = route?.acceptance === 'pending' ? undefined : route;
  // While the route is about to change, no pod is marked ready: one may just have asked for an allowlist.
  const isChanging = live && (writes.length > 0 || plan.children.length > 0 || live.acceptance === 'outdated');
  const marks = markReady(
    isChanging ? pods.filter(hasFinished) : pods,
    live && { id: group.name, url: urlOf(live.claim) },
  );
  return { changes: [...writes, ...prune(services, [plan.object]), ...marks], eventTargets, problems: plan.problems };
}

function hasFinished({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

function markReady(pods: readonly Pod[], readiness: Readiness | undefined): Change[] {
  return pods.flatMap((pod) => changeTo(pod, withReadiness(pod, hasFinished(pod) ? undefined : readiness)));
}
