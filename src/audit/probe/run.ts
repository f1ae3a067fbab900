// Sends an audit's requests at a bounded rate, and within a bounded time.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProbeRequest } from './requests.ts';
import { unreachable, verdictOf, type ProbeVerdict, type RequestResult } from './results.ts';

const MAX_IN_FLIGHT = 10;

export interface ProbeOptions {
  requestsPerSecond: number;
  /** For all requests together. */
  timeoutMs: number;
  /** Must settle soon after the signal is aborted, and never reject. */
  send(request: ProbeRequest, signal: AbortSignal): Promise<RequestResult>;
  onProgress?(done: number, total: number): void;
}

/** Takes the requests of each object, and gives its verdict. A request that several objects share is sent once. */
export async function probeAll<K>(
  requests: ReadonlyMap<K, readonly ProbeRequest[]>,
  options: ProbeOptions,
): Promise<Map<K, ProbeVerdict>> {
  const results = await sendAll(inTurns([...requests.values()]), options);
  const resultFor = (request: ProbeRequest): RequestResult =>
    results.get(keyOf(request)) ?? unreachable(request.obstacle ?? 'not sent: --probe-timeout ran out');
  const verdictFor = (own: readonly ProbeRequest[]): ProbeVerdict =>
    verdictOf(distinct(own).map((request) => ({ url: request.url, ...resultFor(request) })));
  return new Map([...requests].map(([key, own]) => [key, verdictFor(own)]));
}

/** Every object's first request, then every second one, so that an object with many paths cannot use up the time. */
function inTurns(lists: readonly (readonly ProbeRequest[])[]): ProbeRequest[] {
  const turns = lists.flatMap((list) =>
    list.filter(({ obstacle }) => !obstacle).map((request, turn) => ({ request, turn })),
  );
  return distinct(turns.sort((a, b) => a.turn - b.turn).map(({ request }) => request));
}

async function sendAll(queue: readonly ProbeRequest[], options: ProbeOptions): Promise<Map<string, RequestResult>> {
  const results = new Map<string, RequestResult>();
  const deadline = AbortSignal.timeout(options.timeoutMs);
  // A request listens until its connection has closed, a moment after its answer. Node would warn of a leak.
  setMaxListeners(Infinity, deadline);
  const inFlight = new Set<Promise<void>>();
  for (const [i, request] of queue.entries()) {
    if (i > 0) await sleep(1000 / options.requestsPerSecond);
    if (inFlight.size >= MAX_IN_FLIGHT) await Promise.race(inFlight);
    if (deadline.aborted) break;
    const sending = options.send(request, deadline).then((result) => {
      inFlight.delete(sending);
      results.set(keyOf(request), result);
      options.onProgress?.(results.size, queue.length);
    });
    inFlight.add(sending);
  }
  await Promise.all(inFlight);
  return results;
}

function distinct(requests: readonly ProbeRequest[]): ProbeRequest[] {
  return [...new Map(requests.map((request) => [keyOf(request), request])).values()];
}

function keyOf({ url, isGrpc = false, refusesByReset = false, obstacle = '' }: ProbeRequest): string {
  return `${url} ${isGrpc} ${refusesByReset} ${obstacle}`;
}
