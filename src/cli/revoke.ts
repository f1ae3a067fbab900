import { setTimeout as sleep } from 'node:timers/promises';
import { printable } from '../audit/cells.ts';
import { messageOf } from '../core/errors.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import { AddressList, REVOKED, type Cidr } from '../features/allowlist/index.ts';
import { plannerFor } from '../features/index.ts';
import { ConfigMap } from '../kinds/index.ts';
import type { Client } from '../kube/client.ts';
import type { ClusterFlags } from '../kube/kubeconfig.ts';
import { isRevokedIn, lineFor, type Revocation } from '../revoke/entry.ts';
import { storeRevocation } from '../revoke/store.ts';
import { waysIn, type WayIn } from '../revoke/survey.ts';
import { installedConfig, type InstalledFlags } from './installed-settings.ts';
import { Progress } from './progress.ts';
import { connect, notCheckedWarning, readSnapshot, type Snapshot } from './snapshot.ts';
import { UsageError } from './usage-error.ts';

/** The minimum pause between two reads of the cluster. After a slower read, the pause is as long as that read took. */
const POLL_MS = 250;

export interface RevokeFlags extends ClusterFlags, InstalledFlags {
  reason?: string;
  until?: Revocation['until'];
  timeout: number;
}

export async function revoke(flags: RevokeFlags, cidrs: readonly Cidr[]): Promise<number> {
  const { until, reason, timeout } = flags;
  if (until && until.time <= Date.now()) throw new UsageError(`--until ${until.text} has passed; give a later time`);
  const client = connect(flags);
  const planner = plannerFor(await installedConfig(client, flags));
  if (!planner.config.features.has('allowlist')) throw new Error('Usher runs without the feature allowlist');

  const revocation = { addresses: new AddressList(cidrs), until, reason };
  await store(client, revocation, planner);
  const { snapshot, found } = await untilEnforced(client, revocation, planner, timeout);

  const { text } = revocation.addresses;
  const pending = found.filter(({ isPending }) => isPending);
  const lasting = found.filter(({ isPending }) => !isPending);
  const exception = snapshot.forbidden.length > 0 ? ', of those that you may read' : '';
  if (pending.length === 0) print(`No list of Usher's admits ${text}${exception}.`);
  else print(`After ${timeout / 1000} s, ${lists(pending)} ${text}; check that Usher is running:`, pending);
  if (lasting.length > 0) print(`${REVOKED} does not apply to these, which still admit it:`, lasting);
  process.stderr.write(notCheckedWarning(snapshot));
  return pending.length > 0 || snapshot.forbidden.length > 0 ? 1 : 0;
}

async function store(client: Client, revocation: Revocation, planner: Planner): Promise<void> {
  const place = `${REVOKED} in ConfigMap ${planner.config.namespace}/${planner.config.providersConfigMap}`;
  const line = lineFor(revocation, Date.now());
  const { action, hasManifest } = await storeRevocation(client, revocation, line, planner).catch((error: unknown) => {
    throw new Error(`could not add ${revocation.addresses.text} to ${place}: ${messageOf(error)}`, { cause: error });
  });
  if (action === 'present') print(`${revocation.addresses.text} is already in ${place}, for at least as long.`);
  else print(`Added to ${place}${action === 'created' ? ', which did not exist and was created' : ''}:\n  ${line}`);
  if (hasManifest)
    process.stderr.write(
      'Warning: the ConfigMap is applied from a manifest. Add the line there, or a sync may undo it\n',
    );
}

/** Reads the cluster until no list of Usher's admits the addresses, or the time is up. It reads at least once. */
async function untilEnforced(
  client: Client,
  revocation: Revocation,
  planner: Planner,
  timeout: number,
): Promise<{ snapshot: Snapshot; found: WayIn[] }> {
  const { config } = planner;
  const { text } = revocation.addresses;
  const deadline = performance.now() + timeout;
  const progress = new Progress();
  try {
    for (let isFirst = true; ; isFirst = false) {
      const started = performance.now();
      const snapshot = await readSnapshot(client, config, isFirst ? progress : undefined).catch((error: unknown) => {
        throw new Error(`${text} is in ${REVOKED}, but the lists are unchecked: ${messageOf(error)}`, { cause: error });
      });
      const { view } = snapshot;
      const providers = view.get(ConfigMap, config.namespace, config.providersConfigMap);
      if (providers && !isRevokedIn(providers.data?.[REVOKED] ?? '', revocation, planner))
        throw new Error(`another edit took ${text} out of ${REVOKED} again; add it to the ConfigMap's manifest`);

      const found = waysIn(view.all(), revocation.addresses, contextFor(planner, view, Date.now()));
      const pending = found.filter(({ isPending }) => isPending);
      const now = performance.now();
      // The ConfigMap may be absent because it is being replaced. Only the new one can show whether the entry is still
      // there.
      if (!providers && now >= deadline) throw new Error(`the ConfigMap was deleted, and with it ${REVOKED}`);
      if ((providers && pending.length === 0) || now >= deadline) return { snapshot, found };
      progress.show(`Waiting: ${lists(pending)} ${text} (${Math.ceil((deadline - now) / 1000)} s left)`);
      await sleep(Math.min(Math.max(POLL_MS, now - started), deadline - now));
    }
  } finally {
    progress.clear();
  }
}

function lists({ length }: readonly WayIn[]): string {
  return length === 1 ? "1 list of Usher's still admits" : `${length} lists of Usher's still admit`;
}

function print(heading: string, found: readonly WayIn[] = []): void {
  const lines = found.map(({ subject, why }) => `  ${subject}: ${printable(why)}`);
  process.stdout.write(`${[heading, ...lines].join('\n')}\n`);
}
