// Takes a cluster's objects out in a form that another cluster can be given, and puts them back.
import { PENDING_WRITE, pendingWriteOn } from './pending-writes.js';

/** Owners come before what they own. A name that two groups use is followed by the API version. */
const KINDS = [
  ...['Namespace', 'ConfigMap', 'IngressClass', 'GatewayClass', 'AddressFeed', 'AppEnvConfigTemplateV2', 'GameServer'],
  ...['Gateway gateway.networking.k8s.io/v1', 'Gateway networking.istio.io/v1', 'ListenerSet'],
  ...['Pod', 'Service', 'Ingress', 'HTTPRoute', 'GRPCRoute', 'VirtualService'],
  ...['IngressRoute', 'IngressRouteTCP', 'HTTPProxy', 'Route', 'NetworkPolicy', 'KongPlugin', 'Policy'],
  ...['Middleware', 'MiddlewareTCP', 'SecurityPolicy', 'AuthorizationPolicy'],
  ...['EndpointSlice', 'Endpoints'],
];

/** What each API server chooses for itself. No manifest of the scenario has these names anywhere else. */
const LOCAL_FIELDS = new Set([
  ...['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'lastTransitionTime'],
  ...['clusterIP', 'clusterIPs', 'nodePort', 'lastChangeTime'],
]);

/** Each run has a feed server of its own, so a recording names no port. */
const [FEED_SERVER, ANY_FEED_SERVER] = [/127\.0\.0\.1:\d+/g, 'FEED-SERVER'];

/** The kinds whose status Usher writes. Other statuses are left out. */
const WITH_STATUS = ['AppEnvConfigTemplateV2', 'AddressFeed'];

export const idOf = ({ kind, metadata: { namespace, name } }) => [kind, namespace, name].filter(Boolean).join('/');

export function portable({ apiVersion, kind, metadata, status, ...content }) {
  const object = { apiVersion, kind, metadata, ...content, ...(WITH_STATUS.includes(kind) && { status }) };
  const text = JSON.stringify(object, (key, value) => (LOCAL_FIELDS.has(key) ? undefined : value));
  return JSON.parse(text.replace(FEED_SERVER, ANY_FEED_SERVER));
}

/** Every object of the users and of Usher. */
export async function storedObjects(api) {
  const kinds = KINDS.map((each) => each.split(' '));
  const lists = await Promise.all(kinds.map(([kind, apiVersion]) => api.list(kind, { apiVersion })));
  return lists.flat().filter(isOurs).map(portable);
}

function isOurs(object) {
  const { namespace = object.metadata.name, labels } = object.metadata;
  if (object.kind === 'ConfigMap') return object.metadata.name === 'dmz-controller';
  if (labels?.['endpointslice.kubernetes.io/managed-by']?.endsWith('.k8s.io')) return false;
  return !namespace.startsWith('kube-') && !['Namespace/default', 'Service/default/kubernetes'].includes(idOf(object));
}

/** Creates the objects, with owner references that hold the owners' new UIDs. No webhook may be installed yet. */
export async function restore(api, objects, feedServer) {
  const created = new Map();
  const local = JSON.parse(JSON.stringify(objects).replaceAll(ANY_FEED_SERVER, `127.0.0.1:${feedServer.port}`));
  for (const { status, ...object } of local) {
    const { namespace } = object.metadata;
    const ownerReferences = object.metadata.ownerReferences?.map((owner) => ({
      ...owner,
      uid: created.get(idOf({ kind: owner.kind, metadata: { namespace, name: owner.name } })).uid,
    }));
    if (pendingWriteOn(object)) renewNote(object, created);
    const { object: stored } = await api.create({ ...object, metadata: { ...object.metadata, ownerReferences } });
    created.set(idOf(object), stored.metadata);
    if (status) await api.status(object, withTimes(object.kind, status));
  }
}

/** Makes the note of a pending write say that it was left just now, for the route's version in this cluster. */
function renewNote(policy, created) {
  const { namespace, annotations } = policy.metadata;
  const [kind, ...names] = annotations['kube-usher.io/source'].split('/');
  const route = created.get([kind, ...[namespace, ...names].slice(-2)].join('/'));
  const until = new Date(Date.now() + 40_000).toISOString();
  annotations[PENDING_WRITE] = JSON.stringify({ until, resourceVersion: route?.resourceVersion });
}

function withTimes(kind, status) {
  const time = '2026-01-01T00:00:00Z';
  const conditions = status.conditions.map((condition) => ({ ...condition, lastTransitionTime: time }));
  return { ...status, conditions, ...(kind === 'AddressFeed' && { lastChangeTime: time }) };
}
