import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Reads `+PID` and `-PID` lines. When its input ends, it kills what is still listed and removes the folder. */
const SCRIPT = `
const pids = new Set();
require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => pids[line[0] === '+' ? 'add' : 'delete'](Number(line.slice(1))))
  .on('close', async () => {
    for (const pid of pids) try { process.kill(pid, 'SIGKILL'); } catch {}
    await require('node:fs/promises').rm(process.argv[1], { recursive: true, force: true, maxRetries: 10 });
  });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
`;

export interface CleanupProcess {
  /** Registers a process to kill, until `forget` is called for it. */
  add: (pid: number) => void;
  forget: (pid: number) => void;
  /** Cleans up now, and waits until that is done. */
  finish: () => Promise<void>;
}

/**
 * Starts a process that cleans up after this one. The pipe to it closes no matter how this process ends, so one
 * mechanism covers Ctrl-C, SIGTERM, a crash and SIGKILL, and the sandbox needs no signal handlers.
 */
export function startCleanupProcess(folder: string): CleanupProcess {
  const child = spawn(process.execPath, ['--input-type=commonjs', '-e', SCRIPT, folder], {
    // In a process group of its own, Ctrl-C does not reach it.
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = once(child, 'exit');
  child.stdin.on('error', () => undefined);
  return {
    add: (pid) => void child.stdin.write(`+${pid}\n`),
    forget: (pid) => void child.stdin.write(`-${pid}\n`),
    finish: async () => {
      child.stdin.end();
      await exited;
    },
  };
}
