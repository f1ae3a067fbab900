import { visit } from '../../../src/demo/sandbox/http.ts';
import { isReady, usherLaunch } from '../../../src/demo/sandbox/install.ts';

/**
 * One `usher run` process. As in a pod, its ports stay the same when it restarts. The options are `args`, `env`, and the
 * `script` that Node runs, by default this package's dist/usher.js.
 */
export class Replica {
  #workspace;
  #options;
  #runs = [];

  constructor(workspace, ports, options) {
    this.#workspace = workspace;
    this.ports = ports;
    this.#options = options;
  }

  get running() {
    return this.#runs.at(-1)?.running ?? false;
  }

  get pid() {
    return this.#current.pid;
  }

  /** Resolves to the exit status when the current run ends. */
  get exited() {
    return this.#current.exited;
  }

  /** The options add to the installation's, for this run only. With `wait`, it waits for /readyz. */
  async start({ args = [], env, script = this.#options.script, wait = true } = {}) {
    if (this.running) throw new Error('this replica is already running');
    const daemon = this.#workspace.spawn('usher', {
      ...usherLaunch(this.ports, [...(this.#options.args ?? []), ...args], script),
      env: { ...this.#options.env, ...env },
    });
    this.#runs.push(daemon);
    if (wait) await daemon.until('Usher to be ready', () => this.isReady());
  }

  /** Sends SIGTERM and returns the exit status. */
  stop() {
    return this.#current.end('SIGTERM');
  }

  async kill() {
    await this.#current.end('SIGKILL');
  }

  signal(signal) {
    this.#current.signal(signal);
  }

  async restart(options) {
    if (this.running) await this.stop();
    await this.start(options);
  }

  isReady() {
    return isReady(this.ports);
  }

  /** Standard output and error of all runs so far. */
  logs() {
    return this.#runs.map((daemon) => daemon.logs()).join('');
  }

  async metrics() {
    const { status, body } = await visit(this.ports.metrics, { path: '/metrics' });
    if (status !== 200) throw new Error(`/metrics answered ${status}`);
    return body;
  }

  get #current() {
    const daemon = this.#runs.at(-1);
    if (!daemon) throw new Error('this replica has not been started');
    return daemon;
  }
}
