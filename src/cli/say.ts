import { printable } from '../audit/cells.ts';

/** Writes one line to standard error. No API server has checked a manifest's names, so one may hold a terminal's escape. */
export function say(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}
