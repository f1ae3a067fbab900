import { setTimeout as sleep } from 'node:timers/promises';
import { printable } from '../audit/cells.ts';
import type { Context } from '../core/context.ts';
import { messageOf } from '../core/errors.ts';
import type { MemoryView } from '../core/memory-view.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import {
  AddressList,
  FAMILIES,
  resolve,
  REVOCATIONS_CONFIG_MAP,
  REVOKED,
  type Cidr,
} from '../features/allowlist/index.ts';
import { plannerFor } from '../features/index.ts';
import { ConfigMap } from '../kinds/index.ts';
import type { Client } from '../kube/client.ts';
import type { ClusterFlags } from '../kube/kubeconfig.ts';
import { isRevokedIn, lineFor, withLine, withoutEntries, type Revocation } from '../revoke/entry.ts';
import { editRevocations, type Edit } from '../revoke/store.ts';
import { awaitingReturn, stillRevoked, waysIn, type Holdout } from '../revoke/survey.ts';
import { installedConfig, type InstalledFlags } from './installed-settings.ts';
import { Progress } from './progress.ts';
import { connect, notCheckedWarning, readSnapshot, type Snapshot } from './snapshot.ts';
import { UsageError } from './usage-error.ts';

/** The minimum pause between two reads of the cluster. After a slower read, the pause is as long as that read took. */
const POLL_MS = 250;

export interface RevokeFlags extends ClusterFlags, InstalledFlags {
  reason?: string;
  until?: Revocation['until'];
  undo?: boolean;
  dryRun?: boolean;
  timeout: number;
}

/** One run of the command. */
interface Run {
  client: Client;
  planner: Planner;
  flags: RevokeFlags;
  revocation: Revocation;
  /** What is revoked, and where, for messages. */
  what: string;
  place: string;
}

export async function revoke(flags: RevokeFlags, subject: readonly Cidr[] | string): Promise<number> {
  const { until, reason } = flags;
  if (until && until.time <= Date.now()) throw new UsageError(`--until ${until.text} has passed; give a later time`);
  const client = connect(flags);
  const planner = plannerFor(await installedConfig(client, flags));
  const { config } = planner;
  if (!config.features.has('allowlist')) throw new Error('Usher runs without the feature allowlist');

  const provider = typeof subject === 'string' ? subject : undefined;
  const addresses =
    typeof subject === 'string' ? await addressesOfProvider(subject, client, planner, flags) : new AddressList(subject);
  const run = {
    client,
    planner,
    flags,
    revocation: { addresses, provider, until, reason },
    what: provider === undefined ? addresses.text : `provider ${provider}`,
    place: `${REVOKED} in ConfigMap ${config.namespace}/${REVOCATIONS_CONFIG_MAP}`,
  };
  return flags.undo ? undo(run) : add(run);
}

async function addressesOfProvider(
  name: string,
  client: Client,
  planner: Planner,
  flags: RevokeFlags,
): Promise<AddressList> {
  const { view } = await readSnapshot(client, planner.config);
  const { evaluation } = resolve({ key: 'revoke', text: `include ${name}` }, '', contextFor(planner, view, Date.now()));
  // A revocation can be taken back after its provider has gone.
  if (flags.undo) return evaluation.list;
  if (!evaluation.steps[0]?.named)
    throw new UsageError(`no cluster-wide provider or fetched feed is named ${name}; give such a name, or an address`);
  if (evaluation.isIncomplete) throw new Error(`not all of ${name} can be read; correct it, or revoke its addresses`);
  if (FAMILIES.some((family) => evaluation.list.contains(family)))
    throw new UsageError(`${name} holds a whole address family, so that would shut everyone out`);
  return evaluation.list;
}

async function add(run: Run): Promise<number> {
  const { planner, revocation, what, place } = run;
  const { dryRun, timeout } = run.flags;
  const line = lineFor(revocation, Date.now());
  const isAdded = await edit(run, (text) =>
    isRevokedIn(text, revocation, planner) ? text : withLine(text, line, revocation, planner),
  );
  if (isAdded) print(`${dryRun ? 'Would add' : 'Added'} to ${place}:\n  ${line}`);
  else print(`${what} is already in ${place}, for at least as long.`);

  const { snapshot, found } = await untilSettled(run, (view, context) => {
    const stored = view.get(ConfigMap, planner.config.namespace, REVOCATIONS_CONFIG_MAP)?.data?.[REVOKED];
    if (!dryRun && !isRevokedIn(stored ?? '', revocation, planner))
      throw new Error(`another edit took ${what} out of ${place} again`);
    return waysIn(view.all(), revocation.addresses, context);
  });
  const pending = found.filter(({ isPending }) => isPending);
  const lasting = found.filter(({ isPending }) => !isPending);
  const exception = snapshot.forbidden.length > 0 ? ', of those that you may read' : '';
  if (pending.length === 0) print(`No list of Usher's admits ${what}${exception}.`);
  else if (dryRun) print('These would lose it:', pending, "Usher's list");
  else print(`After ${timeout / 1000} s, ${lists(pending)} ${what}; check that Usher is running:`, pending);
  if (lasting.length > 0) print(`${REVOKED} does not apply to these, which still admit it:`, lasting);
  process.stderr.write(notCheckedWarning(snapshot));
  return (pending.length > 0 && !dryRun) || snapshot.forbidden.length > 0 ? 1 : 0;
}

async function undo(run: Run): Promise<number> {
  const { planner, revocation, what, place } = run;
  const { dryRun, timeout } = run.flags;
  let rest = '';
  const isRemoved = await edit(run, (text) => (rest = withoutEntries(text, revocation)));
  if (isRemoved) print(`${dryRun ? 'Would remove' : 'Removed'} ${what} from ${place}.`);
  else print(`${what} has no entry of its own in ${place}.`);

  // A dry run has stored nothing, so the lists are judged as if it had.
  const metadata = { namespace: planner.config.namespace, name: REVOCATIONS_CONFIG_MAP };
  const edited: ConfigMap = { ...ConfigMap.type, metadata, data: { [REVOKED]: rest } };
  const { snapshot, found } = await untilSettled(run, (view, context) => {
    if (dryRun) view.set(edited);
    return awaitingReturn(view.all(), revocation.addresses, context);
  });
  if (found.length > 0)
    print(dryRun ? 'These would admit it again:' : `After ${timeout / 1000} s, check that Usher is running:`, found);
  const remaining = stillRevoked(revocation.addresses, contextFor(planner, snapshot.view, Date.now()));
  for (const message of remaining) print(message);
  process.stderr.write(notCheckedWarning(snapshot));
  return (found.length > 0 && !dryRun) || remaining.length > 0 || snapshot.forbidden.length > 0 ? 1 : 0;
}

async function edit({ client, planner, flags, place }: Run, apply: Edit['apply']): Promise<boolean> {
  const { namespace } = planner.config;
  return editRevocations(client, { namespace, dryRun: flags.dryRun ?? false, apply }).catch((error: unknown) => {
    throw new Error(`could not edit ${place}: ${messageOf(error)}`, { cause: error });
  });
}

/** Reads the cluster until the survey finds nothing pending, or the time is up. A dry run reads it once. */
async function untilSettled(
  { client, planner, flags, what }: Run,
  survey: (view: MemoryView, context: Context) => Holdout[],
): Promise<{ snapshot: Snapshot; found: Holdout[] }> {
  const deadline = performance.now() + (flags.dryRun ? 0 : flags.timeout);
  const progress = new Progress();
  try {
    for (let isFirst = true; ; isFirst = false) {
      const started = performance.now();
      const snapshot = await readSnapshot(client, planner.config, isFirst ? progress : undefined).catch(
        (error: unknown) => {
          throw new Error(`the lists are unchecked: ${messageOf(error)}`, { cause: error });
        },
      );
      const found = survey(snapshot.view, contextFor(planner, snapshot.view, Date.now()));
      const pending = found.filter(({ isPending }) => isPending);
      const now = performance.now();
      if (pending.length === 0 || now >= deadline) return { snapshot, found };
      const awaited = flags.undo ? `not every list has ${what} back` : `${lists(pending)} ${what}`;
      progress.show(`Waiting: ${awaited} (${Math.ceil((deadline - now) / 1000)} s left)`);
      await sleep(Math.min(Math.max(POLL_MS, now - started), deadline - now));
    }
  } finally {
    progress.clear();
  }
}

function lists({ length }: readonly Holdout[]): string {
  return length === 1 ? "1 list of Usher's still admits" : `${length} lists of Usher's still admit`;
}

function print(heading: string, found: readonly Holdout[] = [], commonCause?: string): void {
  const lines = found.map(({ subject, why }) => `  ${subject}: ${printable(commonCause ?? why)}`);
  process.stdout.write(`${[heading, ...lines].join('\n')}\n`);
}
