// A "pod" that real traffic can reach. EndpointSlices refuse loopback addresses, so it lives in a network namespace.
import { randomBytes, randomInt } from 'node:crypto';
import { mustRun, packagePath, run } from './sandbox/index.js';

const ip = (words) => mustRun('ip', words.split(' '));

/** Why this machine cannot have such a pod, or nothing if it can. `flags` are more flags for `unshare`. */
export async function whyNoPodNetwork(flags = []) {
  const trial = [...flags, ...'--net ip link add name near type veth peer name far'.split(' ')];
  const { code, stderr } = await run('unshare', trial).catch((error) => ({ stderr: error.message }));
  return code === 0 ? undefined : `cannot make a network namespace: ${stderr.trim()}`;
}

/** Starts a server from this folder on `port` and returns its address. Everything goes with the workspace. */
export async function startPodServer(workspace, name, port, script = 'pod-server.js') {
  const id = `ush${randomBytes(4).toString('hex')}`;
  const [near, address] = await freePair();
  // The namespace has no name: it ends with the server, and takes the link along, also if this process is killed.
  const args = ['--net', process.execPath, packagePath(`test/support/${script}`), name, String(port)];
  const server = workspace.spawn(id, { program: 'unshare', args });
  await server.until('the server of the pod to listen', async () => server.logs().includes('listening'));

  const inside = (words) => mustRun('nsenter', [`--target=${server.pid}`, '--net', 'ip', ...words.split(' ')]);
  await ip(`link add name ${id} type veth peer name eth0 netns ${server.pid}`);
  await ip(`address add ${near}/30 dev ${id}`);
  await ip(`link set ${id} up`);
  await inside(`address add ${address}/30 dev eth0`);
  await inside('link set eth0 up');
  return address;
}

/** The two ends of a /30 in the range that is set aside for tests (RFC 2544), which no route here covers. */
async function freePair() {
  const routes = await ip('-4 route show table all');
  for (let tries = 0; tries < 100; tries++) {
    const [network, last] = [`198.18.${randomInt(256)}.`, 4 * randomInt(64)];
    if (!routes.includes(network)) return [network + (last + 1), network + (last + 2)];
  }
  throw new Error('198.18.0.0/16 is in use on this machine');
}
