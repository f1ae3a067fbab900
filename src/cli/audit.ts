import { once } from 'node:events';
import { Conclusion, type Condition } from '../audit/conclusion.ts';
import { csv } from '../audit/csv.ts';
import { page } from '../audit/html/page.ts';
import { json } from '../audit/json.ts';
import type { ProbeRequest, Via } from '../audit/probe/requests.ts';
import type { ProbeVerdict } from '../audit/probe/results.ts';
import { probeAll } from '../audit/probe/run.ts';
import { send } from '../audit/probe/send.ts';
import { addProbe, requestsForObject } from '../audit/probed-paths.ts';
import { auditObjects, type AuditedObject, type Heading, type Row } from '../audit/report.ts';
import { table } from '../audit/table.ts';
import { kindsLeftOut, printUrl } from '../audit/url.ts';
import type { Context } from '../core/context.ts';
import { refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { contextFor } from '../core/planner.ts';
import { unreadableRevocations, type Cidr, type Url } from '../features/allowlist/index.ts';
import { plannerFor } from '../features/index.ts';
import { Namespace } from '../kinds/index.ts';
import { loadKubeConfig, type ClusterFlags } from '../kube/kubeconfig.ts';
import { collectGarbageEarly, sizeCacheFor } from './audit-memory.ts';
import { installedConfig, type InstalledFlags } from './installed-settings.ts';
import { Progress } from './progress.ts';
import { connect, notCheckedWarning, readSnapshot, resourceOf, type Snapshot } from './snapshot.ts';
import { UsageError } from './usage-error.ts';

export interface AuditFlags extends ClusterFlags, InstalledFlags {
  output: 'table' | 'json' | 'csv' | 'html';
  onlyNamespace?: string[];
  url?: Url;
  ip?: Cidr;
  failOn?: Condition[];
  probe?: boolean;
  probeVia?: Via;
  probeRate: number;
  probeTimeout: number;
  now?: number;
}

export async function audit(flags: AuditFlags): Promise<number> {
  checkUsage(flags);
  collectGarbageEarly();
  const progress = new Progress();
  const client = connect(flags);
  const config = await installedConfig(client, flags);
  const snapshot = await readSnapshot(client, config, progress, flags.onlyNamespace);
  const heading = headingFor(flags, snapshot);
  sizeCacheFor(snapshot.view);
  const context = contextFor(plannerFor(config), snapshot.view, flags.now ?? Date.now());
  const objects = selected(snapshot, flags.onlyNamespace);
  const question = { ip: flags.ip, url: flags.url, unread: snapshot.unread };
  const probes = flags.probe ? await probe(auditObjects(objects, context, question), flags, progress) : undefined;

  const conclusion = new Conclusion(unreadableRevocations(context));
  function* audited(): Generator<AuditedObject> {
    for (const each of auditObjects(objects, context, question)) {
      // JSON and CSV are written as they are made, and a terminal cannot show them together with the progress line.
      if (flags.output === 'table' || !process.stdout.isTTY) progress.show(`Checking namespace ${each.row.namespace}`);
      const verdict = probes?.get(each.object);
      if (verdict) addProbe(each, verdict, flags.probeVia);
      conclusion.add(each.row);
      yield each;
    }
    progress.clear();
  }
  // `--fail-on` fails if some kind was not read, because its objects might meet the condition.
  const isInDoubt = flags.failOn !== undefined && snapshot.forbidden.length > 0;
  const exitStatus = (): number => (isInDoubt || conclusion.fails(flags.failOn ?? []) ? 1 : 0);

  const rows = audited();
  // The program ends as soon as a reader such as `head` closes the pipe. The objects that it did not see still count.
  process.stdout.prependOnceListener('error', () => {
    while (!rows.next().done);
    process.exitCode = exitStatus();
  });
  for (const piece of report(flags, heading, rows, context))
    if (!process.stdout.write(piece)) await once(process.stdout, 'drain');

  const summary = flags.url ? conclusion.answerFor(heading, kindsLeftOut(objects)) : conclusion.summary;
  process.stderr.write(
    `${summary}\n${probes ? `${conclusion.probeSummary}\n` : ''}${conclusion.errors}${notCheckedWarning(snapshot)}`,
  );
  return exitStatus();
}

function checkUsage({ failOn, ip, probe }: AuditFlags): void {
  if (failOn?.includes('admits') && !ip) throw new UsageError('--fail-on admits needs --ip');
  if (failOn?.includes('unreachable') && !probe) throw new UsageError('--fail-on unreachable needs --probe');
  if (probe && ip && ip.first !== ip.last)
    throw new UsageError("with --probe, --ip is this machine's address as the proxy sees it, and cannot be a range");
}

function headingFor(flags: AuditFlags, { forbidden }: Snapshot): Heading {
  const { ip, url, now, onlyNamespace } = flags;
  const server = new URL(loadKubeConfig(flags).getCurrentCluster()?.server ?? '');
  return {
    time: new Date().toISOString(),
    // The address may hold a password, which `origin` leaves out.
    cluster: server.origin + server.pathname.replace(/\/$/, ''),
    now: now === undefined ? undefined : new Date(now).toISOString(),
    onlyNamespaces: onlyNamespace,
    url: url && printUrl(url),
    ip: ip && (ip.first === ip.last ? ip.text.split('/')[0] : ip.text),
    notChecked: forbidden.map(resourceOf),
  };
}

/** A misspelt namespace is an error, since its empty report would pass every check. */
function selected({ view, unread }: Snapshot, namespaces?: readonly string[]): KubeObject[] {
  const missing = namespaces?.find(
    (name) => unread.get(Namespace)?.has(name) !== false && !view.get(Namespace, '', name),
  );
  if (missing !== undefined) throw new Error(`--only-namespace: the cluster has no namespace ${missing}`);
  return view.all().filter((object) => namespaces?.includes(refOf(object).namespace) ?? true);
}

async function probe(
  audited: Iterable<AuditedObject>,
  { probeVia, probeRate, probeTimeout }: AuditFlags,
  progress: Progress,
): Promise<Map<KubeObject, ProbeVerdict>> {
  const requests = new Map<KubeObject, ProbeRequest[]>();
  for (const each of audited) {
    const own = requestsForObject(each, probeVia);
    if (own.length > 0) requests.set(each.object, own);
  }
  const verdicts = await probeAll(requests, {
    requestsPerSecond: probeRate,
    timeoutMs: probeTimeout,
    send: (request, signal) => send(request, probeVia, signal),
    onProgress: (done, total) => progress.show(`Probing: ${done} of ${total} requests`),
  });
  progress.clear();
  return verdicts;
}

function report(
  flags: AuditFlags,
  heading: Heading,
  audited: Iterable<AuditedObject>,
  context: Context,
): Iterable<string> {
  const withProbe = flags.probe ?? false;
  switch (flags.output) {
    case 'table':
      return [table(rowsOf(audited), process.stdout.isTTY && process.stdout.hasColors(), withProbe)];
    case 'json':
      return json(heading, rowsOf(audited));
    case 'csv':
      return csv(heading, rowsOf(audited), withProbe);
    case 'html':
      return [page(heading, audited, context)];
  }
}

function* rowsOf(audited: Iterable<AuditedObject>): Generator<Row> {
  for (const { row } of audited) yield row;
}
