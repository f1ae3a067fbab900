// `kube-usher.io/allow-paths`: a request for each path prefix, one on a line.
import { cached } from '../../../core/cached.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { compareText } from '../../../core/metadata.ts';
import { blocker, quote, type Problem } from '../../../core/problem.ts';
import type { PathMatch } from '../../../exposure/exposure.ts';
import { coversPath } from '../../../exposure/match.ts';
import type { Request } from './request.ts';

/** The prefix that stands for all paths that no line names. */
export const OTHER_PATHS = '/';

const MAX_PATHS = 32;
const MAX_PATH_LENGTH = 200;
/** Proxies differ in how they compare any other character. */
const PATH = /^(\/(?!\.\.?(\/|$))[-\w.~]+)+$/;
const LINE = /^(\/\S*?)\s*:(?:\s+(.*))?$/s;
/** Two lines that became one, as under YAML's `>`. */
const SECOND_PATH = /^[^#]*(^|[\s,;])\/[^\s,]*:/;

interface ParsedPaths {
  /** Each path's request, deepest path first. */
  requests: ReadonlyMap<string, Request>;
  /** The first mistake. The paths are then incomplete. */
  mistake?: Problem;
}

export const parsePaths = cached((text: string): ParsedPaths => {
  const requests = new Map<string, Request>();
  const result = (message?: string): ParsedPaths => ({
    requests: new Map([...requests].sort(([a], [b]) => deepestFirst(a, b))),
    mistake: message === undefined ? undefined : blocker('InvalidPaths', `${ANNOTATION.allowPaths}: ${message}`),
  });
  for (const line of entriesOf(text)) {
    const [, written, request = ''] = LINE.exec(line) ?? [];
    if (written === undefined) return result(`${quote(line)} is not a path and a request; write "/hooks: office"`);
    const path = written.replace(/(?<=[^/])\/$/, '');
    if (path === OTHER_PATHS) return result(`${quote(line)} names every path; write that in ${ANNOTATION.allow}`);
    if (path.length > MAX_PATH_LENGTH || !PATH.test(path))
      return result(
        `${quote(written)} is not a plain prefix; write whole segments of letters, digits and -._~, such as /api/v1`,
      );
    if (requests.has(path)) return result(`${quote(path)} is there twice; join its requests with a comma`);
    if (SECOND_PATH.test(request)) return result(`${quote(line)} names two paths; write one on each line, under "|"`);
    if (requests.size === MAX_PATHS) return result(`there are more than ${MAX_PATHS} paths; split the route`);
    requests.set(path, { key: `${ANNOTATION.allowPaths} at ${path}`, text: request });
  }
  return result(
    requests.size === 0 ? 'it names no path; write a line such as "/hooks: office", or remove it' : undefined,
  );
});

/** The lines that are not comments. One that ends in a comma goes on in the next, unless that starts with a path. */
function entriesOf(text: string): string[] {
  const entries: string[][] = [];
  for (const line of text.split(/[\r\n]+/).map((each) => each.trim())) {
    if (line === '' || line.startsWith('#')) continue;
    const last = entries.at(-1);
    if (last?.at(-1)?.endsWith(',') && !line.startsWith('/')) last.push(line);
    else entries.push([line]);
  }
  return entries.map((lines) => lines.join('\n'));
}

/** The paths that the request names, deepest first, and last `OTHER_PATHS`. */
export function pathsAskedBy(request: Request | undefined): string[] {
  return [...(request?.paths === undefined ? [] : parsePaths(request.paths).requests.keys()), OTHER_PATHS];
}

export function deepestFirst(a: string, b: string): number {
  return b.length - a.length || compareText(a, b);
}

export function under(path: string): PathMatch {
  return { path, pathType: 'Prefix' };
}

/** The longest of the prefixes that holds all that the match takes. `paths` has the deepest first. */
export function prefixOf(match: PathMatch, paths: readonly string[]): string {
  return paths.find((path) => coversPath(under(path), match)) ?? OTHER_PATHS;
}
