/** A Namespace, and the manifests moved into it. */
export const within = (name, metadata, manifests) => [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name, ...metadata } },
  ...manifests.map((manifest) => ({ ...manifest, metadata: { ...manifest.metadata, namespace: name } })),
];
