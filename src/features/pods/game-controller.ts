import { childrenOf, prune } from '../../children/index.ts';
import type { Context } from '../../core/context.ts';
import type { Controller, Outcome } from '../../core/controller.ts';
import { same } from '../../core/diff.ts';
import { SYNTH } from '../../core/keys.ts';
import { isDeleting, label, refOf, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo, waitingOn, type Change, type Plan } from '../../core/plan.ts';
import type { View } from '../../core/view.ts';
import { Pod, Service } from '../../kinds/index.ts';
import { askingFor, ownRequest } from '../allowlist/index.ts';
import { routeObjectsOf, storedRoute, type StoredRoute } from '../routes/index.ts';
import { gameIdOf, sourceFor } from '../shared/game-source.ts';
import { planGameService, selectorFor, type ReadyWhen } from './game-service.ts';
import { podsWith } from './id-claims.ts';
import { isUsableId, serviceNameFor } from './id.ts';
import { listStatusOf } from './list-in-force.ts';
import { isStaying, membersOf, type Member } from './members.ts';
import { withReadiness, type Readiness } from './readiness.ts';

/** An id whose pods can have a Service. */
interface Game {
  id: string;
  /** All pods that have the label, as they are stored. */
  pods: readonly Pod[];
  members: readonly Member[];
  hasOtherMatch: boolean;
  isHandingOver: boolean;
  plan: Plan<Service>;
  readyWhen: ReadyWhen;
}

function groupOf(object: KubeObject): Ref | undefined {
  const id = Pod.is(object) ? label(object, SYNTH) : gameIdOf(object);
  return id !== undefined && isUsableId(id) ? { namespace: refOf(object).namespace, name: id } : undefined;
}

/**
 * Its subject is an id in a namespace: it keeps the Service, and marks the pods once their route is ready.
 *
 * When an id passes from one match to the next, there is a handover. Until the last match's pods and list are gone, the
 * Service selects only pods that are marked ready, and a pod is marked only once its own list is in force.
 */
export const gameController: Controller = { name: 'game', subjectOf: groupOf, plan: planGroup };

function planGroup(group: Ref, context: Context): Outcome | undefined {
  const { view } = context;
  const pods = podsWith(group, view);
  const services = childrenOf(view, { namespace: group.namespace, source: sourceFor(group.name) }, [Service]);
  if (pods.length === 0 && services.length === 0) return undefined;

  const { members, hasOtherMatch, eventTargets, hasUnwatched } = membersOf(group, pods, view);
  const stored = view.get(Service, group.namespace, serviceNameFor(group.name));
  const isHandingOver = hasOtherMatch || followsEarlierMatch(group, stored, view);
  const [first, ...rest] = members;
  const planned = first && planGameService(group, [first, ...rest], context, isHandingOver);
  const { plan, problems = [], readyWhen = 'never' } = planned ?? {};
  // A GameServer without an id is watched only while it is ready. Until then no event shows that its settings have
  // changed, so it is read again. A write brings the next plan by itself.
  const outcomeOf = (changes: Change[]): Outcome => ({
    changes,
    eventTargets,
    problems,
    retry: hasUnwatched && changes.length === 0,
  });
  if (!plan) return outcomeOf([...prune(services), ...markReady(pods, members, undefined)]);

  const game = { id: group.name, pods, members, hasOtherMatch, isHandingOver, plan, readyWhen };
  return outcomeOf([...(stored ? update(game, stored, context) : create(game)), ...prune(services, [plan.object])]);
}

function create({ pods, members, plan }: Game): Change[] {
  // Pods that are leaving may have lost their Service to a later match, or to the garbage collector, which would remove it again.
  const writes = members.some(isStaying) ? changeTo(undefined, plan.object) : [];
  return [...writes, ...markReady(pods, members, undefined)];
}

function update(game: Game, stored: Service, context: Context): Change[] {
  const { id, pods, members, hasOtherMatch, isHandingOver, plan, readyWhen } = game;
  const writes = changeTo(stored, plan.object);
  const route = storedRoute(stored, context.view);
  const list = listStatusOf(stored, context);
  const isChanging = writes.length > 0 || plan.children.length > 0 || route?.acceptance === 'outdated' || list.isBehind;
  const readiness = list.admitsNobody ? undefined : readinessFrom(id, stored, route, readyWhen);

  // A pod that is leaving takes no new players, but keeps its Service and route for those that it has.
  const staying = new Set(members.filter(isStaying).map(({ pod }) => pod.metadata.name));
  const isMarked = (pod: Pod): boolean => readiness !== undefined && staying.has(pod.metadata.name);
  const others = pods.filter((pod) => !isMarked(pod));
  const unmarks = markReady(others, members, undefined);
  // While the Service, its route or their list is about to change, no pod is newly marked.
  const marks = isChanging ? [] : markReady(pods.filter(isMarked), members, readiness);
  // During a handover the marks decide which pods get traffic, so the old ones go before the list changes.
  const hasNewList = !same(askingFor(ownRequest(stored)), askingFor(ownRequest(plan.object)));
  const ordered = isHandingOver && hasNewList ? writes.map((write) => waitingOn(unmarks, write)) : writes;
  // If the new match ends first, the pods that are left are the last match's, which do not get the id back.
  const isHandedOver = isHandingOver && !hasOtherMatch && staying.size > 0;
  const endOfHandover = isHandedOver && !isChanging ? selectAllPods(stored, id) : [];
  return [...ordered, ...endOfHandover, ...unmarks, ...marks];
}

/** Whether an earlier match's list may still be in force: a handover is under way, or a route has outlived its Service. */
function followsEarlierMatch({ namespace, name: id }: Ref, stored: Service | undefined, view: View): boolean {
  if (stored) return same(stored.spec?.selector, selectorFor(id, true));
  return routeObjectsOf({ ...Service.type, metadata: { namespace, name: serviceNameFor(id) } }, view).length > 0;
}

function selectAllPods(service: Service, id: string): Change[] {
  const after: Service = { ...service, spec: { ...service.spec, selector: selectorFor(id) } };
  return changeTo(service, after);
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

/**
 * Marks the pods, and then their GameServers. A write fails if its object has changed since it was read, so a GameServer
 * is never marked for settings that it no longer has.
 */
function markReady(pods: readonly Pod[], members: readonly Member[], readiness: Readiness | undefined): Change[] {
  const gameServers = new Map(members.map(({ pod, gameServer }) => [pod.metadata.name, gameServer]));
  return pods.flatMap((pod) => {
    const own = changeTo(pod, withReadiness(pod, readiness));
    const gameServer = gameServers.get(pod.metadata.name);
    const copied = gameServer ? changeTo(gameServer, withReadiness(gameServer, readiness)) : [];
    return [...own, ...copied.map((change) => waitingOn(own, change))];
  });
}
