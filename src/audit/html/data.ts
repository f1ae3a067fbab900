// What the page's script gets. It is much smaller than the JSON report, because lists are shared and cut short.
import type { Context } from '../../core/context.ts';
import { sample } from '../../core/problem.ts';
import { FAMILIES, readEntry, resolutionsIn, type AddressList, type Standing } from '../../features/allowlist/index.ts';
import { admitsCell, pathCell, pathNotes, printable, probeDetails } from '../cells.ts';
import { needsAttention, type AuditedObject, type Finding, type Heading, type Row } from '../report.ts';

const MAX_ADDRESSES = 50;

/** One path of an object, or the whole of an object that serves no HTTP. */
export interface PagePath extends Pick<Finding, 'state' | 'hosts' | 'entries' | 'probe'> {
  path?: string;
  /** The providers that get in, and words for the other sources of addresses. */
  sources: string[];
  /** A position in `lists`. */
  list: number;
  admits?: string;
  notes?: string[];
}

export interface PageRow extends Pick<Row, 'kind' | 'namespace' | 'name' | 'state' | 'notes'> {
  /** The tile that counts it. */
  group: 'wrong' | 'public' | 'unproven' | 'protected';
  paths: PagePath[];
}

export interface PageData extends Heading {
  rows: PageRow[];
  lists: string[];
}

type Evaluation = NonNullable<Standing['resolution']>['evaluation'];

export function pageData(heading: Heading, audited: Iterable<AuditedObject>, context: Context): PageData {
  const lists = new Map<string, number>();
  const pagePath = (finding: Finding, standing: Standing): PagePath => {
    const { state, hosts, entries, probe, why } = finding;
    const addresses = sample(finding.addresses, MAX_ADDRESSES);
    const list = lists.get(addresses) ?? lists.size;
    lists.set(addresses, list);
    const admits = why === undefined ? undefined : printable(`${admitsCell(finding)}: ${why}`);
    return { state, hosts: hosts.map(printable), sources: sourcesOf(standing, context), entries, list, probe, admits };
  };
  const rows = Array.from(audited, ({ row, inspection }): PageRow => {
    const { kind, namespace, name, state, probe } = row;
    const notes = [...(probe === 'refused' ? [] : probeDetails(row).slice(0, 5)), ...row.notes].map(printable);
    const paths = row.paths.map((path, i) => ({
      ...pagePath(path, inspection.paths[i] ?? inspection),
      path: printable(pathCell(path)),
      notes: pathNotes(path).map(printable),
    }));
    const whole = paths.length > 0 ? paths : [pagePath(row, inspection)];
    return { kind, namespace, name, state, group: groupOf(row), notes, paths: whole };
  });
  return { ...heading, rows, lists: [...lists.keys()] };
}

function groupOf(row: Row): PageRow['group'] {
  if (needsAttention(row)) return 'wrong';
  if (row.state === 'public' || row.state === 'partial') return 'public';
  return row.state !== 'protected' || row.unreadableList || row.probe === 'unreachable' ? 'unproven' : 'protected';
}

/** Who gets in through the list in force. A provider counts if some address of it does, also through an `include`. */
function sourcesOf(standing: Standing, { config }: Context): string[] {
  const { enforced, resolution, usersEntries, hasUnreadableList, state, policies = [], undercutBy = [] } = standing;
  if (state === 'unused') return [];
  if (state === 'unverified') return ['Not verified'];
  if (hasUnreadableList) return ['A list in a file'];
  const isOnlyUndercut = undercutBy.length > 0 && !FAMILIES.some((family) => enforced?.contains(family));
  if (!enforced || (state === 'public' && !isOnlyUndercut)) return ['Everyone'];
  const getsIn = (list: AddressList): boolean => {
    const [first] = readEntry(list.firstTexts(1).join())?.cidrs ?? [];
    return first !== undefined && (enforced.overlaps(first) || !enforced.intersect(list).isEmpty);
  };

  const sources = new Set<string>();
  const visited = new Set<Evaluation>();
  const visit = (evaluation: Evaluation): void => {
    if (visited.has(evaluation)) return;
    visited.add(evaluation);
    for (const { term, named, isExpired } of evaluation.steps) {
      if (isExpired || term.isException) continue;
      if (!named) {
        if (evaluation.origin.kind === 'request' && getsIn(term.list)) sources.add('Literal addresses');
      } else if (getsIn(named.list)) {
        const home = named.origin.configMap?.split('/')[0] ?? config.namespace;
        sources.add(home === config.namespace ? named.origin.name : `${named.origin.name} (of ${home})`);
        visit(named);
      }
    }
  };
  for (const each of resolution ? resolutionsIn(resolution) : []) visit(each.evaluation);
  for (const policy of policies) visit(policy.resolution.evaluation);
  if (isOnlyUndercut) sources.add("Another route's list");
  if (usersEntries?.isEmpty === false && policies.length === 0) sources.add('Hand-written entries');
  if (state === 'out-of-step') sources.add('A list that is out of step');
  return [...sources];
}
