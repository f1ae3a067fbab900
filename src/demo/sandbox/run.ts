import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

export interface Exit {
  /** Null if a signal ended the program. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  stdin?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
}

/** Runs a program until it exits. Throws only if it cannot start; a non-zero exit status is returned. */
export async function run(program: string, args: string[], { stdin, ...options }: RunOptions = {}): Promise<Exit> {
  const child = spawn(program, args, options);
  // A program may exit without reading its input.
  child.stdin.on('error', () => undefined).end(stdin);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: child.exitCode, stdout, stderr };
}

/** Like `run`, but returns standard output, and throws with the last lines of output if the program fails. */
export async function mustRun(program: string, args: string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await run(program, args, options);
  if (code !== 0) throw new Error(`${program} failed: ${lastLines(stderr || stdout)}`);
  return stdout;
}

export function lastLines(output: string, count = 15): string {
  return output.trimEnd().split('\n').slice(-count).join('\n');
}
