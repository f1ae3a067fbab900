#!/usr/bin/env node
import { basename } from 'node:path';
import { CommanderError } from 'commander';
import { messageOf } from '../core/errors.ts';
import { createProgram } from './program.ts';

// A reader that has seen enough, such as `head`, is not a failure, and must not hide one.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : 1),
);

try {
  const program = createProgram();
  // npm also installs the command under this name, by which kubectl finds a plugin.
  if (basename(process.argv[1] ?? '') === 'kubectl-usher') program.name('kubectl usher');
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  process.stderr.write(`usher: ${messageOf(error)}\n`, () => process.exit(1));
}
