import { isIP } from 'node:net';

const LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/i;

/** Reports whether `host` can be a subject alternative name: an IP address, or a DNS name that may start with `*.`. */
export function isHost(host: string): boolean {
  // A certificate cannot hold an IPv6 zone, and node-forge misreads an IPv6 address that ends in IPv4 notation.
  if (isIP(host)) return !/%|:.*\./.test(host);
  const labels = host.replace(/^\*\./, '').split('.');
  const isMistypedAddress = /(^|\.)\d+$/.test(host);
  return host.length <= 253 && !isMistypedAddress && labels.every((label) => LABEL.test(label));
}
