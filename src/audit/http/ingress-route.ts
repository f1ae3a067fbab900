import { anything, object, readOnlyList, text } from '../../core/fields.ts';
import { IngressRoute } from '../../kinds/index.ts';
import { ANY_HOST, partOf, type HttpMatch, type HttpReader } from './endpoint.ts';

const fields = object({ spec: object({ routes: readOnlyList(object({ match: text })), tls: anything }) });

/** A matcher with its arguments, or any other character. */
const TOKEN = /(\w+)\(((?:`[^`]*`|"[^"]*"|[\s,])*)\)|&&|\|\||\S/g;
const MOST_TOKENS = 200;
const MOST_ALTERNATIVES = 100;

type Match = Partial<HttpMatch> & { host?: string };

export const ingressRouteReader: HttpReader<IngressRoute> = {
  kind: IngressRoute,
  extraFields: new Map([[IngressRoute, fields]]),
  endpointsOf(route) {
    const { routes = [], tls } = partOf(fields, route).spec ?? {};
    const matches = routes.flatMap(({ match = '' }) => alternativesOf(match));
    return matches.map((match) => ({ host: ANY_HOST, path: '/', tls: tls !== undefined, ...match }));
  },
};

/** The ways to match one of Traefik's rules, such as ``Host(`a`) && (Path(`/b`) || Path(`/c`))``. */
function alternativesOf(rule: string): Match[] {
  const tokens = [...rule.matchAll(TOKEN)];
  const take = (wanted: string): boolean => tokens[0]?.[0] === wanted && tokens.shift() !== undefined;
  const tooComplex = [{ needs: 'more than the probe can read' }];

  const either = (): Match[] => [...both(), ...(take('||') ? either() : [])];
  const both = (): Match[] => {
    const left = single();
    const all = take('&&') ? both().flatMap((right) => left.map((each) => joined(each, right))) : left;
    return all.length > MOST_ALTERNATIVES ? tooComplex : all;
  };
  const single = (): Match[] => {
    if (take('!'))
      return single()
        .slice(0, 1)
        .map(() => ({ needs: 'a negated matcher' }));
    if (take('(')) {
      const inner = either();
      return take(')') ? inner : tooComplex;
    }
    const [, name, args = ''] = tokens.shift() ?? [];
    const values = [...args.matchAll(/`[^`]*`|"[^"]*"/g)].map(([quoted]) => quoted.slice(1, -1));
    return name === undefined || values.length === 0 ? tooComplex : values.map((value) => matchOf(name, value));
  };

  if (tokens.length > MOST_TOKENS) return tooComplex;
  const alternatives = either();
  return tokens.length === 0 ? alternatives : tooComplex;
}

/** What a request needs to pass both. A path that is made for one path matcher might miss another. */
function joined(left: Match, right: Match): Match {
  const hasTwoPaths = left.path !== undefined && right.path !== undefined && left.path !== right.path;
  return { ...left, ...right, ...(hasTwoPaths && { needs: 'a path that passes two matchers' }) };
}

function matchOf(matcher: string, value: string): Match {
  if (matcher === 'Host') return { host: value };
  if (matcher === 'Path' || matcher === 'PathPrefix') return { path: value, isPattern: value.includes('{') };
  if (matcher === 'PathRegexp') return { path: value, isPattern: true };
  return matcher === 'Method' && value === 'GET' ? {} : { needs: `the matcher ${matcher}` };
}
