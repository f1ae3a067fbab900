// The rows of an audit. Their JSON form is public.
import { idOf } from '../core/cached.ts';
import type { Context } from '../core/context.ts';
import { unique } from '../core/maps.ts';
import { compareText, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { isHttp, type PathMatch } from '../exposure/exposure.ts';
import { exposuresOf } from '../exposure/index.ts';
import {
  knownProxies,
  namesAskedFor,
  resolutionsIn,
  RouteComparison,
  withOpenProxies,
  type Cidr,
  type PathInspection,
  type Standing,
  type State,
  type Url,
} from '../features/allowlist/index.ts';
import { recordedClaim } from '../features/routes/index.ts';
import { Service } from '../kinds/index.ts';
import { judgeRange, type AddressVerdict } from './address-verdict.ts';
import type { ProbeResult, ProbeVerdict } from './probe/results.ts';
import { unlessUnread, type Unread } from './unverified.ts';
import { pathsAnswering } from './url.ts';
import { wayInThrough, type WayIn } from './ways-in.ts';

/** What an object and each of its paths have. `--ip` adds the fields of an `AddressVerdict`. */
export interface Finding extends Partial<AddressVerdict> {
  state: State;
  /** The HTTP hosts that it serves. `*` stands for every host. */
  hosts: readonly string[];
  /** The providers and literal addresses that its request names, and those of the filled policy objects before it. */
  providers: readonly string[];
  /** How many entries the enforced list has. */
  entries: number;
  /** The entries of the enforced list. It is empty if there is no list, or Usher cannot read it. */
  addresses: readonly string[];
  /** Set if the controller has a list that Usher cannot read, so that nobody can say from here who gets in. */
  unreadableList?: true;
  probe?: ProbeResult;
}

export interface PathRow extends Finding, PathMatch {
  /** What else a request needs, such as `a header`. */
  needs?: string;
  /** The proxies that may connect. `addresses` are then the clients whose address they forward. */
  via?: readonly string[];
  /** The user's own policy objects before it, whose lists Usher fills in. */
  behind?: string[];
  /** The other routes through which more clients get here. */
  undercutBy?: string[];
}

export interface Row extends Finding, Partial<Pick<ProbeVerdict, 'probes'>> {
  kind: string;
  namespace: string;
  name: string;
  solver?: true;
  notes: string[];
  paths: PathRow[];
}

/** A row, and what it was made from. The paths of both are in the same order. */
export interface AuditedObject {
  object: KubeObject;
  inspection: WayIn;
  row: Row;
}

/** What a report says about itself. */
export interface Heading {
  /** When the cluster was read. */
  time: string;
  /** The API server's address. */
  cluster: string;
  /** With `--now`: the time by which entries with `until` were judged. */
  now?: string;
  onlyNamespaces?: readonly string[];
  url?: string;
  ip?: string;
  /** The resources that the cluster serves and the user may not list everywhere. */
  notChecked: readonly string[];
}

export interface Question {
  ip?: Cidr;
  url?: Url;
  unread?: Unread;
}

/** Yields the ways in, in order and one at a time. Each may have a long list, so keep no more of them than needed. */
export function* auditObjects(
  objects: readonly KubeObject[],
  context: Context,
  { ip, url, unread = new Map() }: Question = {},
): Generator<AuditedObject> {
  const judge = ip && judgeRange(ip, context);
  // A shared comparison reads for many objects at once, which would hide whose verdict rests on what is unread.
  const shared = unread.size === 0 ? new RouteComparison(context) : undefined;
  const answering = url && pathsAnswering(url, context);
  const proxies = knownProxies(objects, context);
  for (const object of sorted(answering ? objects.filter((each) => answering.has(each)) : objects)) {
    const found = unlessUnread(unread, context, (each) =>
      wayInThrough(object, each, answering?.get(object), shared ?? new RouteComparison(each)),
    );
    if (!found) continue;
    const inspection = withOpenProxies({ ...found, paths: distinctPaths(found.paths) }, proxies);
    const { kind, namespace, name, notes, isSolver } = inspection;
    const paths = inspection.paths.map((path) => ({ ...pathRowOf(path), ...judge?.(path) }));
    const row: Row = {
      kind,
      namespace,
      name,
      ...findingOf(inspection, hostsOf(object, context)),
      ...(isSolver && { solver: true }),
      notes,
      ...(judge && (widestVerdict(paths) ?? judge(inspection))),
      paths,
    };
    yield { object, inspection, row };
  }
}

/** Whether the row fails every audit, whatever `--fail-on` says. */
export function needsAttention(row: Row): boolean {
  return row.state === 'out-of-step' || row.state === 'unprotectable' || answersOutsider(row);
}

/** Whether the probe got an answer that a list should have kept from it. Without `--ip`, no list should admit it. */
export function answersOutsider(row: Row): boolean {
  return [row, ...row.paths].some(({ probe, admits }) => probe === 'answered' && admits !== true);
}

function findingOf(standing: Standing, hosts: readonly string[]): Finding {
  const { state, enforced, hasUnreadableList } = standing;
  return {
    state,
    hosts,
    providers: providersOf(standing),
    entries: enforced?.size ?? 0,
    addresses: enforced?.texts ?? [],
    ...(hasUnreadableList && { unreadableList: true }),
  };
}

function providersOf(standing: Standing): string[] {
  const resolutions = [standing, ...(standing.policies ?? [])].flatMap(({ resolution }) =>
    resolution ? resolutionsIn(resolution).toReversed() : [],
  );
  // A name that was not found may be one of those that the user may not read.
  const notFound = resolutions
    .flatMap(({ evaluation }) => (standing.state === 'unverified' ? evaluation.steps : []))
    .flatMap(({ term, fault }) => (fault === 'unknown' && !term.isException ? (term.name ?? []) : []));
  return unique([...notFound, ...resolutions.flatMap(namesAskedFor)]);
}

function pathRowOf(inspection: PathInspection): PathRow {
  const { path, pathType, needs } = inspection.rule;
  const behind = inspection.policies?.map(({ subject }) => subject) ?? [];
  const undercutBy = unique(inspection.undercutBy?.map(({ subject }) => subject));
  return {
    path,
    pathType,
    ...(needs !== undefined && { needs }),
    ...findingOf(inspection, inspection.hosts),
    ...(inspection.via && { via: inspection.via.texts }),
    ...(behind.length > 0 && { behind }),
    ...(undercutBy.length > 0 && { undercutBy }),
  };
}

/** A path that several listeners serve in the same way is shown once. */
function distinctPaths(paths: readonly PathInspection[]): readonly PathInspection[] {
  if (paths.length < 2) return paths;
  const found = new Map<string, PathInspection>();
  for (const each of paths) {
    const { hosts, rule, state, enforced } = each;
    const key = [hosts.join(), rule.path, rule.pathType, rule.needs, rule.position, state, idOf(enforced)].join(' ');
    const entryPoints = unique([...(found.get(key)?.entryPoints ?? []), ...each.entryPoints]);
    found.set(key, { ...each, entryPoints });
  }
  return [...found.values()];
}

const WIDEST_FIRST = ['all', 'unknown', 'part', 'none'];

/** The verdict of the path that admits most. It names that path if others differ. */
function widestVerdict(paths: readonly PathRow[]): Partial<AddressVerdict> | undefined {
  const [widest] = WIDEST_FIRST.flatMap((wanted) => paths.find(({ extent }) => extent === wanted) ?? []);
  if (!widest) return undefined;
  const { admits, extent, why, path } = widest;
  return { admits, extent, why: paths.every((each) => each.why === why) ? why : `at ${path}: ${why}` };
}

function sorted(objects: readonly KubeObject[]): KubeObject[] {
  return objects
    .map((object) => ({ object, key: `${refOf(object).namespace} ${refOf(object).name} ${object.kind}` }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ object }) => object);
}

function hostsOf(object: KubeObject, context: Context): string[] {
  // A Service serves HTTP hosts only through the Emissary Mappings in its annotation.
  if (Service.is(object)) return unique(recordedClaim(object)?.hosts);
  const exposures = exposuresOf(object, context).filter(({ entryPoints }) => entryPoints.some(isHttp));
  return unique(exposures.flatMap(({ hosts }) => hosts));
}
