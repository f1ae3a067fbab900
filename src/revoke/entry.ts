// The edit that puts an address into `_revoked`.
import { MemoryView } from '../core/memory-view.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import { timestampOf } from '../core/time.ts';
import { resolve, REVOKED, type AddressList } from '../features/allowlist/index.ts';
import { ConfigMap } from '../kinds/index.ts';

export interface Revocation {
  addresses: AddressList;
  /** The entry's end, as it is written after `until` and in milliseconds since 1970. Absent for "for good". */
  until?: { text: string; time: number };
  reason?: string;
}

/** One line of the list language. The reason is a comment, and nothing in it can end that. */
export function lineFor({ addresses, until, reason = '' }: Revocation, now: number): string {
  const entries = addresses.texts.map((text) => (until ? `${text} until ${until.text}` : text));
  const oneLine = reason.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
  return `${entries.join(', ')} # revoked ${timestampOf(now)}${oneLine && `: ${oneLine}`}`;
}

/**
 * Whether the text's own entries keep all of the addresses out until the revocation ends. Includes do not count,
 * because they can be edited.
 */
export function isRevokedIn(text: string, { addresses, until }: Revocation, planner: Planner): boolean {
  const { namespace, providersConfigMap: name } = planner.config;
  const alone: ConfigMap = { ...ConfigMap.type, metadata: { namespace, name }, data: { [REVOKED]: text } };
  const lastMoment = until ? until.time - 1 : Number.MAX_SAFE_INTEGER;
  const context = contextFor(planner, new MemoryView([alone]), lastMoment);
  return resolve({ key: REVOKED, text: '' }, '', context).revoked.covers(addresses);
}

/** The text with the line added, and otherwise unchanged. Throws if Usher would not read the line. */
export function withLine(text: string, line: string, revocation: Revocation, planner: Planner): string {
  const appended = `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${line}\n`;
  // A line is not read after an unclosed block comment, or once the list has its maximum size. So try the top as well.
  const edited = [appended, `${line}\n${text}`].find((each) => isRevokedIn(each, revocation, planner));
  if (edited === undefined) throw new Error(`${REVOKED} cannot be read with the new entry; correct it by hand`);
  return edited;
}
