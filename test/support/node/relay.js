import { once } from 'node:events';
import net from 'node:net';
import { pipeline } from 'node:stream';

/** Passes each connection at `from` on to `to`. A pair of these, joined by a Unix socket, crosses network namespaces. */
export async function startRelay(from, to) {
  const server = net.createServer({ noDelay: true }, (near) => {
    pipeline(near, net.connect({ ...to, noDelay: true }), near, () => undefined);
  });
  await once(server.listen(from), 'listening');
  return server;
}
