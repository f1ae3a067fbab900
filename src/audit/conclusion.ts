// Counts an audit's rows as they go by, for its summary and its exit status.
import type { State } from '../features/allowlist/index.ts';
import { PROBE_RESULTS, type ProbeResult } from './probe/results.ts';
import { answersOutsider, needsAttention, type Heading, type Row } from './report.ts';
import { STATES } from './ways-in.ts';

/** What `--fail-on` takes. */
export type Condition = State | 'admits' | 'unreachable';
export const CONDITIONS: readonly Condition[] = [...STATES, 'admits', 'unreachable'];

type Counted =
  | State
  | ProbeResult
  | 'admits'
  | 'gets in'
  | 'unreadable'
  | 'answers outsider'
  | 'needs attention'
  | 'solver'
  | 'not probed'
  | 'all';

export class Conclusion {
  private readonly counts = new Map<Counted, number>();

  /** A revocation that cannot be read fails an audit whatever its rows say, because it may leave an address in. */
  constructor(private readonly unreadableRevocations: readonly string[] = []) {}

  add(row: Row): void {
    const names: (Counted | false | undefined)[] = [
      'all',
      row.solver ? 'solver' : row.state,
      row.probe ?? (row.state === 'protected' && 'not probed'),
      row.admits && 'admits',
      row.extent === 'all' && 'gets in',
      row.unreadableList && 'unreadable',
      answersOutsider(row) && 'answers outsider',
      needsAttention(row) && 'needs attention',
    ];
    for (const name of names) if (name) this.counts.set(name, this.count(name) + 1);
  }

  fails(conditions: readonly Condition[]): boolean {
    if (this.unreadableRevocations.length > 0) return true;
    const counted: Counted[] = conditions.includes('public') ? ['partial', ...conditions] : [...conditions];
    return this.count('needs attention') > 0 || counted.some((name) => this.count(name) > 0);
  }

  /** The answer to `--url`, and with `--ip` to whether that client gets in. */
  answerFor(heading: Heading, kindsLeftOut: readonly string[] = []): string {
    const isPartial = heading.onlyNamespaces !== undefined || heading.notChecked.length + kindsLeftOut.length > 0;
    const answer = this.answerAmong(isPartial ? ', of those that were checked,' : '', heading);
    if (kindsLeftOut.length === 0) return answer;
    return `${answer}; Usher cannot tell which URLs these kinds answer: ${kindsLeftOut.join(', ')}`;
  }

  private answerAmong(among: string, { url, ip }: Heading): string {
    if (this.count('all') === 0) return `no route${among} can answer ${url}`;
    if (ip === undefined) return `${this.summary} at ${url}`;
    if (this.count('gets in') > 0) return `${ip} gets in at ${url}`;
    return this.count('admits') > 0 ? `${ip} may get in at ${url}` : `every route${among} keeps ${ip} out of ${url}`;
  }

  /** Such as `3 exposed: 2 protected, 1 public`. */
  get summary(): string {
    if (this.count('all') === 0) return 'no exposed objects';
    const unreadable = this.count('unreadable');
    const doubt = unreadable > 0 ? `; ${unreadable} with a list that Usher cannot read, which may admit anyone` : '';
    return `${this.count('all')} exposed: ${this.listed([...STATES, 'solver'])}${doubt}`;
  }

  /** Whole lines, or the empty string. */
  get errors(): string {
    return this.unreadableRevocations.map((message) => `Error: a revocation cannot be read: ${message}\n`).join('');
  }

  get probeSummary(): string {
    const probed = PROBE_RESULTS.reduce((sum, result) => sum + this.count(result), 0);
    const remarks: [number, string][] = [
      [this.count('answers outsider'), 'answered that should have refused'],
      [this.count('unreachable'), 'not proven, since unreachable does not mean protected'],
      [this.count('not probed'), 'protected but not probed, having no HTTP host'],
    ];
    return [
      probed === 0 ? 'nothing was probed' : `${probed} probed: ${this.listed(PROBE_RESULTS)}`,
      ...remarks.flatMap(([count, remark]) => (count > 0 ? `${count} ${remark}` : [])),
    ].join('; ');
  }

  private listed(names: readonly Counted[]): string {
    return names.flatMap((name) => (this.count(name) > 0 ? `${this.count(name)} ${name}` : [])).join(', ');
  }

  private count(name: Counted): number {
    return this.counts.get(name) ?? 0;
  }
}
