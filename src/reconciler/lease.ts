// The Lease `kube-usher`. Besides electing the leader, it carries the leader's settings for the commands to read.
import { USHER } from '../core/keys.ts';
import type { Strings } from '../core/objects.ts';
import type { Client } from '../kube/client.ts';

const SETTINGS = 'kube-usher.io/settings';
/** The holder that wrote the settings. A release that publishes none leaves those of an earlier holder in place. */
const PUBLISHER = 'kube-usher.io/settings-of';
const REQUEST_MS = 4000;

export interface Lease {
  metadata: { name: string; resourceVersion?: string; annotations?: Strings };
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

/** How a replica comes to reconcile. */
export interface Leadership {
  isLeading: () => boolean;
  /** Makes the first request for the Lease, before the replica reports that it is ready. */
  enter(): Promise<void>;
  /** Runs `lead` for each term in which this replica leads, until `signal` is aborted. */
  run(lead: (until: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void>;
}

export function readLease(client: Client, namespace: string): Promise<Lease | undefined> {
  return client.find<Lease>({ path: `${collectionIn(namespace)}/${USHER}`, timeoutMs: REQUEST_MS });
}

/** Creates the Lease, or replaces the version that it was made from. */
export function writeLease(client: Client, namespace: string, lease: Lease): Promise<Lease> {
  const request = { body: lease, timeoutMs: REQUEST_MS };
  return client.call<Lease>(
    lease.metadata.resourceVersion
      ? { ...request, method: 'PUT', path: `${collectionIn(namespace)}/${USHER}` }
      : { ...request, method: 'POST', path: collectionIn(namespace) },
  );
}

/** `publisher` is empty for a replica that leads without an election. */
export function withSettings(lease: Lease | undefined, settings: string, publisher = ''): Lease {
  const annotations = { ...lease?.metadata.annotations, [SETTINGS]: settings, [PUBLISHER]: publisher };
  return { ...lease, metadata: { name: USHER, ...lease?.metadata, annotations } };
}

/** Returns undefined if the Lease's holder has published none. */
export function settingsOn({ metadata: { annotations }, spec }: Lease): string | undefined {
  const [publisher, holder] = [annotations?.[PUBLISHER], spec?.holderIdentity];
  return publisher && holder && publisher !== holder ? undefined : annotations?.[SETTINGS];
}

function collectionIn(namespace: string): string {
  return `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
}
