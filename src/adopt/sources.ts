// Where the lists come from, and how a change to them is written down.
import type { Config } from '../core/config.ts';
import { kindIdOf, type Scheme } from '../core/kind.ts';
import { MemoryView } from '../core/memory-view.ts';
import { keyOf, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { whyTraefik2 } from '../features/allowlist/index.ts';
import { ConfigMap } from '../kinds/index.ts';
import type { Client } from '../kube/client.ts';
import { queryPathOf } from '../kube/paths.ts';
import { appliedFields } from './applied-fields.ts';

export interface Source {
  view: MemoryView;
  /**
   * Whether the cluster-wide providers were read, or are known not to exist. If not, a new manifest for their ConfigMap
   * could overwrite them.
   */
  knowsProviders: boolean;
  /** The resourceVersion for the manifest of an object that does not exist. */
  versionOfNew?: string;
  /** A manifest that changes nothing when it is applied. Returns undefined if the object has changed since it was read. */
  manifestOf(object: KubeObject): Promise<KubeObject | undefined>;
}

export function clusterSource(client: Client, view: MemoryView, scheme: Scheme): Source {
  return {
    view,
    knowsProviders: true,
    // A creation ignores the version. An object that someone has created since has another, and so stays as it is.
    versionOfNew: '1',
    async manifestOf(object) {
      const kind = scheme.kindOf(object);
      // It lists by name, since an auditor's role has no `get`. The items of a list do not always name their kind.
      const list = kind && (await client.call<{ items: KubeObject[] }>({ path: queryPathOf(kind, refOf(object), {}) }));
      const stored = list?.items.find(({ metadata }) => metadata.resourceVersion === object.metadata.resourceVersion);
      return stored && appliedFields({ ...kind?.type, ...stored });
    },
  };
}

/** Of two manifests for one object the later wins. Each is printed whole, and one that names no namespace gets none. */
export function fileSource(
  manifests: readonly KubeObject[],
  scheme: Scheme,
  config: Config,
  namespace: string,
): Source {
  const view = new MemoryView();
  const given = new Map<string, KubeObject>();
  const idOf = (object: KubeObject): string => `${kindIdOf(object)} ${keyOf(refOf(object))}`;
  for (const manifest of manifests) {
    const kind = scheme.kindOf(manifest);
    // A list of Traefik 2's is kept, so that it is reported as skipped.
    if (!kind && !(whyTraefik2(manifest) && /"ip(White|Allow)List":/.test(JSON.stringify(manifest)))) continue;
    const { name = `${manifest.metadata.generateName ?? ''}${given.size}` } = manifest.metadata;
    const home = kind?.clusterScoped ? undefined : refOf(manifest).namespace || namespace;
    const object = { ...manifest, metadata: { ...manifest.metadata, name, namespace: home } };
    view.set(object);
    given.set(idOf(object), manifest);
  }
  return {
    view,
    knowsProviders: view.get(ConfigMap, config.namespace, config.providersConfigMap) !== undefined,
    manifestOf: (object) => Promise.resolve(given.get(idOf(object))),
  };
}
