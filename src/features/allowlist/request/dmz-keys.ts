/** dmz-controller's request keys, each with the key that records the entries it manages. */
export const DMZ_KEYS = [
  { request: 'armesto.net/ingress-providers', record: 'armesto.net/dmz-controller-managed-cidr' },
  { request: 'armesto.net/ingress', record: 'dmz-controller' },
] as const;

/** The annotation in which dmz-controller wrote the list. */
export const DMZ_OUTPUT = 'ingress.kubernetes.io/whitelist-source-range';
