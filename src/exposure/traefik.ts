// Traefik's IngressRoute and IngressRouteTCP, whose rules are expressions.
import type { Kind } from '../core/kind.ts';
import { IngressRoute, IngressRouteTCP } from '../kinds/index.ts';
import { backendOf, type EntryPoint, type Exposure, type PathMatch, type Reader } from './exposure.ts';
import { ANY_HOST, coversPath } from './match.ts';

export const ingressRoute = readerFor(IngressRoute, ({ spec }) => (spec?.tls ? 'https' : 'http'));
export const ingressRouteTcp = readerFor(IngressRouteTCP, () => 'tcp');

function readerFor<T extends IngressRoute | IngressRouteTCP>(
  kind: Kind<T>,
  schemeOf: (route: T) => EntryPoint['scheme'],
): Reader<T> {
  const exposuresOf = (route: T): Exposure[] => exposuresIn(route, schemeOf(route));
  return {
    kind,
    exposuresOf,
    hostsOf: (route) => exposuresOf(route).flatMap(({ hosts }) => hosts),
    rulesOf: (route) => exposuresOf(route).flatMap((exposure) => exposure.rules()),
  };
}

export function exposuresIn(route: IngressRoute | IngressRouteTCP, scheme: EntryPoint['scheme']): Exposure[] {
  return (route.spec?.routes ?? []).flatMap(({ match = '', services = [] }, position) => {
    const backends = services.map((each) => backendOf(each, route));
    return alternativesOf(match).map(({ host = ANY_HOST, path, ...conditions }): Exposure => ({
      hosts: [host],
      entryPoints: [{ scheme }],
      rules: () => [{ path: '/', pathType: 'StringPrefix', ...path, ...conditions, backends, position }],
    }));
  });
}

interface Alternative {
  host?: string;
  path?: PathMatch;
  needs?: string;
  onlyGet?: boolean;
}

const TOKEN = /`[^`]*`|"[^"]*"|\w+|&&|\|\||[^\s,]/g;
const MAX_DEPTH = 32;
/** `&&` multiplies alternatives. This maximum keeps the work in proportion to the rule's length. */
const MAX_JOINS_PER_TOKEN = 4;
const UNREADABLE = [{ needs: 'more than the probe can read' }];

/** The ways to match a rule such as ``Host(`a`) && (Path(`/b`) || Path(`/c`))``. */
function alternativesOf(rule: string): Alternative[] {
  const tokens: string[] = (rule.match(TOKEN) ?? []).reverse();
  let joinsLeft = MAX_JOINS_PER_TOKEN * tokens.length;
  const take = (wanted: string): boolean => tokens.at(-1) === wanted && tokens.pop() !== undefined;

  const either = (depth: number): Alternative[] => {
    const parts = [both(depth)];
    while (take('||')) parts.push(both(depth));
    return parts.flat();
  };
  const both = (depth: number): Alternative[] => {
    let all = single(depth);
    while (take('&&')) {
      const next = single(depth);
      joinsLeft -= all.length * next.length;
      all = joinsLeft < 0 ? UNREADABLE : all.flatMap((left) => next.map((right) => joined(left, right)));
    }
    return all;
  };
  const single = (depth: number): Alternative[] => {
    if (depth > MAX_DEPTH) return UNREADABLE;
    if (take('!')) {
      single(depth + 1);
      return [{ needs: 'a negated matcher' }];
    }
    const found = take('(') ? either(depth + 1) : matcher();
    return take(')') && found.length > 0 ? found : UNREADABLE;
  };
  const matcher = (): Alternative[] => {
    const [name = '', values] = [tokens.pop(), [] as string[]];
    if (take('(')) while (/^[`"]./s.test(tokens.at(-1) ?? '')) values.push(tokens.pop() ?? '');
    return values.map((quoted) => matchOf(name, quoted.slice(1, -1)));
  };

  const alternatives = either(0);
  return tokens.length === 0 ? alternatives : UNREADABLE;
}

/** What a request needs to pass both. */
function joined(left: Alternative, right: Alternative): Alternative {
  const all = { ...left, ...right };
  if (!left.path || !right.path || coversPath(left.path, right.path)) return all;
  if (coversPath(right.path, left.path)) return { ...all, path: left.path };
  return { ...all, needs: 'a path that passes two matchers' };
}

function matchOf(matcher: string, value: string): Alternative {
  if (matcher === 'Host' || matcher === 'HostSNI') return { host: value.toLowerCase() || ANY_HOST };
  if (!/^Path(Prefix|Regexp)?$/.test(matcher))
    return matcher === 'Method' && value === 'GET' ? { onlyGet: true } : { needs: `the matcher ${matcher}` };
  const isPattern = matcher === 'PathRegexp' || value.includes('{');
  return {
    path: { path: value, pathType: isPattern ? 'RegularExpression' : matcher === 'Path' ? 'Exact' : 'StringPrefix' },
  };
}
