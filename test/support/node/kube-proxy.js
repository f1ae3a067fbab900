import { findKubeProxy } from '../sandbox/binaries.js';
import { findIn, pathFolders } from '../../../src/demo/sandbox/binaries/search.ts';
import { mustRun } from '../sandbox/index.js';
import { whyNoPodNetwork } from '../pod-network.js';
import { FAMILIES, LINKS } from './addresses.js';
import { AS_ROOT, PATH } from './network.js';
import { startRelay } from './relay.js';

export const NODE_NAME = 'node';

/** kube-proxy calls `nft`, and before 1.32 also `conntrack`. */
const TOOLS = ['ip', 'unshare', 'nsenter', 'nft', 'conntrack'];

/** Why kube-proxy cannot run on this machine, or nothing if it can. In CI, a missing program throws. */
export async function whyNoKubeProxy() {
  if (process.platform !== 'linux') return 'kube-proxy needs Linux';
  try {
    const missing = TOOLS.filter((name) => !findIn(pathFolders({ PATH }), name));
    if (missing.length > 0) throw new Error(`kube-proxy needs ${missing.join(', ')} on the PATH; see .ci/run`);
    await findKubeProxy();
  } catch (error) {
    if (process.env.CI) throw error;
    return error.message;
  }
  return whyNoPodNetwork(AS_ROOT);
}

/** Registers the Node, and runs kube-proxy in its namespace, where the API server is at its usual address. */
export async function startKubeProxy({ api, admin, kubeconfig, workspace }, namespace) {
  const { hostname: host, port } = new URL(admin.server);
  const path = workspace.newPath('api.sock');
  const relay = await startRelay({ path }, { host, port: Number(port) });
  workspace.defer(() => void relay.close());
  await namespace.call('relay', Number(port), path);

  const { object: node } = await api.apply({ apiVersion: 'v1', kind: 'Node', metadata: { name: NODE_NAME } });
  const addresses = FAMILIES.map((family) => ({ type: 'InternalIP', address: LINKS.clients.near[family] }));
  await api.status(node, { addresses });

  const program = await findKubeProxy();
  const needsGate = (await mustRun(program, ['--version'])).includes('v1.30.');
  const config = {
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    clientConnection: { kubeconfig },
    hostnameOverride: NODE_NAME,
    mode: 'nftables',
    featureGates: needsGate ? { NFTablesProxyMode: true } : {},
    nftables: { minSyncPeriod: '10ms' },
    // Zero leaves the machine's own settings alone.
    conntrack: { maxPerCore: 0, tcpEstablishedTimeout: '0s', tcpCloseWaitTimeout: '0s' },
    oomScoreAdj: 0,
  };
  const args = [`--config=${workspace.write('kube-proxy.json', JSON.stringify(config))}`];
  return workspace.spawn('kube-proxy', namespace.launch(program, args));
}
