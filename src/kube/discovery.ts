// Notices when CRDs are installed. However many kinds are absent, it costs one conditional request at a time.
import { text } from 'node:stream/consumers';
import type { Kind } from '../core/kind.ts';
import { hasCode } from './api-error.ts';
import type { Client } from './client.ts';

const INTERVAL_MS = 5000;

/** Aggregated discovery, which names every resource of every group in one document. It is stable since Kubernetes 1.30. */
const ACCEPT = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

interface GroupList {
  items: {
    metadata: { name: string };
    versions: { version: string; freshness?: string; resources?: { resource: string }[] }[];
  }[];
}

/** Each served resource as `GROUP/VERSION/PLURAL`. For an extension API server that does not answer, `GROUP/VERSION`. */
type Resources = ReadonlySet<string>;

export class Discovery {
  private last?: { etag: string; resources: Resources };
  private next?: Promise<Resources | undefined>;

  constructor(private readonly client: Client) {}

  /**
   * Waits for the next look, which all callers share. Resolves to false only if the kind is certainly still absent. If the
   * request fails it resolves to true, so that the caller's own request shows what is wrong.
   */
  async mayServeNext(kind: Kind): Promise<boolean> {
    this.next ??= new Promise((resolve) => setTimeout(resolve, INTERVAL_MS))
      .then(() => this.read())
      .catch(() => undefined)
      .finally(() => (this.next = undefined));
    const resources = await this.next;
    if (!resources) return true;
    return kind.apiVersions.some((each) => resources.has(`${each}/${kind.plural}`) || resources.has(each));
  }

  private async read(): Promise<Resources | undefined> {
    try {
      const headers = { accept: ACCEPT, ...(this.last && { 'if-none-match': this.last.etag }) };
      const response = await this.client.open({ path: '/apis', headers });
      const resources = resourcesIn(JSON.parse(await text(response)) as GroupList);
      const { etag } = response.headers;
      this.last = etag === undefined ? undefined : { etag, resources };
      return resources;
    } catch (error) {
      if (hasCode(error, 304)) return this.last?.resources;
      throw error;
    }
  }
}

function resourcesIn({ items }: GroupList): Resources {
  return new Set(
    items.flatMap(({ metadata, versions }) =>
      versions.flatMap(({ version, freshness, resources = [] }) => {
        const apiVersion = `${metadata.name}/${version}`;
        return freshness === 'Stale' ? apiVersion : resources.map(({ resource }) => `${apiVersion}/${resource}`);
      }),
    ),
  );
}
