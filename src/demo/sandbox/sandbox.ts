import { Api, ref, type Manifest } from './api.ts';
import { findBinaries, type Binaries } from './binaries/find.ts';
import { Connection, kubeconfigFor, type Credentials } from './connection.ts';
import { controllerManagerLaunch, prepareApiServer, startEtcd } from './control-plane.ts';
import { isolatedEnv, type Daemon } from './daemon.ts';
import { applyAll } from './manifests.ts';
import { run, type Exit } from './run.ts';
import { Workspace } from './workspace.ts';

export interface SandboxOptions {
  /** Default: found or installed by `findBinaries`. */
  binaries?: Binaries;
  apiServerArgs?: string[];
  /** Applied before the garbage collector starts. Put CRDs here: it takes 30 s to notice later ones. */
  manifests?: Manifest[];
  /** Run kube-controller-manager. Default: true, if it was found. */
  controllerManager?: boolean;
}

/** A throwaway control plane on loopback. It has no nodes: pods are stored and never run. */
export interface Sandbox {
  /** `api`, `kubectl` and the `kubeconfig` file all act as this administrator. */
  admin: Credentials;
  api: Api;
  kubeconfig: string;
  kubectl: (args: string[], stdin?: string) => Promise<Exit>;
  binaries: Binaries;
  workspace: Workspace;
  apiServer: Daemon;
  /** Starts another API server on the same port with the same data, once the last has ended. */
  startApiServer: () => Promise<Daemon>;
  /** Ends everything that was started on this sandbox, and removes its files. */
  stop: () => Promise<void>;
}

/** Closes the workspace if the start fails. */
export async function startSandbox(options: SandboxOptions, workspace = new Workspace()): Promise<Sandbox> {
  try {
    const binaries = options.binaries ?? (await findBinaries());
    const sandbox = await startApi(workspace, binaries, options);
    await applyAll(sandbox.api, options.manifests ?? []);
    if (binaries.controllerManager && options.controllerManager !== false) {
      await startControllerManager(sandbox, binaries.controllerManager);
    }
    return sandbox;
  } catch (error) {
    await workspace.close();
    throw error;
  }
}

async function startApi(workspace: Workspace, binaries: Binaries, options: SandboxOptions): Promise<Sandbox> {
  const { args, admin } = await prepareApiServer(workspace, await startEtcd(workspace, binaries.etcd));
  args.push(...(options.apiServerArgs ?? []));
  const api = new Api(new Connection(admin));
  workspace.defer(() => api.connection.close());

  const startApiServer = async (): Promise<Daemon> => {
    const daemon = workspace.spawn('kube-apiserver', { program: binaries.apiServer, args });
    await daemon.until('the API server to be ready', async () => {
      await api.connection.request('/readyz');
      return api.get(ref('Service', 'kubernetes'));
    });
    return daemon;
  };
  const apiServer = await startApiServer();

  const kubeconfig = workspace.write('admin.kubeconfig', kubeconfigFor(admin));
  const env = isolatedEnv({ KUBECONFIG: kubeconfig, KUBECACHEDIR: workspace.newPath('kubectl-cache'), KUBERC: 'off' });
  return {
    admin,
    api,
    kubeconfig,
    binaries,
    workspace,
    apiServer,
    startApiServer,
    kubectl: (kubectlArgs, stdin) => run(binaries.kubectl, kubectlArgs, { stdin, env }),
    stop: () => workspace.close(),
  };
}

async function startControllerManager({ workspace, kubeconfig, api }: Sandbox, program: string): Promise<void> {
  const daemon = workspace.spawn('kube-controller-manager', controllerManagerLaunch(program, kubeconfig));
  await daemon.until('the controller manager to work', () => api.get(ref('ServiceAccount', 'default')));
}
