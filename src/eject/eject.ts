// Turns manifests that ask Usher for lists and routes into manifests that have them.
import { ownerOf, recordedOwnerOf, sourceOf } from '../children/index.ts';
import type { Config } from '../core/config.ts';
import { ANNOTATION, POLICY_NAME_PREFIX, RECORD } from '../core/keys.ts';
import { grouped } from '../core/maps.ts';
import { MemoryView } from '../core/memory-view.ts';
import { annotation, describe, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import { quote, sample, warning, type Reason } from '../core/problem.ts';
import { inspect, ownRequest, resolutionsIn, type AddressList, type Request } from '../features/allowlist/index.ts';
import { plannerFor } from '../features/index.ts';
import { AddressFeed, ConfigMap, Endpoints, EndpointSlice, Namespace } from '../kinds/index.ts';
import { withMetadata, type Manifest } from '../render/schema.ts';
import { findingsOn, simulate, type Finding } from '../render/simulate.ts';
import { handWritten } from './hand-written.ts';

/** With one of these, a list or a route would be missing or incomplete, and nothing would ever mend it. */
const INCOMPLETE: readonly Reason[] = [
  'InvalidPaths',
  'InvalidRange',
  'InvalidRoute',
  'ListTooLarge',
  'NameConflict',
  'UnknownProvider',
];

export interface EjectOptions {
  config: Config;
  now: number;
  defaultNamespace: string;
  /** What the cluster has. Lists depend on it, and none of it is ejected. */
  cluster: readonly KubeObject[];
}

export interface Ejection {
  /** Every manifest, so that a sync prunes nothing, each after the objects that were generated for it. */
  manifests: Manifest[];
  /** If there are any, the manifests must not be used. */
  errors: Finding[];
  warnings: Finding[];
}

export function eject(given: readonly Manifest[], { config, now, defaultNamespace, cluster }: EjectOptions): Ejection {
  const planner = plannerFor(config);
  const stored = cluster.filter((object) => sourceOf(object) === undefined);
  // Only the cluster has the revocations and what the feeds have fetched, so its addresses overrule those of the files.
  const simulation = simulate(given, planner, now, defaultNamespace, { stored, overrules: holdsAddresses });
  const { findings } = simulation;
  const [inputs, objects] = [simulation.inputs.map(withMetadata), simulation.objects.map(withMetadata)];
  const planned = new Map(objects.map((object) => [describe(object), object]));
  const children = childrenByOwner(objects);

  const childrenOf = (object: KubeObject): KubeObject[] =>
    children.get(`${refOf(object).namespace}/${ownerOf(object).source}`) ?? [];
  const hasList = (object: KubeObject): boolean =>
    annotation(object, RECORD.managedKeys) !== undefined ||
    childrenOf(object).some((child) => refOf(child).name.startsWith(POLICY_NAME_PREFIX));

  const subjects = new Set<string>();
  const withChildren = (object: KubeObject): KubeObject[] => {
    subjects.add(describe(object));
    return [...childrenOf(object).flatMap(withChildren), handWritten(object, hasList(object))];
  };
  const manifests = inputs.flatMap((object, i): Manifest[] => {
    // Without Usher these do nothing. While it still runs, they keep closed what has not been ejected.
    if (holdsAddresses(object) || Namespace.is(object) || refOf(object).name === '') return given.slice(i, i + 1);
    return withChildren(planned.get(describe(object)) ?? object);
  });

  const relevant = findings.filter(({ subject }) => subjects.has(subject));
  // On an object that has its list, `CannotProtect` names a way around it, which leaving Usher does not change.
  const listed = new Set(objects.filter(hasList).map(describe));
  const isError = ({ subject, refused, problem }: Finding): boolean =>
    refused || INCOMPLETE.includes(problem.reason) || (problem.reason === 'CannotProtect' && !listed.has(subject));
  return {
    manifests,
    errors: [
      ...findings.filter((each) => (each.refused || relevant.includes(each)) && isError(each)),
      ...entriesThatEnd(objects, subjects, planner, now),
      ...requestsOnlyIn(stored, inputs),
    ],
    warnings: relevant.filter((each) => !isError(each)),
  };
}

/** A hand-written list has no `until`, so it would admit these addresses for good. */
function entriesThatEnd(
  objects: readonly KubeObject[],
  subjects: ReadonlySet<string>,
  planner: Planner,
  now: number,
): Finding[] {
  const view = new MemoryView(objects.filter((object) => planner.features.scheme.kindOf(object)));
  const listsAt = (object: KubeObject, time: number): AddressList[] => {
    const resolution = inspect(object, contextFor(planner, view, time))?.resolution;
    return resolution ? resolutionsIn(resolution).map(({ list }) => list) : [];
  };
  return view.all().flatMap((object) => {
    if (!subjects.has(describe(object))) return [];
    const today = listsAt(object, now);
    const last = today.length > 0 ? listsAt(object, Number.MAX_SAFE_INTEGER) : [];
    const ending = today.flatMap((list, i) => list.withoutMerged(last[i] ?? list).texts);
    if (ending.length === 0) return [];
    const message = `${sample(ending)} is admitted only "until" some time, and would be for good; remove that entry, or its end`;
    return findingsOn(object, [warning('CannotProtect', message)], true);
  });
}

/** A request that was added in the cluster, as by `usher adopt`. The manifest's own list knows of no later revocation. */
function requestsOnlyIn(stored: readonly KubeObject[], manifests: readonly KubeObject[]): Finding[] {
  const byName = new Map(manifests.map((manifest) => [describe(manifest), manifest]));
  return stored.flatMap((object) => {
    const manifest = Namespace.is(object) ? undefined : byName.get(describe(object));
    const request = manifest && missingFrom(ownRequest(manifest), ownRequest(object));
    if (!request) return [];
    const message = `${request.key}: ${quote(request.text)} is in the cluster and not in the manifest; add it there first`;
    return findingsOn(object, [warning('CannotProtect', message)], true);
  });
}

function missingFrom(written: Request | undefined, stored: Request | undefined): Request | undefined {
  if (stored && !stored.hasOnlyPaths && (!written || written.hasOnlyPaths)) return stored;
  const lacksPaths = stored?.paths !== undefined && written?.paths === undefined;
  return lacksPaths ? { key: ANNOTATION.allowPaths, text: stored.paths ?? '' } : undefined;
}

function holdsAddresses(object: KubeObject): boolean {
  return ConfigMap.is(object) || AddressFeed.is(object);
}

/** Endpoint copies are left out: addresses that were written down would be wrong within the day. */
function childrenByOwner(objects: readonly KubeObject[]): Map<string, KubeObject[]> {
  const owned = objects
    .filter((object) => !EndpointSlice.is(object) && !Endpoints.is(object))
    .flatMap((object) => {
      const owner = recordedOwnerOf(object);
      return owner ? [[`${owner.namespace}/${owner.source}`, object] as const] : [];
    });
  return grouped(owned);
}
