// Every label and annotation in Usher's own prefix. These names are public, and clusters store them.
export const PREFIX = 'kube-usher.io/';

/** Annotations that users write. */
export const ANNOTATION = {
  allow: 'kube-usher.io/allow',
  allowPaths: 'kube-usher.io/allow-paths',
  allowAtMost: 'kube-usher.io/allow-at-most',
  via: 'kube-usher.io/via',
  nodePorts: 'kube-usher.io/node-ports',
  dialect: 'kube-usher.io/dialect',
  sslPassthrough: 'kube-usher.io/ssl-passthrough',
  targetPort: 'kube-usher.io/target-port',
  ports: 'kube-usher.io/ports',
  serviceType: 'kube-usher.io/service-type',
  route: 'kube-usher.io/route',
  host: 'kube-usher.io/host',
  path: 'kube-usher.io/path',
  stripPrefix: 'kube-usher.io/strip-prefix',
  gateway: 'kube-usher.io/gateway',
  listener: 'kube-usher.io/listener',
  timeout: 'kube-usher.io/timeout',
  port: 'kube-usher.io/port',
  split: 'kube-usher.io/split',
  ingressClass: 'kube-usher.io/ingress-class',
  tlsSecret: 'kube-usher.io/tls-secret',
  routeAnnotations: 'kube-usher.io/route-annotations',
  reservedHosts: 'kube-usher.io/reserved-hosts',
  copyTo: 'kube-usher.io/copy-to',
} as const;

/** Annotations that Usher writes. */
export const RECORD = {
  /** The outputs that hold an allowlist of Usher's, separated by commas. */
  managedKeys: 'kube-usher.io/managed-keys',
  /** The paths that have lists of their own, on the route or, where it records nothing, on its policy objects. */
  managedPaths: 'kube-usher.io/managed-paths',
  /** The object had a hand-written list when Usher took it over. */
  adopted: 'kube-usher.io/adopted',
  /** On a generated route: its request is a copy of its Namespace's. */
  inherited: 'kube-usher.io/inherited',
  /** A hash of each such list, separated by commas. */
  adoptedLists: 'kube-usher.io/adopted-lists',
  /** As JSON, by output: the hand-written lists that Usher has replaced in a private Namespace. */
  replacedLists: 'kube-usher.io/replaced-lists',
  /** A line for each output: its key, a hash of its list, and the manual entries that `_revoked` has cut out of it. */
  revokedEntries: 'kube-usher.io/revoked-entries',
  /** As JSON, on a policy object: it was prepared for a write that is not stored yet. */
  pendingWrite: 'kube-usher.io/pending-write',
  /** What a generated object was made for: `Kind/name` in the object's own namespace, or `Kind/namespace/name`. */
  source: 'kube-usher.io/source',
  /** The annotations that a generated object has from its source, separated by commas. */
  generatedKeys: 'kube-usher.io/generated-keys',
  /** As JSON: the kind, gateways, hosts and path that a generated route holds, or the Service that another waits for. */
  claim: 'kube-usher.io/claim',
  /** A pod's own id (empty for none) while its GameServer's takes its place. */
  ownId: 'kube-usher.io/own-id',
  /** As JSON, on an allocated GameServer: the id and the settings that it had before. */
  beforeAllocation: 'kube-usher.io/before-allocation',
  /** On a GameServer: the time of the allocation whose id and settings Usher has removed. */
  released: 'kube-usher.io/released',
  /** On a game's Service: the ports of the node by which clients get around its allowlist. */
  hostPorts: 'kube-usher.io/host-ports',
  /** The Service that an endpoint copy follows, as `namespace/name`. */
  copiedFrom: 'kube-usher.io/copied-from',
  /** On the webhook configuration: the flags of these names, which its selectors were made for. */
  privateByDefault: 'kube-usher.io/private-by-default',
  privateExcept: 'kube-usher.io/private-except',
  url: 'kube-usher.io/url',
  publicUrl: 'kube-usher.io/public-url',
  /** The address of a pod's LoadBalancer. */
  address: 'kube-usher.io/address',
} as const;

export const LABEL = {
  private: 'kube-usher.io/private',
  expose: 'kube-usher.io/expose',
  routeReady: 'kube-usher.io/route-ready',
} as const;

/** A pod's id, as a label or an annotation. */
export const SYNTH = 'synth';

/** How the name of every policy object that Usher generates starts. */
export const POLICY_NAME_PREFIX = 'usher-allow-';

/** Where a plain `kubectl apply` keeps its copy of the manifest. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export const MANAGED_BY = 'app.kubernetes.io/managed-by';
export const USHER = 'kube-usher';
