import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { CleanupProcess } from './cleanup-process.ts';
import { lastLines } from './run.ts';
import { TerminalError, waitFor } from './wait.ts';

export interface Launch {
  program: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
}

/** Settings that would point a program at a real cluster or a proxy, or change what it does. */
const FOREIGN_SETTING = /^(KUBERNETES_|KUBECONFIG$|ETCD_|TRAEFIK_|USHER_)|_PROXY$/i;

export function isolatedEnv(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !FOREIGN_SETTING.test(name));
  return { ...Object.fromEntries(inherited), ...extra };
}

/** One run of a long-lived program. It logs to a file, so that it never waits for this process to read a pipe. */
export class Daemon {
  /** The exit status, or null if a signal ended it or it could not start. */
  readonly exited: Promise<number | null>;
  readonly #child: ChildProcess;
  readonly #logFile: string;
  #ending: string | undefined;

  constructor({ program, args, env }: Launch, logFile: string, cleanupProcess: CleanupProcess) {
    this.#logFile = logFile;
    const log = openSync(logFile, 'a');
    this.#child = spawn(program, args, { cwd: dirname(logFile), env: isolatedEnv(env), stdio: ['ignore', log, log] });
    closeSync(log);
    const { pid } = this.#child;
    if (pid) cleanupProcess.add(pid);
    this.exited = new Promise((resolve) => {
      const end = (how: string, code: number | null): void => {
        if (pid) cleanupProcess.forget(pid);
        this.#ending = `${basename(program)} ${how}`;
        resolve(code);
      };
      this.#child.on('error', (error) => end(`could not start (${error.message})`, null));
      this.#child.on('exit', (code, signal) => end(`ended with ${signal ?? `status ${String(code)}`}`, code));
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get running(): boolean {
    return this.#ending === undefined;
  }

  logs(): string {
    return readFileSync(this.#logFile, 'utf8');
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  /** Sends a signal and waits for the end. */
  end(signal: NodeJS.Signals): Promise<number | null> {
    this.signal(signal);
    return this.exited;
  }

  /** Waits for `check`. Fails, with the end of the log, at the deadline or as soon as the program ends. */
  async until(what: string, check: () => Promise<unknown>): Promise<void> {
    try {
      await waitFor(what, () => {
        if (this.#ending) throw new TerminalError(`${this.#ending} during the wait for ${what}`);
        return check();
      });
    } catch (cause) {
      throw new Error(`${(cause as Error).message}\n${lastLines(this.logs())}`, { cause });
    }
  }
}
