// Decides which hand-written lists become which requests.
import { sourceOf } from '../children/index.ts';
import type { Context } from '../core/context.ts';
import type { FeatureSet } from '../core/feature-set.ts';
import { memoized } from '../core/maps.ts';
import { compareText, controllerOf, describe, isDeleting, refOf } from '../core/metadata.ts';
import type { KubeObject, Strings } from '../core/objects.ts';
import { withWrite } from '../core/overlay-view.ts';
import { handWrittenList, whyTraefik2 } from '../features/allowlist/index.ts';
import { ConfigMap } from '../kinds/index.ts';
import { feedNames, match, providersIn, type Match } from './match.ts';
import { propose, textOf, type Proposal } from './propose.ts';
import { whyNotExact, whyRevoked, type Candidate } from './rehearse.ts';

export interface Skipped {
  object: KubeObject;
  reason: string;
}

export interface AdoptionPlan {
  /** Each object, with its value for `kube-usher.io/allow`. */
  adopted: { object: KubeObject; request: string }[];
  skipped: Skipped[];
  /** The keys to add to the cluster-wide providers. */
  newProviders: Strings;
  /** The providers that were found for entries that recur, whether or not they are used. */
  proposals: Proposal[];
}

export interface PlanOptions {
  features: FeatureSet;
  /** Whether requests may name the proposed providers. Otherwise they spell those entries out. */
  usesProposals: boolean;
}

export function planAdoption(objects: readonly KubeObject[], context: Context, options: PlanOptions): AdoptionPlan {
  const { candidates, skipped } = findLists(objects, context);
  const providersOf = memoized((namespace: string) => providersIn(namespace, context));
  const matched = candidates.map((each) => ({
    ...each,
    ...match(each.list, providersOf(refOf(each.object).namespace)),
  }));

  const taken = takenNames(context);
  // A provider is proposed for entries that several objects have. A skipped object must not count as one of them, so
  // plan again without it.
  for (let remaining = matched; ;) {
    const proposals = propose(new Map(remaining.map(({ object, rest }) => [describe(object), rest])), taken);
    const used = options.usesProposals ? proposals : [];
    const newProviders = Object.fromEntries(used.map((proposal) => [proposal.name, textOf(proposal)]));
    const nameOf = new Map(used.flatMap(({ name, entries }) => entries.map((entry) => [entry, name] as const)));
    const after = withProviders(newProviders, context);
    const rehearsed = remaining.map((candidate) => {
      const request = requestFor(candidate, nameOf);
      return { candidate, request, reason: whyNotExact(candidate, request, options.features, after) };
    });
    const exact = rehearsed.filter(({ reason }) => reason === undefined);
    for (const { candidate, reason } of rehearsed) if (reason) skipped.push({ object: candidate.object, reason });
    if (exact.length === remaining.length) {
      const adopted = exact.map(({ candidate, request }) => ({ object: candidate.object, request }));
      return { adopted, skipped, newProviders, proposals };
    }
    remaining = exact.map(({ candidate }) => candidate);
  }
}

function findLists(objects: readonly KubeObject[], context: Context): { candidates: Candidate[]; skipped: Skipped[] } {
  const [candidates, skipped]: [Candidate[], Skipped[]] = [[], []];
  const order = (object: KubeObject): string => `${refOf(object).namespace} ${describe(object)}`;
  const own = objects.filter((object) => !isDeleting(object) && sourceOf(object) === undefined);
  for (const object of own.sort((a, b) => compareText(order(a), order(b)))) {
    const { list, obstacle = whyTraefik2(object) } = handWrittenList(object, context) ?? {};
    const reason = list ? (whyControlled(object) ?? whyRevoked({ object, list }, context)) : obstacle;
    if (reason !== undefined) skipped.push({ object, reason });
    else if (list) candidates.push({ object, list });
  }
  return { candidates, skipped };
}

function whyControlled(object: KubeObject): string | undefined {
  const owner = controllerOf(object);
  return owner && `${owner.kind} ${owner.name} controls it; have that set the request`;
}

/** Names first, then addresses. `nameOf` has the proposed provider of each entry that got one. */
function requestFor({ names, rest }: Match, nameOf: ReadonlyMap<string, string>): string {
  const proposed = new Set(rest.flatMap((entry) => nameOf.get(entry) ?? []));
  return [...names, ...proposed, ...rest.filter((entry) => !nameOf.has(entry))].join(', ');
}

/** The names that a new provider must avoid: it would hide a feed, or a namespace's own provider would hide it. */
function takenNames({ view, config }: Context): Set<string> {
  const configMaps = view.select(ConfigMap, { name: config.providersConfigMap });
  return new Set([...configMaps.flatMap(({ data }) => Object.keys(data ?? {})), ...feedNames(view)]);
}

function withProviders(added: Strings, context: Context): Context {
  const { namespace, providersConfigMap: name } = context.config;
  const stored = context.view.get(ConfigMap, namespace, name) ?? { ...ConfigMap.type, metadata: { namespace, name } };
  const edited: ConfigMap = { ...stored, data: { ...stored.data, ...added } };
  return { ...context, view: withWrite(context.view, stored, edited) };
}
