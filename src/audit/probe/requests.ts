// Chooses the one request that reaches a host and path, or says why there is none.
import { isIP } from 'node:net';
import { isDnsName } from '../../core/names.ts';
import { isHttp, type EntryPoint, type Exposure, type Rule } from '../../exposure/exposure.ts';
import { ANY_HOST } from '../../exposure/match.ts';

/** Stands in for the part of a host or a path that may be anything. */
const SAMPLE = 'usher-probe';
/** For one object, whose hosts, ports and rules multiply. */
const MAX_REQUESTS = 10_000;

/** The value of `--probe-via`. */
export interface Via {
  host: string;
  port: number;
  /** Absent where each object decides. */
  tls?: boolean;
}

export interface ProbeRequest {
  url: string;
  isGrpc?: boolean;
  /** Its proxy refuses a client by resetting the connection, and not with a status. */
  refusesByReset?: boolean;
  /** Why it is not sent. A request that misses its rule would test some other route. */
  obstacle?: string;
}

/** One host with one rule at one entry point. */
type Endpoint = EntryPoint & Rule & { host: string };

/** The requests that try all that these expose to HTTP clients outside the cluster. */
export function requestsFor(exposures: Iterable<Exposure>, via?: Via): ProbeRequest[] {
  const requests: ProbeRequest[] = [];
  for (const endpoint of endpointsOf(exposures)) {
    const request = requestFor(endpoint, via);
    if (requests.length === MAX_REQUESTS)
      return [...requests, { ...request, obstacle: `not sent: the object needs more than ${MAX_REQUESTS} requests` }];
    requests.push(request);
  }
  return requests;
}

function* endpointsOf(exposures: Iterable<Exposure>): Generator<Endpoint> {
  for (const exposure of exposures) {
    const entryPoints = exposure.entryPoints.filter((each) => isHttp(each) && !each.isMesh && !each.redirects);
    for (const rule of entryPoints.length > 0 ? exposure.rules() : [])
      for (const entryPoint of entryPoints) for (const host of exposure.hosts) yield { ...entryPoint, ...rule, host };
  }
}

export function requestFor(endpoint: Endpoint, via?: Via): ProbeRequest {
  const scheme = via?.tls === undefined ? endpoint.scheme : via.tls ? 'https' : 'http';
  const port = via || endpoint.port === undefined ? '' : `:${endpoint.port}`;
  const notSent = (reason: string): ProbeRequest => ({
    url: `${scheme}://${endpoint.host}${port}${endpoint.path}`,
    obstacle: `not sent: ${reason}`,
  });

  if (endpoint.doubt) return notSent(endpoint.doubt);
  if (endpoint.needs) return notSent(`the rule also needs ${endpoint.needs}`);
  if (endpoint.host === ANY_HOST && !via) return notSent('the rule names no host; use --probe-via');
  const host = endpoint.host === ANY_HOST ? `${SAMPLE}.invalid` : endpoint.host.replace(/^\*/, SAMPLE).toLowerCase();
  if (!isDnsName(host) || !URL.canParse(`http://${host}`)) return notSent('the host is not a valid name');
  if (!URL.canParse(`http://${host}${port}`) || port === ':0') return notSent('the port is not valid');
  const path = pathFor(endpoint);
  if (!path?.startsWith('/')) return notSent('no path could be made that is sure to match the rule');

  const url = new URL(`${scheme}://${host}${port}`);
  // Whoever writes a route must not be able to point the auditor's machine at an address.
  if (!via && isIP(url.hostname)) return notSent('the host is an address; use --probe-via');
  url.pathname = path;
  return { url: url.href, isGrpc: endpoint.isGrpc };
}

function pathFor({ path, pathType, isGrpc }: Rule): string | undefined {
  const plain = pathType === 'RegularExpression' ? pathMatching(path) : path;
  // A gRPC call names both a service and a method.
  return isGrpc ? plain?.replace(/^\/$/, '/usher/').replace(/\/$/, '/Probe') : plain;
}

/** The parts of a regular expression that are understood, each with text that it matches. */
const PARTS: readonly (readonly [RegExp, string])[] = [
  [/^\(\/\|\$\)/, '/'],
  [/^\([^()]*\)[?*]/, ''],
  [/^(\(\.\*\)|\.\*|\[\^\/\]\*|\/\?)/, ''],
  [/^(\((\.|\[\^\/\])\+\)|(\.|\[\^\/\])\+)/, SAMPLE],
  [/^(\((\\d|\[0-9\])\+\)|(\\d|\[0-9\])\+)/, '1'],
  [/^\\?([-./])(?![?*+{])/, '$1'],
  [/^([\w~])(?![?*+{])/, '$1'],
];

/** Returns undefined unless the expression is a simple one. It is never run, because it could take any time. */
export function pathMatching(pattern: string): string | undefined {
  let path = '';
  for (let rest = pattern.replace(/^\^|\$$/g, ''); rest !== '';) {
    const part = PARTS.find(([syntax]) => syntax.test(rest));
    const matched = part?.[0].exec(rest)?.[0];
    if (!part || !matched) return undefined;
    path += matched.replace(...part);
    rest = rest.slice(matched.length);
  }
  return path || '/';
}
