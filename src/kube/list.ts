import { inVersion, type Kind } from '../core/kind.ts';
import type { KubeObject } from '../core/objects.ts';
import type { Selector } from '../core/view.ts';
import { hasCode } from './api-error.ts';
import type { Client } from './client.ts';
import { readPage } from './list-parser.ts';
import { discoveryPathOf, queryPathOf } from './paths.ts';
import { SharedValues } from './shared-values.ts';
import { trim } from './trim.ts';

export interface Snapshot {
  objects: KubeObject[];
  resourceVersion: string;
  /** The version in which the cluster serves the kind. */
  apiVersion: string;
}

interface Page {
  metadata: { resourceVersion: string; continue?: string };
}

export interface ListOptions {
  /** Default: the listed objects share long values only among themselves. */
  shared?: SharedValues;
  signal?: AbortSignal;
}

/** Lists every object that matches, in pages, and trims it. Returns undefined if the cluster does not serve the kind. */
export async function listAll(
  client: Client,
  kind: Kind,
  selector: Selector,
  options: ListOptions = {},
): Promise<Snapshot | undefined> {
  for (const apiVersion of kind.apiVersions) {
    const snapshot = await listVersion(client, inVersion(kind, apiVersion), selector, options);
    if (snapshot) return snapshot;
  }
  return undefined;
}

async function listVersion(
  client: Client,
  kind: Kind,
  selector: Selector,
  { shared = new SharedValues(), signal }: ListOptions,
): Promise<Snapshot | undefined> {
  const objects: KubeObject[] = [];
  try {
    for (let next: Record<string, string> = {}; ;) {
      const path = queryPathOf(kind, selector, { limit: '500', ...next });
      const response = await client.open({ path, timeoutMs: 60_000, signal });
      const page = (await readPage(response, (item) => objects.push(trim(kind, item, shared)))) as Page;
      if (!page.metadata.continue)
        return { objects, resourceVersion: page.metadata.resourceVersion, apiVersion: kind.apiVersion };
      next = { continue: page.metadata.continue };
    }
  } catch (error) {
    // Authorization runs before routing, so a 403 can also mean that the CRD is not installed.
    const isAbsent =
      kind.optional && (hasCode(error, 404) || (hasCode(error, 403) && !(await servesVersion(client, kind))));
    if (isAbsent) return undefined;
    throw error;
  }
}

export async function isServed(client: Client, kind: Kind, timeoutMs?: number): Promise<boolean> {
  const answers = kind.apiVersions.map((apiVersion) => servesVersion(client, inVersion(kind, apiVersion), timeoutMs));
  return (await Promise.all(answers)).includes(true);
}

async function servesVersion(client: Client, kind: Kind, timeoutMs?: number): Promise<boolean> {
  const group = await client.find<{ resources: { name: string }[] }>({ path: discoveryPathOf(kind), timeoutMs });
  return group?.resources.some((resource) => resource.name === kind.plural) ?? false;
}
