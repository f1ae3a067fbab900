// The wording that the table, the CSV file and the page share.
import { sample } from '../core/problem.ts';
import type { Finding, PathRow, Row } from './report.ts';

const ADMITS = { all: 'yes', part: 'partly', none: 'no', unknown: 'unknown' };

export function admitsCell({ extent }: Finding): string {
  return extent ? ADMITS[extent] : '';
}

/** Such as `/api`, `=/health` for an exact path, or `~/v[0-9]+` for a regular expression. */
export function pathCell({ path, pathType, needs }: PathRow): string {
  const sign = pathType === 'Exact' ? '=' : pathType === 'RegularExpression' ? '~' : '';
  return sign + path + (needs === undefined ? '' : ` (with ${needs})`);
}

export function pathNotes({ behind, undercutBy }: PathRow): string[] {
  return [
    ...(behind ? [`behind ${sample(behind, 3)}`] : []),
    ...(undercutBy ? [`undercut by ${sample(undercutBy, 3)}`] : []),
  ];
}

/** The requests that decided the row's `probe`, each with its answer. */
export function probeDetails({ probe, probes = [] }: Row): string[] {
  return probes.filter(({ result }) => result === probe).map(({ url, detail }) => `${url}: ${detail}`);
}

/** Spells out the characters that would break a line, drive a terminal or reverse the text around them. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (char) =>
    char === '\n' ? '\\n' : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
