// What a route of the Gateway API attaches to: a Gateway, or a ListenerSet and its Gateway. And what may attach.
import { keyOf, refOf } from '../core/metadata.ts';
import type { KubeObject, Strings } from '../core/objects.ts';
import { quote } from '../core/problem.ts';
import type { View } from '../core/view.ts';
import {
  Gateway,
  GatewayClass,
  ListenerSet,
  Namespace,
  type FromNamespaces,
  type LabelSelector,
  type Listener,
  type ParentRef,
} from '../kinds/index.ts';

export const ENVOY_CONTROLLER_NAME = 'gateway.envoyproxy.io/gatewayclass-controller';
export const ISTIO_CONTROLLER_NAME = 'istio.io/gateway-controller';

/** The Gateway API's maximum. Admission sees a route before the API server checks it. */
const MAX_PARENTS = 32;

/** A route of the Gateway API, of any protocol. */
export type AnyRoute = KubeObject & { spec?: { parentRefs?: readonly ParentRef[] } };

export interface Parent {
  ref: ParentRef;
  /** The object that the route names, and whose listeners serve it. */
  object: Gateway | ListenerSet;
  gateway: Gateway;
  controllerName: string;
}

/** A parent whose implementation cannot be told. */
export interface UnknownParent {
  ref: ParentRef;
  /** Names the parent and the remedy. */
  message: string;
  /** The parent, its Gateway or its class does not exist. */
  lacksParent?: boolean;
}

export function parentsOf(route: AnyRoute, view: View): (Parent | UnknownParent)[] {
  const refs = route.spec?.parentRefs ?? [];
  const excess = refs[MAX_PARENTS];
  if (excess) return [{ ref: excess, message: `spec.parentRefs: name at most ${MAX_PARENTS} parents` }];
  return refs.map((ref) => parentFor(ref, refOf(route).namespace, view));
}

export function parentsServedBy(controllerName: string, route: AnyRoute, view: View): Parent[] {
  return parentsOf(route, view)
    .filter((parent) => 'gateway' in parent)
    .filter((parent) => parent.controllerName === controllerName);
}

function parentFor(ref: ParentRef, routeNamespace: string, view: View): Parent | UnknownParent {
  const { group = Gateway.group, kind = Gateway.kind, namespace = routeNamespace, name } = ref;
  const unknown = (reason: string): UnknownParent => ({
    ref,
    message: `spec.parentRefs: ${kind} ${namespace}/${name} ${reason}`,
  });
  const missing = (reason: string): UnknownParent => ({ ...unknown(`${reason}; create it first`), lacksParent: true });
  if (group !== Gateway.group || (kind !== Gateway.kind && kind !== ListenerSet.kind))
    return unknown('cannot enforce a list; attach the route to a Gateway or a ListenerSet');
  const object = kind === Gateway.kind ? view.get(Gateway, namespace, name) : view.get(ListenerSet, namespace, name);
  if (!object) return missing('does not exist');
  const gateway = gatewayOf(object, view);
  if (!gateway) return missing('names a Gateway that does not exist');
  const controllerName = controllerNameOf(gateway, view);
  if (controllerName === undefined)
    return missing(`has the missing GatewayClass ${quote(gateway.spec?.gatewayClassName ?? '')}`);
  return { ref, object, gateway, controllerName };
}

export function gatewayOf(parent: Gateway | ListenerSet, view: View): Gateway | undefined {
  if (Gateway.is(parent)) return parent;
  const { namespace = refOf(parent).namespace, name = '' } = parent.spec?.parentRef ?? {};
  return view.get(Gateway, namespace, name);
}

/** The `idOf` of the Gateway that a ListenerSet names. */
export function gatewayIdOf(set: ListenerSet): string {
  const { namespace = refOf(set).namespace, name = '' } = set.spec?.parentRef ?? {};
  return `${Gateway.kind}/${namespace}/${name}`;
}

export function listenerSetsOf(gateway: Gateway, view: View): readonly ListenerSet[] {
  return view.list(ListenerSet, { name: 'gateway', keysOf: (set) => [gatewayIdOf(set)] }, idOf(gateway));
}

/** Istio serves the class `istio` even where no GatewayClass has that name, so manifests seldom include one. */
export function controllerNameOf(gateway: Gateway, view: View): string | undefined {
  const className = gateway.spec?.gatewayClassName ?? '';
  const controllerName = view.get(GatewayClass, '', className)?.spec?.controllerName;
  return controllerName ?? (className === 'istio' ? ISTIO_CONTROLLER_NAME : undefined);
}

/** The listeners that the route's reference selects, by default those for HTTP and HTTPS. They may yet turn its kind, namespace or hosts away. */
export function listenersOf({ ref, object }: Pick<Parent, 'ref' | 'object'>, serves = servesHttp): Listener[] {
  return (object.spec?.listeners ?? []).filter(
    (listener) =>
      serves(listener) &&
      (ref.sectionName ?? listener.name) === listener.name &&
      (ref.port ?? listener.port) === listener.port,
  );
}

/** Such as `Gateway/edge/public`, for indexes. */
export function idOf(object: KubeObject): string {
  return `${object.kind}/${keyOf(refOf(object))}`;
}

/** The `idOf` of each parent that the route names. */
export function parentIdsOf(route: AnyRoute): string[] {
  const own = refOf(route).namespace;
  return (route.spec?.parentRefs ?? []).map(
    ({ kind = Gateway.kind, namespace = own, name }) => `${kind}/${namespace}/${name}`,
  );
}

/** A mesh's routes attach to Services, and let nothing into the cluster. */
export function isMeshParent({ kind }: ParentRef): boolean {
  return kind === 'Service' || kind === 'ServiceEntry';
}

/** Returns undefined if the answer depends on the labels of a Namespace that is missing, as it often is from manifests. */
export function acceptsRoute(
  { allowedRoutes: { kinds = [], namespaces } = {} }: Listener,
  owner: KubeObject,
  route: { kind: string; namespace: string },
  view: View,
): boolean | undefined {
  if (kinds.length > 0 && !kinds.some(({ kind }) => kind === route.kind)) return false;
  if (takesIn(namespaces, owner, route.namespace, view)) return true;
  return namespaces?.from === 'Selector' && !view.get(Namespace, '', route.namespace) ? undefined : false;
}

/** Whether the Gateway takes this ListenerSet's listeners. By default it takes none. */
export function acceptsSet(gateway: Gateway, set: ListenerSet, view: View): boolean {
  const { from = 'None', selector } = gateway.spec?.allowedListeners?.namespaces ?? {};
  return takesIn({ from, selector }, gateway, refOf(set).namespace, view);
}

export function servesHttp({ protocol }: Listener): boolean {
  return protocol === 'HTTP' || protocol === 'HTTPS';
}

/** Whether a setting on `owner` takes in the namespace. By default it takes in only its own. */
export function takesIn(
  setting: FromNamespaces | undefined,
  owner: KubeObject,
  namespace: string,
  view: View,
): boolean {
  const { from = 'Same', selector } = setting ?? {};
  if (from !== 'Selector') return from === 'All' || (from === 'Same' && namespace === refOf(owner).namespace);
  const labels = { ...view.get(Namespace, '', namespace)?.metadata.labels, 'kubernetes.io/metadata.name': namespace };
  return selector !== undefined && selects(selector, labels);
}

export function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Strings = {}): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
      const isFound = value !== undefined && (!['In', 'NotIn'].includes(operator) || values.includes(value));
      return isFound === (operator === 'In' || operator === 'Exists');
    })
  );
}
