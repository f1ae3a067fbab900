import { auditRows, needsAttention } from '../audit/report.ts';
import { summary, table } from '../audit/table.ts';
import { makesRoutes, type Config, type FeatureName } from '../core/config.ts';
import { messageOf } from '../core/errors.ts';
import type { Kind } from '../core/kind.ts';
import { MemoryView } from '../core/memory-view.ts';
import { contextFor } from '../core/planner.ts';
import type { Cidr } from '../features/allowlist/index.ts';
import { plannerFor } from '../features/index.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Client } from '../kube/client.ts';
import { Credentials } from '../kube/credentials.ts';
import { loadKubeConfig, type ClusterFlags } from '../kube/kubeconfig.ts';
import { listAll } from '../kube/list.ts';
import { RetryingClient } from '../kube/retrying-client.ts';
import { configFrom, type ConfigFlags } from './flags.ts';

export interface AuditFlags extends ClusterFlags, ConfigFlags {
  ip?: Cidr;
  output: 'table' | 'json';
  now?: number;
}

export async function audit(flags: AuditFlags): Promise<number> {
  const config = configFrom(flags);
  const view = await snapshot(new RetryingClient(new Credentials(() => loadKubeConfig(flags))), config);
  const rows = auditRows(view.all(), contextFor(plannerFor(config), view, flags.now ?? Date.now()), flags.ip);

  if (flags.output === 'json') {
    process.stdout.write(`${JSON.stringify({ ip: flags.ip?.text.split('/')[0], objects: rows }, undefined, 2)}\n`);
  } else {
    if (rows.length > 0) process.stdout.write(table(rows, process.stdout.isTTY && process.stdout.hasColors()));
    process.stderr.write(`${summary(rows)}\n`);
  }
  return rows.some(needsAttention) ? 1 : 0;
}

/** Reads what allowlists and routes depend on, and nothing else. */
async function snapshot(client: Client, config: Config): Promise<MemoryView> {
  const features = new Set<FeatureName>(makesRoutes(config) ? ['allowlist', 'routes'] : ['allowlist']);
  const unserved = new Set<Kind>();
  const view = new MemoryView([], { unserved });
  for (const { kind, selector } of plannerFor({ ...config, features }).features.watches) {
    const list = await listAll(client, kind, selector).catch((error: unknown) => {
      const remedy = hasCode(error, 403)
        ? 'an audit needs the right to list them in every namespace'
        : 'check the kubeconfig and the connection';
      throw new Error(`cannot list ${kind.plural} (${messageOf(error)}); ${remedy}`, { cause: error });
    });
    if (!list) unserved.add(kind);
    for (const object of list?.objects ?? []) view.set(object);
  }
  return view;
}
