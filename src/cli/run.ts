import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createApp } from '../admission/app.ts';
import { ServingCertificate } from '../admission/certificate.ts';
import { PathSecrets } from '../admission/path-secrets.ts';
import { Reviewer } from '../admission/reviewer.ts';
import { webhookServer } from '../admission/server.ts';
import { STATES, wayInThrough } from '../audit/ways-in.ts';
import { WebhookConfiguration } from '../core/install.ts';
import { RECORD, USHER } from '../core/keys.ts';
import { annotation } from '../core/metadata.ts';
import type { Planner } from '../core/planner.ts';
import { plannerFor } from '../features/index.ts';
import { Fetcher } from '../feeds/fetcher.ts';
import { Caches } from '../kube/caches.ts';
import { Client } from '../kube/client.ts';
import { ClusterView } from '../kube/cluster-view.ts';
import { Credentials } from '../kube/credentials.ts';
import { loadKubeConfig, podNamespace, type ClusterFlags } from '../kube/kubeconfig.ts';
import type { Census } from '../reconciler/census.ts';
import { Election } from '../reconciler/election.ts';
import type { Leadership } from '../reconciler/lease.ts';
import { Reconciler, type ReconcilerOptions } from '../reconciler/reconciler.ts';
import { SoleLeader } from '../reconciler/sole-leader.ts';
import { createLogger } from '../telemetry/log.ts';
import { Metrics } from '../telemetry/metrics.ts';
import { metricsServer, probeServer } from '../telemetry/servers.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { configFrom, type ConfigFlags } from './flags.ts';
import { settingsToPublish } from './installed-settings.ts';
import { listen } from './listen.ts';
import { releaseStartupMemory } from './startup-memory.ts';
import type { BindAddress } from './values.ts';

export interface RunFlags extends ClusterFlags, ConfigFlags {
  webhookBindAddress: BindAddress;
  webhookCertPath: string;
  webhookClientCa?: string;
  metricsBindAddress: BindAddress | false;
  healthProbeBindAddress: BindAddress | false;
  leaderElect: boolean;
  shutdownDelay: number;
  watchTimeout: number;
  logLevel: string;
  flagTexts: ReadonlyMap<string, string>;
}

interface Parts extends Telemetry {
  planner: Planner;
  client: Client;
  caches: Caches;
}

const NOT_PRIVATE_BY_DEFAULT =
  "the webhook configuration does not select what --private-by-default closes, so new objects are open at first; set the chart's privateByDefault";

export async function run(flags: RunFlags): Promise<never> {
  const stopping = stopSignal();
  const stopped = once(stopping, 'abort');
  const parts = assemble(flags);
  const { planner, client, caches, log, metrics } = parts;
  const { config, features } = planner;

  let synced = false;
  const unready = (): string | undefined =>
    stopping.aborted ? 'shutting down' : synced ? undefined : 'the caches are not synced';
  // Endpoint copies alone need no webhook.
  const hasWebhook = [...config.features].some((feature) => feature !== 'endpoints');
  const secrets = hasWebhook ? new PathSecrets(caches, client, log) : undefined;
  const closeWebhook = secrets && (await serveWebhook(flags, parts, secrets, stopping));
  await listen(metricsServer(metrics), flags.metricsBindAddress, '--metrics-bind-address');
  await listen(probeServer(unready), flags.healthProbeBindAddress, '--health-probe-bind-address');

  await Promise.race([caches.start([...features.watches, ...(secrets ? [secrets.watch] : [])]), stopped]);
  if (!stopping.aborted) {
    secrets?.start();
    if (config.privateByDefault !== undefined && !webhookIsPrivateByDefault(parts)) log.warn(NOT_PRIVATE_BY_DEFAULT);
    const settings = settingsToPublish(flags.flagTexts);
    const leadership = new (flags.leaderElect ? Election : SoleLeader)(client, config.namespace, log, settings);
    await leadership.enter();
    releaseStartupMemory();
    synced = true;
    log.info({ namespace: config.namespace, features: [...config.features] }, 'ready');
    // The Lease is handed over at once, while admission goes on until the API server has stopped calling.
    const drained = stopped.then(async () => {
      log.info('shutting down');
      if (closeWebhook) await sleep(flags.shutdownDelay);
    });
    await Promise.all([reconcile(parts, leadership, stopping), drained]);
  }
  await closeWebhook?.();
  // Watches and the probes may simply end with the process.
  process.exit(0);
}

function assemble(flags: RunFlags): Parts {
  const telemetry = { log: createLogger(flags.logLevel), metrics: new Metrics() };
  const client = new Client(new Credentials(() => loadKubeConfig(flags)), (labels) =>
    telemetry.metrics.requests.inc(labels),
  );
  return {
    ...telemetry,
    planner: plannerFor({ ...configFrom(flags, podNamespace()), seesInstall: flags.features.has('allowlist') }),
    client,
    caches: new Caches(client, flags.watchTimeout, telemetry),
  };
}

/** This is no reason to exit, since an upgrade may start a replica before it changes the webhook configuration. */
function webhookIsPrivateByDefault({ caches, client }: Parts): boolean {
  const install = new ClusterView(caches, client).get(WebhookConfiguration, '', USHER);
  return annotation(install, RECORD.privateByDefault) !== undefined;
}

/** Returns the function that stops it. */
async function serveWebhook(
  flags: RunFlags,
  parts: Parts,
  secrets: PathSecrets,
  stopping: AbortSignal,
): Promise<() => Promise<void>> {
  const { planner, caches, client, metrics } = parts;
  const reviewer = new Reviewer(planner, caches, client, parts);
  const app = createApp({
    acceptsSecret: (secret) => secrets.accepts(secret),
    review: (review, failsClosed) => reviewer.review(review, failsClosed),
    isDraining: () => stopping.aborted,
    metrics,
  });
  const certificate = new ServingCertificate(flags.webhookCertPath, parts, flags.webhookClientCa);
  const server = webhookServer(app, certificate, parts.log);
  return listen(server, flags.webhookBindAddress, '--webhook-bind-address');
}

async function reconcile(parts: Parts, leadership: Leadership, stopping: AbortSignal): Promise<void> {
  const { isLeading } = leadership;
  parts.metrics.onScrape(() => parts.metrics.leader.set({ name: USHER }, Number(isLeading())));
  const alongside: ReconcilerOptions['alongside'] = (writer, until) => new Fetcher({ ...parts, writer }).run(until);
  const census = parts.planner.config.features.has('allowlist') ? waysIn(parts) : undefined;
  const lead = (until: AbortSignal): Promise<void> =>
    new Reconciler({ ...parts, isLeading, census, alongside }).run(until);
  await leadership.run(lead, stopping);
}

/** Judges each object as the audit does, so that the two agree. */
function waysIn({ metrics }: Parts): Census {
  return {
    gauge: metrics.waysIn,
    states: STATES,
    stateOf(object, context) {
      const way = wayInThrough(object, context);
      // A solver comes with each renewal of a certificate, and must not set off the alert.
      return way?.isSolver ? undefined : way?.state;
    },
  };
}

/** Aborted by the first SIGTERM or SIGINT. A second of the same sort ends the process at once. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => controller.abort());
  return controller.signal;
}
