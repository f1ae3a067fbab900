import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { visit } from '../../src/demo/sandbox/http.ts';
import { packagePath, waitFor } from '../../test/support/sandbox/index.js';
import { LOOPBACK } from '../../src/demo/sandbox/ports.ts';
import { untilIdle } from '../../test/support/idle.js';
import { total } from '../../test/support/metrics.js';
import { timed } from './rounds.js';
import { Server } from './server.js';

const QUIET_MS = 200;

/** The image's Node options. There is no container here, so the share of its memory limit becomes a size. */
function imageOptions() {
  const read = (file) => readFileSync(packagePath(file), 'utf8');
  const [, options] = /^ENV NODE_OPTIONS="(.+)"$/m.exec(read('Dockerfile'));
  const [, limitMiB] = /^(\d+)Mi$/.exec(load(read('webhook-config/chart/values.yaml')).resources.limits.memory);
  return options.replace(/-percentage=(\d+)/, (_, percent) => `=${Math.floor((limitMiB * percent) / 100)}`);
}

/** The built `usher run`, told only where things are. By default it takes the port that the API server calls. */
export class Usher extends Server {
  #ports;
  #measuresStalls;
  #isListening = false;

  constructor(rig, { ports = rig.installation.usher.ports, leaderElect = false, measuresStalls = false } = {}) {
    const { kubeconfig, certPath } = rig.installation;
    const args = [
      ...(rig.profiles ? ['--cpu-prof', `--cpu-prof-dir=${rig.profiles}`] : []),
      ...(measuresStalls ? ['--require', packagePath('bench/rig/stall-meter.cjs')] : []),
      packagePath('dist/usher.js'),
      'run',
      `--kubeconfig=${kubeconfig}`,
      `--webhook-cert-path=${certPath}`,
      `--webhook-bind-address=${LOOPBACK}:${ports.webhook}`,
      `--metrics-bind-address=${LOOPBACK}:${ports.metrics}`,
      `--health-probe-bind-address=${LOOPBACK}:${ports.health}`,
      '--shutdown-delay=0s',
      ...(leaderElect ? ['--leader-elect'] : []),
    ];
    super(rig, {
      name: 'usher',
      port: ports.webhook,
      path: rig.webhookPath('/guard'),
      args,
      env: { NODE_OPTIONS: imageOptions() },
    });
    this.#ports = ports;
    this.#measuresStalls = measuresStalls;
  }

  start() {
    this.#isListening = false;
    return super.start();
  }

  async isReady() {
    const { status } = await visit(this.#ports.health, { path: '/readyz' });
    // Loading the program keeps nobody waiting, so stalls count from its first answer.
    if (this.#measuresStalls && !this.#isListening) await this.longestStall();
    this.#isListening = true;
    return status === 200;
  }

  /** An orderly end releases the Lease and writes the profile. */
  stop() {
    return super.stop('SIGTERM');
  }

  /** For one that is too busy to end in order. */
  kill() {
    return super.stop();
  }

  async metrics() {
    return (await visit(this.#ports.metrics, { path: '/metrics' })).body;
  }

  async reviewsAnswered() {
    return total(await this.metrics(), 'usher_admission_total');
  }

  /** Its calls to the API server, also those that failed. */
  async requestsSent(...methods) {
    const page = await this.metrics();
    return methods.reduce((sum, method) => sum + total(page, 'rest_client_requests_total', { method }), 0);
  }

  /** The longest stall of its event loop, in milliseconds, since its first answer or the last call. Needs `measuresStalls`. */
  async longestStall() {
    const seen = this.logs().length;
    this.signal('SIGUSR2');
    const [, pair] = await waitFor('the stall meter', () => /^longest stall: (\S+)$/m.exec(this.logs().slice(seen)));
    const [clock, cpu] = JSON.parse(pair);
    return { clock, cpu };
  }

  /** Gives the milliseconds until the work was done, without those that it took to be sure. */
  async idle() {
    return (await timed(() => untilIdle([this], () => 0, { quiet: QUIET_MS, timeout: 300_000 }))) - QUIET_MS;
  }
}

/** One that can run beside others. */
export async function usherOnNewPorts(rig) {
  const port = () => rig.workspace.port();
  return new Usher(rig, { ports: { webhook: await port(), metrics: await port(), health: await port() } });
}
