import { auditRows, needsAttention } from '../audit/report.ts';
import { summary, table } from '../audit/table.ts';
import { contextFor } from '../core/planner.ts';
import type { Cidr } from '../features/allowlist/index.ts';
import { plannerFor } from '../features/index.ts';
import type { ClusterFlags } from '../kube/kubeconfig.ts';
import { installedConfig, type InstalledFlags } from './installed-settings.ts';
import { Progress } from './progress.ts';
import { connect, notCheckedWarning, readSnapshot } from './snapshot.ts';

export interface AuditFlags extends ClusterFlags, InstalledFlags {
  ip?: Cidr;
  output: 'table' | 'json';
  now?: number;
}

export async function audit(flags: AuditFlags): Promise<number> {
  const client = connect(flags);
  const config = await installedConfig(client, flags);
  const snapshot = await readSnapshot(client, config, new Progress());
  const { view } = snapshot;
  const rows = auditRows(view.all(), contextFor(plannerFor(config), view, flags.now ?? Date.now()), flags.ip);

  if (flags.output === 'json') {
    process.stdout.write(`${JSON.stringify({ ip: flags.ip?.text.split('/')[0], objects: rows }, undefined, 2)}\n`);
  } else {
    if (rows.length > 0) process.stdout.write(table(rows, process.stdout.isTTY && process.stdout.hasColors()));
    process.stderr.write(`${summary(rows)}\n`);
  }
  process.stderr.write(notCheckedWarning(snapshot));
  return rows.some(needsAttention) ? 1 : 0;
}
