// The other webhooks.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyAll, packagePath, readManifests } from '../../test/support/sandbox/index.js';
import { Server } from './server.js';
import { usherOnNewPorts } from './usher.js';

/** Each makes a webhook that is not started yet, on ports of its own. */
export const MAKERS = { Usher: usherOnNewPorts, Pepr: newPepr, 'Empty webhook': newEmptyWebhook };

function serving({ installation: { certPath } }, port) {
  return { PORT: `${port}`, SSL_CERT_PATH: join(certPath, 'tls.crt'), SSL_KEY_PATH: join(certPath, 'tls.key') };
}

export class EmptyWebhook extends Server {
  /** With `annotations`, it adds those to every object without looking at it. */
  constructor(rig, port, annotations) {
    const patch = Object.entries(annotations ?? {}).map(([key, value]) => ({
      op: 'add',
      path: `/metadata/annotations/${key.replace('/', '~1')}`,
      value,
    }));
    const env = { ...serving(rig, port), ...(annotations && { PATCH: JSON.stringify(patch) }) };
    super(rig, { name: 'empty-webhook', port, path: '/', args: [packagePath('bench/empty-webhook.js')], env });
    this.isInert = !annotations;
  }

  async reviewsAnswered() {
    return (await this.caller.call('GET', '/')).reviews;
  }
}

export async function newEmptyWebhook(rig, annotations) {
  return new EmptyWebhook(rig, await rig.workspace.port(), annotations);
}

export async function newPepr(rig) {
  const folder = packagePath('bench/pepr');
  installPackages(folder);
  await applyAll(rig.api, readManifests(join(folder, 'cluster.yaml')));
  const port = await rig.workspace.port();
  // In any other mode, Pepr needs one process to admit and a second to watch.
  const settings = { PEPR_MODE: 'dev', PEPR_API_PATH: 'bench', LOG_LEVEL: 'warn', KUBECONFIG: rig.kubeconfig };
  const env = { ...serving(rig, port), ...settings };
  return new Server(rig, { name: 'pepr', port, path: '/mutate/bench', args: [join(folder, 'module.cjs')], env });
}

function installPackages(cwd) {
  const versionIn = (file) =>
    existsSync(join(cwd, file)) && JSON.parse(readFileSync(join(cwd, file))).packages['node_modules/pepr']?.version;
  if (versionIn('node_modules/.package-lock.json') === versionIn('package-lock.json')) return;
  execSync('npm ci --ignore-scripts --no-audit --no-fund', { cwd, stdio: ['ignore', 2, 2] });
}
