// Usage: node agent.js SOCKET. Keeps a network namespace alive, and acts in it for the calls on a Unix socket.
import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { json } from 'node:stream/consumers';
import { probe } from './probe.js';
import { startRelay } from './relay.js';

const ip = (commands) => execFileSync('ip', ['-batch', '-'], { input: commands.join('\n') });

const claimed = new Set();

/** Makes an address local. Unlike a new IPv6 address on a link, such a route works as soon as it is added. */
function claim(address) {
  if (!claimed.has(address)) ip([`route replace local ${address} dev lo`]);
  claimed.add(address);
}

async function answerUdp(name, address, port) {
  const socket = createSocket(net.isIPv6(address) ? 'udp6' : 'udp4');
  socket.on('message', (_, client) => socket.send(name, client.port, client.address));
  await once(socket.bind(port, address), 'listening');
}

async function answerTcp(name, address, port) {
  const server = net.createServer((socket) => socket.on('error', () => undefined).end(name));
  await once(server.listen(port, address), 'listening');
}

const FUNCTIONS = {
  configure(settings, commands) {
    for (const [name, value] of Object.entries(settings)) writeFileSync(`/proc/sys/net/${name}`, String(value));
    ip(commands);
  },
  async relay(port, path) {
    await startRelay({ host: '127.0.0.1', port }, { path });
  },
  async answer(name, addresses, ports) {
    for (const address of addresses) {
      claim(address);
      for (const port of ports) await Promise.all([answerTcp(name, address, port), answerUdp(name, address, port)]);
    }
  },
  probe(request) {
    claim(request.from);
    return probe(request);
  },
};

const server = http.createServer({ keepAliveTimeout: 0 }, async (request, response) => {
  try {
    response.end(JSON.stringify({ result: await FUNCTIONS[request.url.slice(1)](...(await json(request))) }));
  } catch (error) {
    response.end(JSON.stringify({ error: error.message }));
  }
});
server.listen(process.argv[2], () => console.log('listening'));
