// Takes a cluster's objects out in a form that another cluster can be given, and puts them back.

/** Owners come before what they own. */
const KINDS = [
  ...['Namespace', 'ConfigMap', 'IngressClass', 'GatewayClass', 'Gateway', 'AppEnvConfigTemplateV2', 'GameServer'],
  ...['Pod', 'Service', 'Ingress', 'HTTPRoute', 'VirtualService', 'NetworkPolicy', 'Middleware'],
  ...['EndpointSlice', 'Endpoints'],
];

/** What each API server chooses for itself. No manifest of the scenario has these names anywhere else. */
const LOCAL_FIELDS = new Set([
  ...['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'lastTransitionTime'],
  ...['clusterIP', 'clusterIPs', 'nodePort'],
]);

/** The kinds whose status Usher writes. Other statuses are left out. */
const WITH_STATUS = ['AppEnvConfigTemplateV2'];

export const idOf = ({ kind, metadata: { namespace, name } }) => [kind, namespace, name].filter(Boolean).join('/');

export function portable({ apiVersion, kind, metadata, status, ...content }) {
  const object = { apiVersion, kind, metadata, ...content, ...(WITH_STATUS.includes(kind) && { status }) };
  return JSON.parse(JSON.stringify(object, (key, value) => (LOCAL_FIELDS.has(key) ? undefined : value)));
}

/** Every object of the users and of Usher. */
export async function storedObjects(api) {
  const lists = await Promise.all(KINDS.map((kind) => api.list(kind)));
  return lists.flat().filter(isOurs).map(portable);
}

function isOurs(object) {
  const { namespace = object.metadata.name, labels } = object.metadata;
  if (object.kind === 'ConfigMap') return object.metadata.name === 'dmz-controller';
  if (labels?.['endpointslice.kubernetes.io/managed-by']?.endsWith('.k8s.io')) return false;
  return !namespace.startsWith('kube-') && !['Namespace/default', 'Service/default/kubernetes'].includes(idOf(object));
}

/** Creates the objects, with owner references that hold the owners' new UIDs. No webhook may be installed yet. */
export async function restore(api, objects) {
  const uids = new Map();
  for (const { status, ...object } of objects) {
    const { namespace } = object.metadata;
    const ownerReferences = object.metadata.ownerReferences?.map((owner) => ({
      ...owner,
      uid: uids.get(idOf({ kind: owner.kind, metadata: { namespace, name: owner.name } })),
    }));
    const created = await api.create({ ...object, metadata: { ...object.metadata, ownerReferences } });
    uids.set(idOf(object), created.object.metadata.uid);
    if (status) await api.status(object, { ...status, conditions: status.conditions.map(withTime) });
  }
}

const withTime = (condition) => ({ ...condition, lastTransitionTime: '2026-01-01T00:00:00Z' });
