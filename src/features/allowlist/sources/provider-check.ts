// The check of a providers ConfigMap.
import { previousOf, type Context } from '../../../core/context.ts';
import { refOf } from '../../../core/metadata.ts';
import type { Plan } from '../../../core/plan.ts';
import { blocker, sample, warning, type Problem } from '../../../core/problem.ts';
import { EVERYTHING } from '../../../core/view.ts';
import { ConfigMap } from '../../../kinds/index.ts';
import { invalidRange, problemsOf, readList } from '../addresses/list-reader.ts';
import { placeOf, providersFor, readProvider, REVOKED } from './providers.ts';

export function checkProviders(configMap: ConfigMap, context: Context): Plan<ConfigMap> {
  const problems = [
    ...Object.keys(configMap.data ?? {}).flatMap((name) => [
      ...faultsOf(configMap, name, context),
      ...misplaced(configMap, name, context),
    ]),
    ...Object.keys(configMap.binaryData ?? {}).map((name) =>
      blocker(
        'InvalidRange',
        `${placeOf(configMap, name)} is binary data, which Usher does not read; save the file as UTF-8`,
      ),
    ),
  ];
  return { object: configMap, children: [], problems };
}

function faultsOf(configMap: ConfigMap, name: string, context: Context): Problem[] {
  const place = placeOf(configMap, name);
  const { invalid = [], hostBitsSet = [] } = readProvider(configMap, name, context.memo) ?? {};
  const before = invalid.length > 0 ? previousOf(configMap, context)?.data?.[name] : undefined;
  const known = new Set(typeof before === 'string' ? readList(before).invalid : []);
  // Only a few are reported, so the new ones must not get lost among the old.
  const introduced = invalid.filter((entry) => !known.has(entry)).slice(0, 5);
  return [
    ...introduced.map((entry) =>
      blocker('InvalidRange', invalidRange(place, entry).message, JSON.stringify([name, entry])),
    ),
    ...problemsOf(place, { invalid: invalid.filter((entry) => known.has(entry)), hostBitsSet }),
  ];
}

function misplaced(configMap: ConfigMap, name: string, context: Context): Problem[] {
  const { namespace } = refOf(configMap);
  const home = context.config.namespace;
  const place = placeOf(configMap, name);
  if (name !== REVOKED && /^[-_.]*revoked?$/i.test(name))
    return [warning('UnknownKey', `${place} is a provider, and revokes nothing; did you mean ${REVOKED}?`)];
  if (namespace === home) return hiddenByOthers(configMap, name, context);
  if (name === REVOKED) return [warning('UnknownKey', `${place} has no effect; move it to the ConfigMap in ${home}`)];
  if (!Object.hasOwn(providersFor(namespace, context).cluster?.data ?? {}, name)) return [];
  return [warning('ProviderShadowed', `${place} hides the cluster-wide provider of that name; rename it to use both`)];
}

/** Tells whoever edits a cluster-wide provider where the edit will not reach. */
function hiddenByOthers(configMap: ConfigMap, name: string, context: Context): Problem[] {
  const { view, admission } = context;
  const isEdited = admission && previousOf(configMap, context)?.data?.[name] !== configMap.data?.[name];
  if (name === REVOKED || !isEdited) return [];
  const namespaces = view
    .list(ConfigMap, EVERYTHING, '')
    .filter((other) => other.metadata.name === configMap.metadata.name && Object.hasOwn(other.data ?? {}, name))
    .map((other) => refOf(other).namespace)
    .filter((namespace) => namespace !== refOf(configMap).namespace);
  if (namespaces.length === 0) return [];
  const message = `${placeOf(configMap, name)} is hidden by a provider of that name in ${sample(namespaces.sort())}; edit it there too`;
  return [warning('ProviderShadowed', message)];
}
