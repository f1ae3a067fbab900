// The program that reads one body: a `ReadJob` as its argument, the body on standard input, a `ReadReply` on its output.
import { setPriority } from 'node:os';
import { runInNewContext } from 'node:vm';
import { readBody } from './body.ts';
import { FeedFailure } from './failure.ts';
import type { ReadJob, ReadReply } from './reader.ts';

const { settings, timeoutMs } = JSON.parse(process.argv[2] ?? '') as ReadJob;

try {
  // Admission comes first where the two share a core.
  setPriority(10);
} catch {
  // The process may have started with a lower priority still, which it is not allowed to raise.
}

let body = '';
for await (const chunk of process.stdin.setEncoding('utf8') as AsyncIterable<string>) body += chunk;

function read(): ReadReply {
  try {
    return { addresses: readBody(body, settings) };
  } catch (error) {
    if (error instanceof FeedFailure) return { failure: error.message };
    throw error;
  }
}

// This timeout also interrupts a regular expression, and still applies if Usher has been killed meanwhile.
process.stdout.write(JSON.stringify(runInNewContext('read()', { read }, { timeout: timeoutMs })));
