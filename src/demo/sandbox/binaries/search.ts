import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** Where to look for programs, and whom to tell about slow steps. */
export interface Search {
  env: NodeJS.ProcessEnv;
  report: (line: string) => void;
  /** The address of the list of envtest archives. */
  envtestIndex: string;
}

export function pathFolders(env: NodeJS.ProcessEnv): string[] {
  return env.PATH?.split(delimiter) ?? [];
}

/** The first executable file of that name in the folders. */
export function findIn(folders: (string | undefined)[], name: string): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders.flatMap((folder) => (folder ? [resolve(folder, file)] : [])).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Announces a slow step, and shows that it is still going. */
export async function withProgress<T>({ report }: Search, what: string, step: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const seconds = (): number => Math.round((performance.now() - start) / 1000);
  report(`${what} ...`);
  const ticker = setInterval(() => report(`  still going (${seconds()} s)`), 10_000);
  try {
    const result = await step();
    report(`  done (${seconds()} s)`);
    return result;
  } finally {
    clearInterval(ticker);
  }
}
