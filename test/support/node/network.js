// Three network namespaces in a row: clients, node, pods. None has a link to the machine's own network, and none has
// a name: each ends with the agent that runs in it, also if this process is killed.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { mustRun, packagePath } from '../sandbox/index.js';
import { FAMILIES, LINKS } from './addresses.js';

const isRoot = process.getuid?.() === 0;

/** Anyone but root needs a user namespace to own the network namespaces. */
export const AS_ROOT = isRoot ? [] : ['--user', '--map-root-user'];

/** Debian keeps nft and conntrack out of a user's PATH. */
export const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;

const FORWARDING = { 'ipv4/ip_forward': 1, 'ipv6/conf/all/forwarding': 1 };

export async function startNetwork(workspace) {
  const node = await Namespace.start(workspace, 'node');
  const [clients, pods] = await Promise.all(['clients', 'pods'].map((name) => Namespace.start(workspace, name, node)));
  await node.call('configure', FORWARDING, ['link set lo up']);
  await Promise.all([join(node, clients, 'clients'), join(node, pods, 'pods')]);
  return { node, clients, pods };
}

async function join(node, other, name) {
  const { near, far, routes } = LINKS[name];
  const pair = `link add name ${name} address ${near.mac} type veth peer name eth0 address ${far.mac} netns ${other.pid}`;
  await node.call('configure', {}, [pair, ...linkCommands(name, near, far, routes)]);
  const back = linkCommands('eth0', far, near, { IPv4: 'default', IPv6: 'default' });
  await other.call('configure', { 'ipv6/ip_nonlocal_bind': 1 }, ['link set lo up', ...back]);
}

/** The neighbour is fixed, so that no packet waits for it to be discovered. */
function linkCommands(device, own, peer, routes) {
  return [
    `link set ${device} up`,
    `address add ${own.IPv4}/30 dev ${device}`,
    `address add ${own.IPv6}/64 dev ${device} nodad`,
    ...FAMILIES.flatMap((family) => [
      `neighbour replace ${peer[family]} lladdr ${peer.mac} dev ${device} nud permanent`,
      `route add ${routes[family]} via ${peer[family]}`,
    ]),
  ];
}

/** A network namespace, and the agent in it. */
class Namespace {
  static async start(workspace, name, sibling) {
    const socketPath = workspace.newPath(`${name}.sock`);
    const agent = ['--net', process.execPath, packagePath('test/support/node/agent.js'), socketPath];
    const launch = sibling?.launch('unshare', agent) ?? {
      program: 'unshare',
      args: [...AS_ROOT, ...agent],
      env: { PATH },
    };
    const daemon = workspace.spawn(name, launch);
    await daemon.until(`the agent of the ${name} to listen`, async () => daemon.logs().includes('listening'));
    return new Namespace(daemon.pid, socketPath);
  }

  constructor(pid, socketPath) {
    this.pid = pid;
    this.socketPath = socketPath;
    this.agent = new http.Agent({ keepAlive: true, maxSockets: 100 });
  }

  /** How to run a program in here. */
  launch(program, args) {
    const user = isRoot ? [] : ['--user', '--preserve-credentials'];
    return { program: 'nsenter', args: [`--target=${this.pid}`, ...user, '--net', program, ...args], env: { PATH } };
  }

  output(command, ...commandArgs) {
    const { program, args, env } = this.launch(command, commandArgs);
    return mustRun(program, args, { env });
  }

  /** Calls one of the agent's functions. At most 100 calls run at once, so that no burst overflows a socket's buffer. */
  async call(name, ...args) {
    const request = http.request({ socketPath: this.socketPath, agent: this.agent, method: 'POST', path: `/${name}` });
    const [response] = await once(request.end(JSON.stringify(args)), 'response');
    const { result, error } = await json(response);
    if (error) throw new Error(`${name}: ${error}`);
    return result;
  }
}
