import { setMaxListeners } from 'node:events';
import { messageOf } from '../core/errors.ts';
import type { Watch } from '../core/feature-set.ts';
import type { LiveReads, Write } from '../core/feature.ts';
import { inVersion, type Kind } from '../core/kind.ts';
import { keyOf, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import type { Touched } from '../core/store.ts';
import type { Selector } from '../core/view.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { hasCode } from './api-error.ts';
import { Cache, type CacheListener } from './cache.ts';
import type { Client } from './client.ts';
import { Discovery } from './discovery.ts';
import { describeWatch } from './paths.ts';
import { Reflector, type ReflectorOptions } from './reflector.ts';
import { SharedValues } from './shared-values.ts';
import { topic } from './topics.ts';
import { trim } from './trim.ts';

export interface Announcement {
  topics: readonly string[];
  before?: KubeObject;
  after?: KubeObject;
}

interface Informer {
  /** Describes the watch. For an on-demand watch, this is also its topic. */
  name: string;
  kind: Kind;
  cache: Cache;
  reflector: Reflector;
  stop(): void;
}

type InformerListener = CacheListener & Pick<ReflectorOptions, 'onEstablished' | 'onConnected' | 'onError'>;

/** Owns all watches: the standing ones that features declare, and the on-demand ones that plans start with `select`. */
export class Caches {
  readonly shared = new SharedValues();
  private readonly standing: Informer[] = [];
  /** The standing watches on which no changes are arriving. Their caches hold what was last known. */
  private readonly disconnected = new Set<Watch>();
  private readonly byKind = new Map<Kind, Cache[]>();
  private readonly onDemand = new Map<string, Informer>();
  private readonly listeners = new Set<(announcement: Announcement) => void>();
  private readonly discovery: Discovery;
  private started = false;

  constructor(
    private readonly client: Client,
    private readonly watchTimeoutMs: number,
    private readonly telemetry: Telemetry,
  ) {
    this.discovery = new Discovery(client);
    telemetry.metrics.onScrape(() => this.sample());
  }

  /**
   * Resolves once every standing cache is filled. Rejects if the API server answers 401 or 403 before that.
   * An optional API that is broken, as by its conversion webhook, is not waited for: only the plans that read it wait.
   */
  async start(watches: readonly Watch[]): Promise<void> {
    await Promise.all(watches.map((watch) => this.openStanding(watch)));
    this.started = true;
  }

  /** The standing caches of a kind. None if no feature watches it. */
  of(kind: Kind): readonly Cache[] {
    return this.byKind.get(kind) ?? [];
  }

  /** The kind in the version that the cluster serves, for a request about it. */
  served<T extends KubeObject>(kind: Kind<T>): Kind<T> {
    return inVersion(kind, this.of(kind)[0]?.apiVersion);
  }

  *objects(): Iterable<KubeObject> {
    for (const { cache } of this.standing) yield* cache.store.values();
  }

  /** Returns all the input kinds of each feature for which at least one of their watches is disconnected. */
  kindsBehind(features: readonly Pick<LiveReads, 'inputKinds'>[]): Kind[] {
    if (this.disconnected.size === 0) return [];
    const isBehind = (kinds: readonly Kind[]): boolean =>
      [...this.disconnected].some(({ kind }) => kinds.includes(kind));
    return features.flatMap(({ inputKinds }) => (isBehind(inputKinds) ? inputKinds : []));
  }

  /** The cache for a selector, with its topic. The first call starts the watch. */
  demand(kind: Kind, selector: Selector): Pick<Informer, 'name' | 'cache'> {
    const name = describeWatch(kind, selector);
    const announce = (): void => this.announce({ topics: [name] });
    const listener = { changed: announce, stateChanged: announce, onError: (error: unknown) => this.warn(name, error) };
    const informer = this.onDemand.get(name) ?? this.open({ kind, selector }, listener);
    this.onDemand.set(name, informer);
    return informer;
  }

  /** Stops the on-demand watches whose topic nobody reads any more. */
  releaseUnless(isRead: (topic: string) => boolean): void {
    for (const [name, informer] of this.onDemand) {
      if (isRead(name)) continue;
      informer.stop();
      this.onDemand.delete(name);
    }
  }

  /** Stores the API server's response to a write, and returns the object as the caches hold it. */
  written(kind: Kind, raw: object): KubeObject {
    const object = trim(this.served(kind), raw, this.shared);
    for (const cache of this.of(kind)) cache.written(object);
    for (const informer of this.onDemand.values()) if (informer.kind === kind) informer.cache.written(object);
    return object;
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: (announcement: Announcement) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private openStanding(watch: Watch): Promise<void> {
    const { kind } = watch;
    return new Promise((resolve, reject) => {
      const informer: Informer = this.open(watch, {
        changed: (before, after, touched) => this.announceChange(kind, { before, after }, touched),
        stateChanged: () => this.announce({ topics: [topic.kind(kind)] }),
        onEstablished: resolve,
        onConnected: (isConnected) => (isConnected ? this.disconnected.delete(watch) : this.disconnected.add(watch)),
        onError: (error) => {
          if (!this.started && hasCode(error, 401, 403)) {
            reject(accessError(kind, error.code));
            return;
          }
          this.warn(informer.name, error);
          if (informer.cache.state !== 'unknown' || (kind.optional && hasCode(error, 500, 503))) resolve();
        },
      });
      this.standing.push(informer);
      this.disconnected.add(watch);
      this.byKind.set(kind, [...this.of(kind), informer.cache]);
    });
  }

  private warn(watch: string, error: unknown): void {
    this.telemetry.log.warn({ watch, error: messageOf(error) }, 'watch failed; trying again');
  }

  private open({ kind, selector, deletionGraceMs, carryOver }: Watch, listener: InformerListener): Informer {
    const name = describeWatch(kind, selector);
    const cache = new Cache(selector, listener, deletionGraceMs, carryOver);
    const abort = new AbortController();
    setMaxListeners(0, abort.signal);
    const reflector = new Reflector({
      ...listener,
      client: this.client,
      discovery: this.discovery,
      kind,
      selector,
      cache,
      shared: this.shared,
      timeoutMs: this.watchTimeoutMs,
      signal: abort.signal,
    });
    void reflector.run();
    return { name, kind, cache, reflector, stop: () => abort.abort() };
  }

  private announceChange(kind: Kind, { before, after }: Write, touched: readonly Touched[]): void {
    const object = after ?? before;
    if (!object || this.listeners.size === 0) return;
    const topics = [topic.anyObject(kind), topic.object(kind, keyOf(refOf(object)))];
    for (const { index, keys } of touched) for (const key of keys) topics.push(topic.index(kind, index.name, key));
    this.announce({ topics, before, after });
  }

  private announce(announcement: Announcement): void {
    for (const listener of this.listeners) listener(announcement);
  }

  /** The on-demand watches share one series, which shows the one that has been silent for longest. */
  private sample(): void {
    const gauge = this.telemetry.metrics.watchContact;
    const demanded = [...this.onDemand.values()].map(({ reflector }) => reflector.lastContact).filter(Boolean);
    gauge.reset();
    for (const { name, reflector } of this.standing) gauge.set({ watch: name }, reflector.lastContact / 1000);
    if (demanded.length > 0) gauge.set({ watch: 'on-demand' }, Math.min(...demanded) / 1000);
  }
}

function accessError(kind: Kind, code: number): Error {
  if (code === 401)
    return new Error("the API server does not accept Usher's credentials; renew them in the kubeconfig");
  return new Error(
    `RBAC forbids Usher to list and watch ${kind.plural}; apply the ClusterRole from webhook-config, rendered for the same --features`,
  );
}
