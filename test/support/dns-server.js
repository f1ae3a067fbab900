import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import ipaddr from 'ipaddr.js';

const FAMILIES = { 1: 'ipv4', 28: 'ipv6' };
const CODES = { SERVFAIL: 2, NXDOMAIN: 3, REFUSED: 5 };

/**
 * A DNS server on loopback that forwards nothing. `records` has, for each name, its addresses, an error such as
 * `SERVFAIL`, or `SILENCE`; or one of these for each of `ipv4` and `ipv6`. Any other name does not exist.
 */
export async function startDnsServer() {
  const [records, asked] = [{}, []];
  const socket = createSocket('udp4').on('message', (query, { address, port }) => {
    const labels = [];
    let end = 12;
    for (; query[end] > 0; end += query[end] + 1) labels.push(query.toString('ascii', end + 1, end + 1 + query[end]));
    const [name, type] = [labels.join('.').toLowerCase(), query.readUInt16BE(end + 1)];
    asked.push(name);
    const found = records[name]?.[FAMILIES[type]] ?? records[name] ?? 'NXDOMAIN';
    if (found === 'SILENCE') return;
    const answers = (Array.isArray(found) ? found.map((each) => ipaddr.parse(each)) : [])
      .filter((each) => each.kind() === FAMILIES[type])
      .map((each) => each.toByteArray())
      .map((bytes) => Buffer.from([0xc0, 12, 0, type, 0, 1, 0, 0, 0, 0, 0, bytes.length, ...bytes]));
    const header = Buffer.from([query[0], query[1], 0x85, 0x80 | CODES[found], 0, 1, 0, answers.length, 0, 0, 0, 0]);
    socket.send([header, query.subarray(12, end + 5), ...answers], port, address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  return { records, asked, address: `127.0.0.1:${socket.address().port}`, close: () => socket.close() };
}
