import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { LOOPBACK } from '../../src/demo/sandbox/ports.ts';
import { TerminalError, waitFor } from '../../src/demo/sandbox/wait.ts';
import { Caller } from './caller.js';

/** The unit of CPU time in /proc, which is the same on every Linux that Node runs on. */
const TICKS_A_SECOND = 100;

/** A webhook's process. All are started and read in the same way, from outside. */
export class Server {
  #rig;
  #launch;
  #daemon;

  constructor(rig, { name, port, path, args, env }) {
    Object.assign(this, { name, port, path });
    this.#rig = rig;
    this.#launch = { program: rig.node, args, env: { NODE_ENV: 'production', ...env } };
    this.caller = new Caller({ port, ca: rig.installation.authority.cert });
  }

  get running() {
    return this.#daemon?.running ?? false;
  }

  /** Gives the milliseconds from the spawn until `isReady`. */
  async start() {
    const began = performance.now();
    this.#daemon = this.#rig.workspace.spawn(this.name, this.#launch);
    // Comes before the workspace's own SIGKILL, which would lose Usher's profile.
    this.#rig.workspace.defer(() => this.stop());
    const check = () => {
      if (!this.running) throw new TerminalError(`${this.name} ended:\n${this.#daemon.logs()}`);
      return this.isReady();
    };
    await waitFor(`${this.name} to be ready`, check, { interval: 5 });
    return performance.now() - began;
  }

  async isReady() {
    const socket = connect(this.port, LOOPBACK);
    await once(socket, 'connect');
    socket.destroy();
    return true;
  }

  async stop(signal = 'SIGKILL') {
    this.caller.close();
    await this.#daemon?.end(signal);
  }

  signal(signal) {
    this.#daemon.signal(signal);
  }

  logs() {
    return this.#daemon.logs();
  }

  /** User and system time of all threads, the garbage collector's and the compiler's too. */
  cpuSeconds() {
    const [user, system] = this.#proc('stat').split(') ')[1].split(' ').slice(11, 13);
    return (Number(user) + Number(system)) / TICKS_A_SECOND;
  }

  /** The same to the microsecond, but without the threads that have ended. */
  exactCpuSeconds() {
    const threads = readdirSync(`/proc/${this.#daemon.pid}/task`);
    return threads.reduce((sum, thread) => sum + parseInt(this.#proc(`task/${thread}/schedstat`)), 0) / 1e9;
  }

  /** Whether its main thread is running, or waits for a core. */
  isRunnable() {
    return this.#proc('stat').split(') ')[1].startsWith('R');
  }

  residentMiB() {
    return this.#memory('VmRSS');
  }

  peakMiB() {
    return this.#memory('VmHWM');
  }

  #memory(field) {
    return Number(new RegExp(`${field}:\\s+(\\d+) kB`).exec(this.#proc('status'))[1]) / 1024;
  }

  #proc(file) {
    return readFileSync(`/proc/${this.#daemon.pid}/${file}`, 'utf8');
  }
}
