// What the page's script gets. It is much smaller than the JSON report, because lists are shared and cut short.
import type { Context } from '../../core/context.ts';
import { sample } from '../../core/problem.ts';
import { readEntry, type AddressList, type Inspection } from '../../features/allowlist/index.ts';
import { admitsCell, printable, probeDetails } from '../cells.ts';
import { needsAttention, type AuditedObject, type Heading, type Row } from '../report.ts';

const MAX_ADDRESSES = 50;

export interface PageRow extends Pick<Row, 'kind' | 'namespace' | 'name' | 'state' | 'hosts' | 'notes' | 'probe'> {
  /** The tile that counts it. */
  group: 'wrong' | 'public' | 'unproven' | 'protected';
  /** The providers that get in, and words for the other sources of addresses. */
  sources: string[];
  entries: number;
  /** A position in `lists`. */
  list: number;
  admits?: string;
}

export interface PageData extends Heading {
  rows: PageRow[];
  lists: string[];
}

type Evaluation = NonNullable<Inspection['resolution']>['evaluation'];

export function pageData(heading: Heading, audited: Iterable<AuditedObject>, context: Context): PageData {
  const lists = new Map<string, number>();
  const rows = Array.from(audited, ({ row, inspection }): PageRow => {
    const { kind, namespace, name, state, entries, probe, why } = row;
    const addresses = sample(row.addresses, MAX_ADDRESSES);
    const list = lists.get(addresses) ?? lists.size;
    lists.set(addresses, list);
    const notes = [...(probe === 'refused' ? [] : probeDetails(row).slice(0, 5)), ...row.notes].map(printable);
    const admits = why === undefined ? undefined : printable(`${admitsCell(row)}: ${why}`);
    const [hosts, sources] = [row.hosts.map(printable), sourcesOf(inspection, context)];
    return { kind, namespace, name, state, group: groupOf(row), hosts, sources, entries, list, notes, probe, admits };
  });
  return { ...heading, rows, lists: [...lists.keys()] };
}

function groupOf(row: Row): PageRow['group'] {
  if (needsAttention(row)) return 'wrong';
  if (row.state === 'public') return 'public';
  return row.unreadableList || row.probe === 'unreachable' ? 'unproven' : 'protected';
}

/** Who gets in through the list in force. A provider counts if some address of it does, also through an `include`. */
function sourcesOf(inspection: Inspection, { config }: Context): string[] {
  const { enforced, resolution, usersEntries, hasUnreadableList, state } = inspection;
  if (hasUnreadableList) return ['A list in a file'];
  if (!enforced || state === 'public') return ['Everyone'];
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
  if (resolution) visit(resolution.evaluation);
  if (usersEntries?.isEmpty === false) sources.add('Hand-written entries');
  if (state === 'out-of-step') sources.add('A list that is out of step');
  return [...sources];
}
