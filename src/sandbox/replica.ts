import type { Daemon } from './daemon.ts';
import { visit } from './http.ts';
import { packagePath } from './manifests.ts';
import { LOOPBACK } from './ports.ts';
import type { Workspace } from './workspace.ts';

export interface ReplicaOptions {
  /** More flags for `usher run`. They come last, so they override the sandbox's own. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
  /** The script that Node runs. Default: this package's dist/usher.js. */
  script?: string;
}

export interface StartOptions extends ReplicaOptions {
  /** Wait for /readyz. Default: true. */
  wait?: boolean;
}

export interface Ports {
  webhook: number;
  metrics: number;
  health: number;
}

/** One `usher run` process. As in a pod, its ports stay the same when it restarts. */
export class Replica {
  readonly ports: Ports;
  readonly #workspace: Workspace;
  readonly #options: ReplicaOptions;
  readonly #runs: Daemon[] = [];

  constructor(workspace: Workspace, ports: Ports, options: ReplicaOptions) {
    this.#workspace = workspace;
    this.ports = ports;
    this.#options = options;
  }

  get running(): boolean {
    return this.#runs.at(-1)?.running ?? false;
  }

  get pid(): number | undefined {
    return this.#current.pid;
  }

  /** Resolves to the exit status when the current run ends. */
  get exited(): Promise<number | null> {
    return this.#current.exited;
  }

  /** The options add to the installation's, for this run only. */
  async start({ args = [], env, script = this.#options.script, wait = true }: StartOptions = {}): Promise<void> {
    if (this.running) throw new Error('this replica is already running');
    const daemon = this.#workspace.spawn('usher', {
      program: process.execPath,
      args: [script ?? packagePath('dist/usher.js'), 'run', ...this.#flags(), ...(this.#options.args ?? []), ...args],
      env: { ...this.#options.env, ...env },
    });
    this.#runs.push(daemon);
    if (wait) await daemon.until('Usher to be ready', () => this.isReady());
  }

  /** Sends SIGTERM and returns the exit status. */
  stop(): Promise<number | null> {
    return this.#current.end('SIGTERM');
  }

  async kill(): Promise<void> {
    await this.#current.end('SIGKILL');
  }

  signal(signal: NodeJS.Signals): void {
    this.#current.signal(signal);
  }

  async restart(options?: StartOptions): Promise<void> {
    if (this.running) await this.stop();
    await this.start(options);
  }

  async isReady(): Promise<boolean> {
    const page = await visit(this.ports.health, { path: '/readyz' }).catch(() => undefined);
    return page?.status === 200;
  }

  /** Standard output and error of all runs so far. */
  logs(): string {
    return this.#runs.map((daemon) => daemon.logs()).join('');
  }

  async metrics(): Promise<string> {
    const { status, body } = await visit(this.ports.metrics, { path: '/metrics' });
    if (status !== 200) throw new Error(`/metrics answered ${status}`);
    return body;
  }

  get #current(): Daemon {
    const daemon = this.#runs.at(-1);
    if (!daemon) throw new Error('this replica has not been started');
    return daemon;
  }

  #flags(): string[] {
    return [
      ['--webhook-bind-address', `${LOOPBACK}:${this.ports.webhook}`],
      ['--metrics-bind-address', `${LOOPBACK}:${this.ports.metrics}`],
      ['--health-probe-bind-address', `${LOOPBACK}:${this.ports.health}`],
      ['--shutdown-delay', '0s'],
    ].flat();
  }
}
