// What every kind of route accepts as a host and a path.
import { isDnsName } from '../../core/names.ts';
import { isWildcard } from '../../exposure/match.ts';

/** The most hosts, or gateways, that every kind accepts. */
export const MAX_NAMES = 16;

export const HOST_REMEDY = 'write a name such as shop.example.com or *.example.com, with no scheme or port';
export const PATH_REMEDY = 'write one path such as /shop, with no query, space, // or dot segment';

/** Returns the host in lower case, or undefined if it is not valid. */
export function readHost(text: string): string | undefined {
  const host = text.trim().toLowerCase();
  const name = host.startsWith('*.') ? host.slice(2) : host;
  // A name whose last label is a number is an IP address, or would be read as one.
  return host.length <= 253 && isDnsName(name) && !/(^|\.)\d+$/.test(name) ? host : undefined;
}

/** Returns the path with no slash at the end, or undefined if it is not valid. */
export function readPath(text: string): string | undefined {
  // Google's and Amazon's load balancers spell a prefix `/api/*`.
  const path = text.trim().replace(/\/\*$/, '/');
  if (path === '/') return path;
  // `/a,/b` is a list of paths, which would otherwise be taken for one.
  if (path.includes(',/')) return undefined;
  // One short of Gateway API's limit, which leaves room for the slash that some kinds add.
  if (path.length > 1023 || !path.startsWith('/')) return undefined;
  const segments = path.slice(1, path.endsWith('/') ? -1 : undefined).split('/');
  return segments.every(isSegment) ? `/${segments.join('/')}` : undefined;
}

function isSegment(segment: string): boolean {
  return /^([-\w.~!$&'()*+,;=:@]|%[0-9a-f]{2})+$/i.test(segment) && !/^\.\.?$|%2f/i.test(segment);
}

export function firstNamedHost(hosts: readonly string[]): string | undefined {
  return hosts.find((host) => !isWildcard(host));
}

/** The start of a URL. The port is left out where it is the scheme's default, and `host` may be an IPv6 address. */
export function origin(scheme: 'http' | 'https', host: string, port?: number): string {
  const isDefault = port === undefined || port === (scheme === 'https' ? 443 : 80);
  return `${scheme}://${host.includes(':') ? `[${host}]` : host}${isDefault ? '' : `:${port}`}`;
}
