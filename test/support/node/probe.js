// Runs among the clients. A probe gives the name of the backend that answered, or 'dropped'.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ECHO_PORT, familyOf, LINKS } from './addresses.js';

const PATIENCE = 10_000;
let probes = 0;

export async function probe({ protocol, ...request }) {
  // With a port that was used before, conntrack would take the probe for an old connection and skip the rules.
  const localPort = 1024 + (probes++ % 30_000);
  try {
    return await { TCP: overTcp, UDP: overUdp }[protocol]({ ...request, localPort });
  } catch (error) {
    // Linux does not always pass on a rejection that arrives during connect(), so it cannot be told from a drop.
    if (error.code === 'ECONNREFUSED') return 'dropped';
    throw error;
  }
}

async function overTcp({ from, localPort, to, port }) {
  const options = { host: to, port, localAddress: from, localPort, signal: AbortSignal.timeout(PATIENCE) };
  const socket = net.connect(options);
  try {
    return (await unlessSilent(once(socket, 'connect'), to)) ? await text(socket) : 'dropped';
  } finally {
    socket.destroy();
  }
}

function overUdp(request) {
  return withDatagram(request, async (reply) => (await unlessSilent(reply, request.to))?.[0].toString() ?? 'dropped');
}

/** Sends one datagram, and keeps the socket open while `use` waits for the reply. */
async function withDatagram({ from, localPort, to, port }, use) {
  const socket = createSocket(net.isIPv6(to) ? 'udp6' : 'udp4');
  try {
    await once(socket.bind({ address: from, port: localPort }), 'listening');
    socket.connect(port, to);
    await once(socket, 'connect');
    socket.send('hello');
    return await use(once(socket, 'message', { signal: AbortSignal.timeout(PATIENCE) }));
  } finally {
    socket.close();
  }
}

/**
 * The reply, or nothing if none is coming. On a busy machine a timeout alone would take a slow backend for a drop. So
 * after a short wait, two echoes in turn must come back from the process that runs the backends: by then it has
 * answered all that reached it earlier, and this process has read those answers.
 */
function unlessSilent(reply, to) {
  const echo = () => withDatagram({ to: LINKS.pods.far[familyOf(to)], port: ECHO_PORT }, (answer) => answer);
  const silence = async () => {
    await sleep(50);
    await echo();
    await echo();
  };
  return Promise.race([reply, silence()]);
}
