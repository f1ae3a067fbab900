import type { Connection } from './connection.ts';

export interface Resource {
  apiVersion: string;
  plural: string;
  namespaced: boolean;
}

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

interface GroupList {
  groups: { versions: { groupVersion: string }[] }[];
}

export function apiRoot(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

/** Asks the API server where a kind is served. With no `apiVersion`, the core group wins, then the preferred version. */
export async function discover(connection: Connection, kind: string, apiVersion?: string): Promise<Resource> {
  for (const candidate of apiVersion ? [apiVersion] : await servedVersions(connection)) {
    const { object } = await connection.request<ResourceList>(apiRoot(candidate)).catch((cause: unknown) => {
      throw new Error(`API discovery of ${candidate} failed while looking for ${kind}: ${(cause as Error).message}`, {
        cause,
      });
    });
    const found = object.resources.find((resource) => resource.kind === kind && !resource.name.includes('/'));
    if (found) return { apiVersion: candidate, plural: found.name, namespaced: found.namespaced };
  }
  throw new Error(`the API server does not serve the kind ${kind}; is its CRD installed?`);
}

async function servedVersions(connection: Connection): Promise<string[]> {
  const { object } = await connection.request<GroupList>('/apis');
  return ['v1', ...object.groups.flatMap((group) => group.versions.map((version) => version.groupVersion))];
}
