// The edits that put an address or a provider into `_revoked`, and take it out again.
import { MemoryView } from '../core/memory-view.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import { timestampOf } from '../core/time.ts';
import { readEntry, resolve, REVOKED, type AddressList } from '../features/allowlist/index.ts';
import { ConfigMap } from '../kinds/index.ts';

export interface Revocation {
  addresses: AddressList;
  /** Set if a provider is revoked by its name. `addresses` is then what it holds now. */
  provider?: string;
  /** The entry's end, as it is written after `until` and in milliseconds since 1970. Absent for "for good". */
  until?: { text: string; time: number };
  reason?: string;
}

/** One line of the list language. The reason is a comment, and nothing in it can end that. */
export function lineFor({ addresses, provider, until, reason = '' }: Revocation, now: number): string {
  const entries = (provider === undefined ? addresses.texts : [`include ${provider}`]).map((text) =>
    until ? `${text} until ${until.text}` : text,
  );
  const oneLine = reason.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
  return `${entries.join(', ')} # revoked ${timestampOf(now)}${oneLine && `: ${oneLine}`}`;
}

/**
 * Whether the text's own entries keep all of the addresses out until the revocation ends. For an address,
 * includes do not count, because they can be edited.
 */
export function isRevokedIn(text: string, { addresses, provider, until }: Revocation, planner: Planner): boolean {
  const { namespace, providersConfigMap: name } = planner.config;
  const alone: ConfigMap = { ...ConfigMap.type, metadata: { namespace, name }, data: { [REVOKED]: text } };
  const lastMoment = until ? until.time - 1 : Number.MAX_SAFE_INTEGER;
  const context = contextFor(planner, new MemoryView([alone]), lastMoment);
  const { revoked, revokedBy } = resolve({ key: REVOKED, text: '' }, '', context);
  if (provider === undefined) return revoked.covers(addresses);
  return revokedBy.some(({ steps }) => steps.some(({ term, isExpired }) => term.name === provider && !isExpired));
}

/** The text with the line added, and otherwise unchanged. Throws if Usher would not read the line. */
export function withLine(text: string, line: string, revocation: Revocation, planner: Planner): string {
  const appended = `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${line}\n`;
  // A line is not read after an unclosed block comment, or once the list has its maximum size. So try the top as well.
  const edited = [appended, `${line}\n${text}`].find((each) => isRevokedIn(each, revocation, planner));
  if (edited === undefined) throw new Error(`${REVOKED} cannot be read with the new entry; correct it by hand`);
  return edited;
}

/** The text without the entries that name the provider, or lie within the addresses. A line that is left empty goes. */
export function withoutEntries(text: string, { addresses, provider }: Revocation): string {
  const isUndone = (entry: string): boolean => {
    const [first = '', second] = entry.trim().split(/\s+/);
    if (provider !== undefined) return first === 'include' && second === provider;
    const isAlone = second === undefined || second === 'until';
    return isAlone && readEntry(first)?.spans.every((span) => addresses.contains(span)) === true;
  };
  const edit = (line: string): string[] => {
    const [list = ''] = line.split('#', 1);
    const entries = list.split(',');
    const kept = entries.filter((entry) => !isUndone(entry));
    if (kept.length === entries.length) return [line];
    return kept.join('').trim() === '' ? [] : [`${kept.join(',').trim()} ${line.slice(list.length)}`.trim()];
  };
  return text.split('\n').flatMap(edit).join('\n');
}
