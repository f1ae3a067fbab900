import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOPBACK } from '../../../src/demo/sandbox/ports.ts';

/**
 * Starts a TCP load balancer in place of a Service, and returns its port. As in a cluster, each new connection goes to a ready
 * replica, in turn, and an open connection stays with its replica.
 */
export async function startBalancer(workspace, replicas) {
  let turn = 0;

  async function forward(client) {
    const first = turn++ % replicas.length;
    for (const replica of [...replicas.slice(first), ...replicas.slice(0, first)]) {
      if (!(await passesProbe(replica))) continue;
      const upstream = connect({ host: LOOPBACK, port: replica.ports.webhook, noDelay: true });
      pipeline(client, upstream, client, () => undefined);
      return;
    }
    client.destroy();
  }

  const port = await workspace.port();
  const server = createServer({ noDelay: true }, (client) => void forward(client.on('error', () => undefined)));
  await once(server.listen(port, LOOPBACK), 'listening');
  workspace.defer(() => server.close());
  return port;
}

/** A frozen replica accepts the connection and never answers. Like the kubelet, this waits one second. */
function passesProbe(replica) {
  return Promise.race([replica.isReady(), sleep(1000, false, { ref: false })]);
}
