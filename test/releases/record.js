import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { stringify } from 'yaml';
import { startFeedServer } from '../../src/demo/sandbox/feed-server.ts';
import { installUsher, packagePath, readManifests, startSandbox } from '../support/sandbox/index.js';
import { crdsOf } from '../support/crds.js';
import { untilIdle, writesIn } from '../support/idle.js';
import * as offered from './offered.js';
import { leavePendingWrites } from './pending-writes.js';
import { CRDS, playScenario } from './scenario.js';
import { storedObjects } from './stored.js';

/** Runs a built checkout against the scenario, and writes what it stored and what it offers. Returns the folder. */
export async function record(checkout) {
  const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
  const folder = packagePath(`test/releases/${version}`);
  const manifests = [...CRDS.flatMap(crdsOf), ...readManifests(join(checkout, 'webhook-config/crd.yaml'))];
  const sandbox = await startSandbox({ manifests, audit: true, controllerManager: false });
  try {
    const release = { manifests: offered.manifestsOf(checkout), script: offered.commandOf(checkout) };
    const feedServer = await startFeedServer(sandbox.workspace);
    const { usher } = await installUsher(sandbox, { ...release, env: { NODE_EXTRA_CA_CERTS: feedServer.caFile } });
    const idle = () => untilIdle([usher], () => writesIn(sandbox.audit.requests()).length);
    await playScenario(sandbox.api, idle, feedServer);

    // Only the problems that last are recorded, which are those that a restart reports again.
    await usher.stop();
    for (const event of await sandbox.api.list('Event', { apiVersion: 'v1' })) await sandbox.api.delete(event);
    await usher.start();
    await idle();

    mkdirSync(folder, { recursive: true });
    await write(join(folder, 'offered.yaml'), [
      {
        flags: await offered.flagsOf(checkout),
        chartValues: offered.chartValuesOf(checkout),
        webhookPaths: offered.webhookPathsOf(checkout),
        reasons: offered.reasonsOf(checkout),
        metrics: offered.metricsOf(checkout, await usher.metrics()),
        problems: await offered.problemsIn(sandbox.api, offered.reasonsOf(checkout)),
        audit: await offered.auditOf(checkout, sandbox.kubeconfig),
      },
    ]);
    await leavePendingWrites(sandbox.api, idle);
    await write(join(folder, 'stored.yaml'), await storedObjects(sandbox.api));
    return folder;
  } finally {
    await sandbox.stop();
  }
}

async function write(filepath, documents) {
  const header =
    '# Recorded by scripts/record-release.js. Do not edit it: list intended changes in ../corrections.js.\n';
  const text = header + documents.map((document) => stringify(document, { lineWidth: 0 })).join('---\n');
  writeFileSync(filepath, await format(text, { ...(await resolveConfig(filepath)), filepath }));
}
