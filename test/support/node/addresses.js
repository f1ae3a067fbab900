// The addresses of the node's network. They exist only inside its network namespaces.
import ipaddr from 'ipaddr.js';

export const FAMILIES = ['IPv4', 'IPv6'];

/** The node's own ranges, and the sandbox's Service ranges. */
const OWN_RANGES = ['198.18.0.0/15', 'fd00:18::/32', '10.96.0.0/16', 'fd00:10:96::/112'].map((range) =>
  ipaddr.parseCIDR(range),
);
const UNROUTABLE = ['unspecified', 'loopback', 'linkLocal', 'multicast', 'broadcast', 'ipv4Mapped'];

const end = (link, host) => ({
  IPv4: `198.19.255.${4 * link + host}`,
  IPv6: `fd00:18:ff:${link}::${host}`,
  mac: `02:00:00:00:0${link}:0${host}`,
});

/** The node's two links, each with its own end and the far one, and what it routes there. */
export const LINKS = {
  clients: { near: end(0, 1), far: end(0, 2), routes: { IPv4: 'default', IPv6: 'default' } },
  pods: { near: end(1, 1), far: end(1, 2), routes: { IPv4: '198.18.0.0/16', IPv6: 'fd00:18:1::/64' } },
};

/** The far end of the pods' link echoes datagrams on this port. No Service is on the way to it. */
export const ECHO_PORT = 7;

export const podAddresses = (n) => ({ IPv4: `198.18.${n >> 8}.${n & 255}`, IPv6: `fd00:18:1::${n.toString(16)}` });

export const balancerAddresses = (n) => ({ IPv4: `198.19.${n >> 8}.${n & 255}`, IPv6: `fd00:18:2::${n.toString(16)}` });

export const familyOf = (address) => (address.includes(':') ? 'IPv6' : 'IPv4');

export const byFamily = (addresses) => Object.fromEntries(addresses.map((address) => [familyOf(address), address]));

/** Whether a probe can come from this address. From any other it would look dropped, whatever kube-proxy does. */
export function canBeClient(text) {
  const address = ipaddr.parse(text);
  const isOwn = OWN_RANGES.some((range) => range[0].kind() === address.kind() && address.match(range));
  return !isOwn && !UNROUTABLE.includes(address.range());
}
