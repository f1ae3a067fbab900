// Finds what was written to revoke an address, and does not.
import type { Context } from '../../../core/context.ts';
import { refOf } from '../../../core/metadata.ts';
import { blocker, quote, type Problem } from '../../../core/problem.ts';
import type { ConfigMap } from '../../../kinds/index.ts';
import { evaluateProvider, lacksAddresses } from './evaluate.ts';
import { invalidEntry, problemsOfValidEntries } from './list-problems.ts';
import {
  findRevocations,
  placeOf,
  providerIn,
  providersFor,
  REVOCATIONS_CONFIG_MAP,
  revocationsConfigMap,
  REVOKED,
} from './lookup.ts';

/** Refuses a key that is meant as `_revoked` and has no such effect. One that is stored may stay, but not be edited. */
export function ignoredRevocation(configMap: ConfigMap, name: string, { config }: Context): Problem | undefined {
  const refuse = (cause: string): Problem => {
    const message = `${placeOf(configMap, name)} ${cause}`;
    return blocker('UnknownKey', message, `${message}\n${configMap.data?.[name] ?? ''}`);
  };
  if (name === REVOKED)
    return refOf(configMap).namespace === config.namespace
      ? undefined
      : refuse(`has no effect; move it to the ConfigMap in ${config.namespace}`);
  if (configMap.metadata.name === REVOCATIONS_CONFIG_MAP)
    return refuse(`has no effect; the only key here is ${REVOKED}`);
  return isNearMiss(name) ? refuse(`is a provider, and revokes nothing; did you mean ${REVOKED}?`) : undefined;
}

/** Any form of the word counts. After a leading underscore, so does one that has a letter missing, added, changed or moved. */
function isNearMiss(name: string): boolean {
  const letters = name.toLowerCase().replace(/[-_.]/g, '');
  if (/^revo[ck]+(e?d?s?|ations?)$/.test(letters)) return true;
  if (!name.startsWith('_')) return false;
  const extra = 'revoked'.split('').reduce((rest, letter) => rest.replace(letter, ''), letters);
  return /^revo[ck]/.test(letters) || (extra.length <= 1 && letters.length - extra.length >= 6);
}

/** Refuses cluster-wide providers that lack one which `usher revoke` has revoked by its name. */
export function revocationsBrokenBy(cluster: ConfigMap, context: Context): Problem[] {
  const source = providerIn(revocationsConfigMap(context), REVOKED, { cluster });
  if (!source) return [];
  const broken = evaluateProvider(source, context).evaluation.steps.filter(lacksAddresses);
  return broken.map(({ term: { name = '' }, fault }) =>
    blocker(
      fault === 'unknown' ? 'UnknownProvider' : 'InvalidRange',
      `${source.origin.place} includes ${quote(name)}, which is missing or cannot be read; keep that provider, or run: usher revoke --undo ${name}`,
    ),
  );
}

/** One message for each revocation in Usher's namespace that may not have its full effect. */
export function unreadableRevocations(context: Context): string[] {
  const providers = providersFor('', context);
  const revocations = revocationsConfigMap(context);
  const keys = [providers.cluster, revocations].flatMap((configMap) => {
    if (!configMap) return [];
    const ignored = Object.keys(configMap.data ?? {}).flatMap(
      (name) => ignoredRevocation(configMap, name, context)?.message ?? [],
    );
    const isBinary = Object.hasOwn(configMap.binaryData ?? {}, REVOKED);
    return isBinary ? [...ignored, `${placeOf(configMap, REVOKED)} is binary data; save it as UTF-8`] : ignored;
  });
  const entries = findRevocations(providers, revocations).flatMap((source) => {
    const { evaluation } = evaluateProvider(source, context);
    return [
      ...source.definition.invalid.map((entry) => invalidEntry(evaluation, entry)),
      ...problemsOfValidEntries(evaluation).flatMap(({ blocks, message }) => (blocks ? message : [])),
    ];
  });
  return [...keys, ...entries];
}
