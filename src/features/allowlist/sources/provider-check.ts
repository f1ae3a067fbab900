// The check of a providers ConfigMap.
import { previousOf, type Context } from '../../../core/context.ts';
import { describe, refOf } from '../../../core/metadata.ts';
import { unchanged, type Plan } from '../../../core/plan.ts';
import { blocker, sample, warning, type Problem } from '../../../core/problem.ts';
import type { Index } from '../../../core/view.ts';
import { ConfigMap } from '../../../kinds/index.ts';
import { MAX_REPORTED } from '../addresses/list-reader.ts';
import { evaluateProvider, MAX_WORK, type Evaluation } from './evaluate.ts';
import { blockersFirst, entryProblems } from './list-problems.ts';
import {
  findFeed,
  findProvider,
  hasProvider,
  placeOf,
  providerIn,
  providersFor,
  providersWith,
  REVOKED,
} from './lookup.ts';
import { ignoredRevocation, revocationsBrokenBy } from './revocation-check.ts';

/** Admission refuses more keys than this. If they are stored anyway, the extra keys work but are not checked. */
const MAX_PROVIDERS = 2000;
/** Every other review waits while a ConfigMap is checked, so a tenant's may take less work than the cluster-wide one. */
const MAX_TOTAL_WORK = { local: MAX_WORK, cluster: 2 * MAX_WORK };
/** What it costs to describe an invalid entry, as a number of entries. */
const WORK_PER_MESSAGE = 100;
const MAX_PROBLEMS = 50;

export function checkProviders(configMap: ConfigMap, context: Context): Plan<ConfigMap> {
  const previous = previousOf(configMap, context);
  const providers = providersWith(configMap, context);
  const names = Object.keys(configMap.data ?? {});
  const binary = Object.keys(configMap.binaryData ?? {}).slice(0, MAX_REPORTED);
  const unread = 'is binary data, which Usher does not read; save the file as UTF-8';
  const problems = binary.map((name) => blocker('InvalidRange', `${placeOf(configMap, name)} ${unread}`));
  if (names.length > MAX_PROVIDERS) problems.push(tooLarge(configMap, `${MAX_PROVIDERS} providers`));

  const maxWork = providers.local ? MAX_TOTAL_WORK.local : MAX_TOTAL_WORK.cluster;
  let work = 0;
  for (const name of names.slice(0, MAX_PROVIDERS)) {
    if (work > maxWork) break;
    const ignored = ignoredRevocation(configMap, name, context);
    problems.push(...(ignored ? [ignored] : shadowing(configMap, name, context)));
    const source = ignored && name === REVOKED ? undefined : providerIn(configMap, name, providers);
    if (!source) continue;
    const evaluated = evaluateProvider(source, context);
    work += evaluated.work + WORK_PER_MESSAGE * source.definition.invalid.length;
    problems.push(...problemsOfEdit(evaluated.evaluation, previous));
  }
  if (providers.cluster === configMap) problems.push(...revocationsBrokenBy(configMap, context));
  if (work > maxWork) problems.push(tooLarge(configMap, `${maxWork} entries, with all that its providers include`));
  return unchanged(configMap, ...blockersFirst(problems).slice(0, MAX_PROBLEMS));
}

function tooLarge(configMap: ConfigMap, maximum: string): Problem {
  return blocker('ListTooLarge', `${describe(configMap)} has more than ${maximum}; remove some`);
}

/** An edit is refused for the invalid entries that it introduces, and only warned of those that were there. */
function problemsOfEdit(evaluation: Evaluation, previous: ConfigMap | undefined): Problem[] {
  const { origin, definition } = evaluation;
  const { invalid, invalidExceptions } = definition;
  const before = invalid.length > 0 ? findProvider(origin.name, { cluster: previous })?.definition : undefined;
  const [known, knownExceptions] = [new Set(before?.invalid), new Set(before?.invalidExceptions)];
  const isNew = (entry: string): boolean =>
    !known.has(entry) || (!knownExceptions.has(entry) && invalidExceptions.includes(entry));
  const old = invalid.filter((entry) => !isNew(entry));
  return entryProblems(evaluation, invalid.filter(isNew), old);
}

function shadowing(configMap: ConfigMap, name: string, context: Context): Problem[] {
  const { namespace } = refOf(configMap);
  const home = context.config.namespace;
  const place = placeOf(configMap, name);
  const hides = (what: string): Problem =>
    warning('ProviderShadowed', `${place} hides ${what} of that name; rename it to use both`);
  if (name === REVOKED) return [];
  if (namespace !== home && hasProvider(providersFor('', context).cluster, name))
    return [hides('the cluster-wide provider')];
  if (findFeed(name, context)) return [hides('the AddressFeed')];
  return namespace === home ? hiddenByOthers(configMap, name, context) : [];
}

const BY_KEY: Index<ConfigMap> = {
  name: 'data-key',
  keysOf: ({ data }) => Object.keys(data ?? {}).slice(0, MAX_PROVIDERS),
};

/** Tells whoever edits a cluster-wide provider where the edit will not reach. */
function hiddenByOthers(configMap: ConfigMap, name: string, context: Context): Problem[] {
  const { view, admission } = context;
  if (!admission || previousOf(configMap, context)?.data?.[name] === configMap.data?.[name]) return [];
  const namespaces = view
    .list(ConfigMap, BY_KEY, name)
    .filter((other) => other.metadata.name === configMap.metadata.name)
    .map((other) => refOf(other).namespace)
    .filter((namespace) => namespace !== refOf(configMap).namespace);
  if (namespaces.length === 0) return [];
  const message = `${placeOf(configMap, name)} is hidden by a provider of that name in ${sample(namespaces.sort())}; edit it there too`;
  return [warning('ProviderShadowed', message)];
}
