// Edits `_revoked` in the revocations' own ConfigMap.
import { setTimeout as sleep } from 'node:timers/promises';
import { REVOCATIONS_CONFIG_MAP, REVOKED } from '../features/allowlist/index.ts';
import { ConfigMap } from '../kinds/index.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Client } from '../kube/client.ts';
import { pathOf } from '../kube/paths.ts';

const MAX_ATTEMPTS = 50;

export interface Edit {
  /** Usher's namespace. */
  namespace: string;
  /** The API server checks the write, and stores nothing. */
  dryRun: boolean;
  apply(text: string): string;
}

/**
 * Returns whether the edit changes the text. Each write is conditional on the version that was read, so an edit made at
 * the same time is never lost.
 */
export async function editRevocations(client: Client, edit: Edit): Promise<boolean> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await tryToEdit(client, edit);
    } catch (error) {
      const isRace = hasCode(error, 409) || (hasCode(error, 404) && !error.message.startsWith('namespaces '));
      if (!isRace || attempt === MAX_ATTEMPTS) throw error;
      await sleep(Math.random() * 10 * attempt);
    }
  }
}

async function tryToEdit(client: Client, edit: Edit): Promise<boolean> {
  const { namespace } = edit;
  const ref = { namespace, name: REVOCATIONS_CONFIG_MAP };
  const path = pathOf(ConfigMap, ref);
  const stored: ConfigMap | undefined = await client.find({ path });
  const text = stored?.data?.[REVOKED] ?? '';
  const data = { [REVOKED]: edit.apply(text) };
  if (data[REVOKED] === text) return false;

  const query = `?fieldManager=usher-revoke${edit.dryRun ? '&dryRun=All' : ''}`;
  if (stored) {
    const { resourceVersion } = stored.metadata;
    await client.call({ method: 'PATCH', path: path + query, body: { metadata: { resourceVersion }, data } });
  } else {
    const body = { ...ConfigMap.type, metadata: ref, data };
    await client.call({ method: 'POST', path: pathOf(ConfigMap, { namespace }) + query, body });
  }
  return true;
}
