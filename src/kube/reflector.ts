// Lists and watches one collection for ever. @kubernetes/client-node's informer stops at its first error, lists
// without pages, and waits on a silent connection without end.
import { inVersion, type Kind } from '../core/kind.ts';
import type { KubeObject } from '../core/objects.ts';
import type { Selector } from '../core/view.ts';
import { ApiError, hasCode, retryAfterMs } from './api-error.ts';
import { backoffMs, pause } from './backoff.ts';
import type { Cache } from './cache.ts';
import type { Client } from './client.ts';
import type { Discovery } from './discovery.ts';
import { listAll } from './list.ts';
import { queryPathOf } from './paths.ts';
import type { SharedValues } from './shared-values.ts';
import { trim } from './trim.ts';

export interface ReflectorOptions {
  client: Client;
  discovery: Discovery;
  kind: Kind;
  selector: Selector;
  cache: Cache;
  shared: SharedValues;
  /** The server ends each watch after about this long, so a connection that stays silent for longer is dead. */
  timeoutMs: number;
  signal: AbortSignal;
  /** Called each time a watch starts on a filled cache, or a list finds that the cluster does not serve the kind. */
  onEstablished?(): void;
  /** Told whether changes are arriving. */
  onConnected?(isConnected: boolean): void;
  onError(error: unknown): void;
}

interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  object: KubeObject & { metadata: { resourceVersion: string }; code?: number; message?: string };
}

export class Reflector {
  /** Milliseconds since 1970. */
  lastContact = 0;
  private mustList = true;
  private failures = 0;

  constructor(private readonly options: ReflectorOptions) {}

  async run(): Promise<void> {
    const { signal } = this.options;
    const isRunning = (): boolean => !signal.aborted;
    while (isRunning()) {
      try {
        await (this.mustList ? this.list() : this.watch());
      } catch (error) {
        if (isRunning()) await this.recover(error);
      }
    }
  }

  private async list(): Promise<void> {
    const { client, discovery, kind, selector, cache, shared, signal } = this.options;
    cache.beginList();
    const snapshot = await listAll(client, kind, selector, { shared, signal });
    this.recordContact();
    this.mustList = !snapshot;
    cache.replace(snapshot);
    if (snapshot) return;
    this.options.onEstablished?.();
    while (!signal.aborted && !(await discovery.mayServeNext(kind))) this.recordContact();
  }

  private async watch(): Promise<void> {
    const { client, selector, cache, timeoutMs, signal } = this.options;
    const kind = inVersion(this.options.kind, cache.apiVersion);
    const path = queryPathOf(kind, selector, {
      watch: 'true',
      resourceVersion: cache.version,
      allowWatchBookmarks: 'true',
      // Spread out, so that the watches do not all start again in one instant.
      timeoutSeconds: String(Math.ceil((timeoutMs / 1000) * (1 - Math.random() / 4))),
    });
    // If the watch cannot be opened, list again: the server may come back with other data, as after a restore of etcd.
    this.mustList = true;
    const started = performance.now();
    const response = await client.open({ path, timeoutMs: timeoutMs + Math.min(timeoutMs, 5000), signal });
    this.mustList = false;
    this.recordContact();
    this.options.onEstablished?.();

    let partial = '';
    for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
      const lines = chunk.split('\n');
      lines[0] = partial + (lines[0] ?? '');
      partial = lines.pop() ?? '';
      for (const line of lines) if (line) this.handle(kind, line);
      this.recordContact();
    }
    // A proxy that ends every watch at once must not cause a busy loop.
    if (performance.now() - started < 500) await pause(500, signal);
    else this.failures = 0;
  }

  private handle(kind: Kind, line: string): void {
    const { cache, shared } = this.options;
    // If this event cannot be processed, list again, because resuming the watch would deliver the same event.
    this.mustList = true;
    const { type, object } = JSON.parse(line) as WatchEvent;
    if (type === 'ERROR') throw new ApiError(object.code ?? 500, object.message ?? 'the watch failed');
    if (type === 'DELETED') cache.remove(trim(kind, object, shared));
    else if (type !== 'BOOKMARK' && !cache.isUpToDate(object)) cache.put(trim(kind, object, shared));
    cache.version = object.metadata.resourceVersion;
    this.mustList = false;
    this.failures = 0;
  }

  private recordContact(): void {
    this.options.onConnected?.(true);
    this.lastContact = Date.now();
  }

  private async recover(error: unknown): Promise<void> {
    const { cache, signal } = this.options;
    this.options.onConnected?.(false);
    if (hasCode(error, 403)) cache.invalidate();
    // An expired version, and a CRD that was removed, are routine: the next list handles both.
    if (!hasCode(error, 404, 410) || this.failures > 0) this.options.onError(error);
    // The longest backoff is short, because no revocation is seen until the watch is back.
    await pause(Math.max(backoffMs(++this.failures, 200, 8000), retryAfterMs(error)), signal);
  }
}
