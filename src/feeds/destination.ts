// Where a fetch may go.
import ipaddr from 'ipaddr.js';
import type { Strings } from '../core/objects.ts';
import { FeedFailure } from './failure.ts';

/** The last two are IPv4's link-local range as IPv6 reaches it: through NAT64, and in the obsolete compatible form. */
const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10', '64:ff9b::a9fe:0/112', '::a9fe:0/112'];

/** Clouds serve a node's credentials at such addresses. A host name is not one; its addresses are asked about later. */
function isLinkLocal(host: string): boolean {
  return LINK_LOCAL.some((range) => isInRange(host, range));
}

/** Throws if any of a host's addresses is link-local, since a connection may try each of them. */
export function checkAddresses(addresses: readonly string[]): void {
  if (addresses.some(isLinkLocal)) throw new FeedFailure('the host has a link-local address, which Usher never dials');
}

/** The URL's host, without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

/** Parses `spec.url`. Parsing also turns every other spelling of an address, such as `0xa9fe0001`, into the usual one. */
export function firstUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'https:') throw new FeedFailure('spec.url is not a valid URL that begins with https://');
  checkAddresses([hostOf(url)]);
  return url;
}

/** Where a redirect leads. It must keep the scheme, the host and the port. */
export function redirectedUrl(from: URL, location: string | undefined): URL {
  const url = location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (!url) throw new FeedFailure('the server redirects, but not to a valid URL; check spec.url');
  if (url.protocol === 'https:' && url.host === from.host) return url;
  throw new FeedFailure('the server redirects to another host, port or scheme; put the final URL in spec.url');
}

/** The proxy that the environment names for a URL. `NO_PROXY` is read as Go reads it, with subdomains and CIDRs. */
export function proxyFor(url: URL, env: Partial<Strings>): URL | undefined {
  const setting = (name: string): string => [env[name], env[name.toLowerCase()]].find(Boolean) ?? '';
  const named = setting('HTTPS_PROXY');
  const exemptions = setting('NO_PROXY')
    .toLowerCase()
    .split(/[\s,]+/);
  if (named === '' || exemptions.some((entry) => entry !== '' && exempts(entry, url))) return undefined;
  const text = named.includes('://') ? named : `http://${named}`;
  if (!/^https?:/i.test(text) || !URL.canParse(text))
    throw new FeedFailure("HTTPS_PROXY is not an http:// or https:// URL; correct it in Usher's environment");
  const proxy = new URL(text);
  checkAddresses([hostOf(proxy)]);
  return proxy;
}

function exempts(entry: string, url: URL): boolean {
  const host = hostOf(url);
  if (entry === '*' || entry === host) return true;
  if (ipaddr.isValidCIDR(entry)) return isInRange(host, entry);
  const [, name = '', port] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (port !== undefined && port !== (url.port || '443')) return false;
  if (name === url.hostname) return true;
  return !ipaddr.isValid(host) && host.endsWith(name.replace(/^\*?\.?/, '.'));
}

function isInRange(host: string, range: string): boolean {
  const [withoutZone = ''] = host.split('%');
  if (!ipaddr.isValid(withoutZone)) return false;
  // `process` also turns an IPv4-mapped address into IPv4.
  const [address, [network, length]] = [ipaddr.process(withoutZone), ipaddr.parseCIDR(range)];
  return address.kind() === network.kind() && address.match(network, length);
}
