import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Daemon, type Launch } from './daemon.ts';
import { startCleanupProcess } from './cleanup-process.ts';
import { reservePort } from './ports.ts';

/** Owns a sandbox's folder, ports and processes. They go on `close`, or when this process ends in any way. */
export class Workspace {
  readonly folder = mkdtempSync(join(tmpdir(), 'usher-sandbox-'));
  readonly #cleanupProcess = startCleanupProcess(this.folder);
  readonly #cleanups: (() => unknown)[] = [];
  #names = 0;
  #closing: Promise<void> | undefined;

  /** A path in the folder that has not been given out before. */
  newPath(name: string): string {
    return join(this.folder, `${++this.#names}-${name}`);
  }

  /** Writes a new file and returns its path. */
  write(name: string, content: string): string {
    const path = this.newPath(name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  async port(): Promise<number> {
    const { port, release } = await reservePort();
    this.defer(release);
    return port;
  }

  spawn(name: string, launch: Launch): Daemon {
    if (this.#closing) throw new Error(`cannot start ${name}: the sandbox has stopped`);
    const daemon = new Daemon(launch, this.newPath(`${name}.log`), this.#cleanupProcess);
    this.defer(() => daemon.end('SIGKILL'));
    return daemon;
  }

  /** Runs `cleanup` on close, the latest first. */
  defer(cleanup: () => unknown): void {
    this.#cleanups.unshift(cleanup);
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#cleanUp());
  }

  async #cleanUp(): Promise<void> {
    try {
      for (const cleanup of this.#cleanups.splice(0)) await cleanup();
    } finally {
      await this.#cleanupProcess.finish();
    }
  }
}
