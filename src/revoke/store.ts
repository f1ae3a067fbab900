// Writes a revocation into the cluster-wide providers.
import { setTimeout as sleep } from 'node:timers/promises';
import { LAST_APPLIED } from '../core/keys.ts';
import { annotation } from '../core/metadata.ts';
import type { Planner } from '../core/planner.ts';
import { REVOKED } from '../features/allowlist/index.ts';
import { ConfigMap } from '../kinds/index.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Client } from '../kube/client.ts';
import { pathOf } from '../kube/paths.ts';
import { isRevokedIn, withLine, type Revocation } from './entry.ts';

const MANAGER = '?fieldManager=usher-revoke';
const MAX_ATTEMPTS = 50;
/**
 * `kubectl replace --force` deletes the ConfigMap and creates it again. If Usher created it in between, that command
 * would fail and every provider would be lost.
 */
const RECREATION_MS = 2000;

export interface Stored {
  action: 'added' | 'created' | 'present';
  /** The ConfigMap comes from a manifest, which may take the entry out when it is next applied. */
  hasManifest: boolean;
}

/** Each write is conditional on the version that was read, so an edit made at the same time is never lost. */
export async function storeRevocation(
  client: Client,
  revocation: Revocation,
  line: string,
  planner: Planner,
): Promise<Stored> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await tryToStore(client, revocation, line, planner);
    } catch (error) {
      const isRace = hasCode(error, 409) || (hasCode(error, 404) && !error.message.startsWith('namespaces '));
      if (!isRace || attempt === MAX_ATTEMPTS) throw error;
      await sleep(Math.random() * 10 * attempt);
    }
  }
}

async function tryToStore(client: Client, revocation: Revocation, line: string, planner: Planner): Promise<Stored> {
  const { namespace, providersConfigMap: name } = planner.config;
  const path = pathOf(ConfigMap, { namespace, name });
  const read = (): Promise<ConfigMap | undefined> => client.find({ path });
  const stored = (await read()) ?? (await sleep(RECREATION_MS).then(read));
  const text = stored?.data?.[REVOKED] ?? '';
  if (isRevokedIn(text, revocation, planner)) return { action: 'present', hasManifest: false };

  const data = { [REVOKED]: withLine(text, line, revocation, planner) };
  if (!stored) {
    const body = { ...ConfigMap.type, metadata: { namespace, name }, data };
    await client.call({ method: 'POST', path: pathOf(ConfigMap, { namespace }) + MANAGER, body });
    return { action: 'created', hasManifest: false };
  }
  const { resourceVersion, managedFields = [] } = stored.metadata;
  await client.call({ method: 'PATCH', path: path + MANAGER, body: { metadata: { resourceVersion }, data } });
  const marks = [LAST_APPLIED, 'meta.helm.sh/release-name'];
  const hasManifest =
    managedFields.some(({ operation }) => operation === 'Apply') || marks.some((key) => annotation(stored, key));
  return { action: 'added', hasManifest };
}
