// Finds what a name stands for: a key of the namespace's ConfigMap, a key of the cluster-wide one, or an AddressFeed.
import { cached } from '../../../core/cached.ts';
import type { Context } from '../../../core/context.ts';
import { keyOf, refOf } from '../../../core/metadata.ts';
import type { Index } from '../../../core/view.ts';
import { AddressFeed, ConfigMap } from '../../../kinds/index.ts';
import { storedList } from '../addresses/stored-list.ts';
import { addressesOf } from './feeds.ts';
import { definitionOf, definitionOfList, type Definition } from './language.ts';

export const REVOKED = '_revoked';

/** The ConfigMap in Usher's namespace that `usher revoke` writes. No manifest owns it, so no sync can undo an entry. */
export const REVOCATIONS_CONFIG_MAP = 'kube-usher-revoked';

/** The two ConfigMaps that a name is looked up in. */
export interface Providers {
  local?: ConfigMap;
  cluster?: ConfigMap;
}

/** Where a list was written. */
export interface Origin {
  kind: 'request' | 'provider' | 'AddressFeed';
  name: string;
  /** For messages, such as `office in ConfigMap kube-usher/dmz-controller`. */
  place: string;
  /** For a provider: its ConfigMap, as `namespace/name`. */
  configMap?: string;
}

export interface Source {
  origin: Origin;
  definition: Definition;
  /** Where its own names are looked up. */
  providers: Providers;
  /** The namespace's own providers come last, after the cluster-wide ones and the feeds. */
  looksClusterWideFirst?: boolean;
}

export function providersFor(namespace: string, { view, config }: Context): Providers {
  if (!config.features.has('allowlist')) return {};
  const cluster = view.get(ConfigMap, config.namespace, config.providersConfigMap);
  if (namespace === config.namespace || namespace === '') return { cluster };
  return { local: view.get(ConfigMap, namespace, config.providersConfigMap), cluster };
}

/** The ConfigMaps that this one's names are looked up in. The view may still have an older version of it. */
export function providersWith(configMap: ConfigMap, context: Context): Providers {
  if (configMap.metadata.name === REVOCATIONS_CONFIG_MAP) return providersFor('', context);
  const isClusterWide = refOf(configMap).namespace === context.config.namespace;
  return isClusterWide ? { cluster: configMap } : { ...providersFor('', context), local: configMap };
}

export function revocationsConfigMap({ view, config }: Context): ConfigMap | undefined {
  return config.features.has('allowlist') ? view.get(ConfigMap, config.namespace, REVOCATIONS_CONFIG_MAP) : undefined;
}

/** The parts of `_revoked`: that key of the cluster-wide providers, and of the revocations' own ConfigMap. */
export function findRevocations({ cluster }: Providers, revocations: ConfigMap | undefined): Source[] {
  return [cluster, revocations].flatMap((configMap) => providerIn(configMap, REVOKED, { cluster }) ?? []);
}

export function placeOf(configMap: ConfigMap, name: string): string {
  return `${name} in ConfigMap ${keyOf(refOf(configMap))}`;
}

export function hasProvider(configMap: ConfigMap | undefined, name: string): configMap is ConfigMap {
  return configMap?.data !== undefined && Object.hasOwn(configMap.data, name);
}

/** This is cached by the identity of the data, which is cheaper than a digest of the text. */
const definitionIn = cached((data: ConfigMap['data'], name: string) =>
  definitionOf(data?.[name] ?? '', name === REVOKED ? 'revoked' : 'provider'),
);

const definitionOfFeed = cached((addresses: readonly string[]) => {
  const { list, invalid } = storedList(addresses.join(','));
  return definitionOfList(list, invalid.length > 0 ? ['status.addresses'] : []);
});

/** A cluster-wide provider sees only cluster-wide names, so that no namespace can change what it means. */
export function findProvider(name: string, { local, cluster }: Providers): Source | undefined {
  const isLocal = name !== REVOKED && hasProvider(local, name);
  return isLocal ? providerIn(local, name, { local, cluster }) : providerIn(cluster, name, { cluster });
}

/** One key of a ConfigMap, whose own names are looked up in `providers`. */
export function providerIn(configMap: ConfigMap | undefined, name: string, providers: Providers): Source | undefined {
  if (!hasProvider(configMap, name)) return undefined;
  const definition = definitionIn(configMap.data, name);
  return {
    origin: { kind: 'provider', name, place: placeOf(configMap, name), configMap: keyOf(refOf(configMap)) },
    definition,
    providers,
  };
}

const FEEDS_BY_NAME: Index<AddressFeed> = { name: 'name', keysOf: (feed) => [refOf(feed).name] };

/** It lists, so that a live read is one call however many names are unknown. */
export function findFeed(name: string, { view, config }: Context): AddressFeed | undefined {
  return config.features.has('allowlist') ? view.list(AddressFeed, FEEDS_BY_NAME, name)[0] : undefined;
}

/** Returns undefined for a feed that has never been fetched. Its status is read as addresses alone. */
export function sourceOfFeed(feed: AddressFeed): Source | undefined {
  const addresses = addressesOf(feed);
  if (!addresses) return undefined;
  const { name } = refOf(feed);
  const definition = definitionOfFeed(addresses);
  return { origin: { kind: 'AddressFeed', name, place: `AddressFeed ${name}` }, definition, providers: {} };
}
