// Runs the demo's steps and prints them. Every result is read back from the cluster, and an unexpected one ends the demo.
import { hasCode } from '../kube/api-error.ts';
import type { Manifest, Ref } from './sandbox/api.ts';
import type { FeedServer } from './sandbox/feed-server.ts';
import { parseManifests } from './sandbox/manifests.ts';
import type { Sandbox } from './sandbox/sandbox.ts';
import type { Traefik } from './sandbox/traefik.ts';
import { waitFor } from './sandbox/wait.ts';

export class Narrator {
  private scenes = 0;

  constructor(
    readonly sandbox: Sandbox,
    /** Undefined if Traefik is not installed, or if this system cannot send from a second loopback address. */
    readonly traefik: Traefik | undefined,
    readonly feedServer: FeedServer,
  ) {}

  scene(title: string): void {
    const text = `${++this.scenes}. ${title}`;
    print(`\n${process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[1m${text}\x1b[0m` : text}`);
  }

  say(action: string): void {
    print(`   ${action}`);
  }

  show(result: string): void {
    for (const line of result.trimEnd().split('\n')) print(`      ${line}`);
  }

  /** Applies the manifests, shows their warnings, and returns the last as it was stored. */
  async apply(yaml: string): Promise<Manifest> {
    let stored: Manifest | undefined;
    for (const manifest of parseManifests(yaml)) {
      const { object, warnings } = await this.sandbox.api.apply(manifest, { force: true });
      for (const warning of warnings) this.show(`Warning: ${warning}`);
      stored = object;
    }
    if (!stored) throw new Error('the scene has nothing to apply');
    return stored;
  }

  async expectRefusal(yaml: string): Promise<void> {
    const outcome: unknown = await this.apply(yaml).catch((error: unknown) => error);
    if (!hasCode(outcome, 403)) throw new Error('a write that Usher should refuse was not refused', { cause: outcome });
    this.show(`Refused: ${outcome.message.replace(/^.*denied the request: /, '')}`);
  }

  showAnnotation(object: Manifest, key: string): void {
    const value = object.metadata.annotations?.[key];
    if (value === undefined) throw new Error(`${object.kind} ${object.metadata.name ?? ''} has no ${key}`);
    this.show(`${key}: ${value}`);
  }

  /** Waits until the stored object's annotation has this value, and shows it. */
  async awaitAnnotation(target: Ref, key: string, value: string): Promise<void> {
    await this.waitForObject(target, ({ metadata }) => metadata.annotations?.[key] === value);
    this.show(`${key}: ${value}`);
  }

  /** Creates a Namespace, and in it the Service `web` if real requests are sent. */
  async createSite(namespace: string): Promise<void> {
    await this.apply(`{ apiVersion: v1, kind: Namespace, metadata: { name: ${namespace} } }`);
    if (this.traefik) await this.apply(JSON.stringify(this.traefik.backend('web', namespace)));
  }

  /** Waits until `pick` finds something in the stored object, and returns that. */
  waitForObject<T>(target: Ref, pick: (object: Manifest) => T): Promise<NonNullable<T>> {
    return waitFor(`${target.kind} ${target.metadata.name ?? ''}`, async () => {
      const object = await this.sandbox.api.get(target);
      return object && pick(object);
    });
  }

  /** Sends a real request from each client address, until each gets the expected status. */
  async probe(host: string, expected: Readonly<Record<string, number>>, path = '/', forwarded?: string): Promise<void> {
    const { traefik } = this;
    if (!traefik) return;
    const clients = Object.entries(expected);
    await waitFor(`Traefik to answer for ${host}`, async () => {
      const pages = await Promise.all(clients.map(([from]) => traefik.probe({ host, from, path, forwarded })));
      return clients.every(([, status], i) => pages[i]?.status === status);
    });
    const header = forwarded === undefined ? '' : ` with X-Forwarded-For: ${forwarded}`;
    for (const [from, status] of clients) this.show(`GET ${host}${path} from ${from}${header} -> ${status}`);
  }

  async kubectl(...args: string[]): Promise<void> {
    const { code, stdout, stderr } = await this.sandbox.kubectl(args);
    if (code !== 0) throw new Error(`kubectl ${args.join(' ')}: ${stderr}`);
    this.show(stdout);
  }
}

export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}
