import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Below the ephemeral range, so that no outgoing connection takes a port while its server restarts. */
const RANGE = [20_000, 32_000] as const;
const ATTEMPTS = 200;

export interface Reservation {
  port: number;
  release: () => void;
}

/**
 * Finds a free TCP port and reserves it against other sandboxes, even while nothing listens on it. The lock is a UDP
 * socket on the same port number, which only one process can bind and which is released when that process ends.
 */
export async function reservePort([from, to]: readonly [number, number] = RANGE): Promise<Reservation> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const port = randomInt(from, to);
    const lock = createSocket('udp4').unref();
    try {
      await once(lock.bind(port, LOOPBACK), 'listening');
      const probe = createServer();
      await once(probe.listen(port, LOOPBACK), 'listening');
      await once(probe.close(), 'close');
      return { port, release: () => void lock.close() };
    } catch {
      lock.close();
    }
  }
  throw new Error(`found no free port on ${LOOPBACK} between ${from} and ${to}`);
}
