// The messages of `protect`.
import type { Config } from '../../core/config.ts';
import { ANNOTATION } from '../../core/keys.ts';
import type { KubeObject } from '../../core/objects.ts';
import { blocker, quote, sample, warning, type Problem } from '../../core/problem.ts';
import type { AddressList } from './addresses/address-list.ts';
import type { ParsedList } from './addresses/list-reader.ts';
import type { Request } from './request/request.ts';
import { REVOKED, type Resolution } from './sources/providers.ts';

export function nowPublic({ kind }: KubeObject): Problem {
  return warning(
    'NowPublic',
    `the ${kind} has lost its list and is open to everyone; set ${ANNOTATION.allow} to close it`,
  );
}

export function listTooLarge({ key, text }: Request): Problem {
  const message = `${key}: the list for ${quote(text)} does not fit, even merged; name fewer or wider ranges`;
  return blocker('ListTooLarge', message, 'ListTooLarge');
}

export function nobodyAllowed({ key, text }: Request, { parts }: Resolution, { denyAllRange }: Config): Problem {
  const remedy = parts.some(({ list }) => !list.isEmpty)
    ? `all that it names is in ${REVOKED}, so name something else`
    : 'name a provider or an address';
  return warning('NobodyAllowed', `${key}: ${quote(text)} admits nobody, so the list is ${denyAllRange}; ${remedy}`);
}

/** Names the entries that someone wrote in an output, and that the requested list does not cover. */
export function entriesReplaced(key: string, written: ParsedList, requested: AddressList): Problem[] {
  const lost = [
    ...written.list.entries.filter((entry) => !requested.contains(entry)).map((entry) => entry.text),
    ...written.invalid.map(quote),
  ];
  const message = `${key}: replaced ${sample(lost, 10)}; to keep entries, move them into ${ANNOTATION.allow}`;
  return lost.length > 0 ? [warning('EntriesReplaced', message)] : [];
}
