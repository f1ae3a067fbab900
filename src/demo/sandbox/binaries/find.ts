import { run } from '../run.ts';
import { fromCondaForge } from './conda.ts';
import { ENVTEST_INDEX, fromEnvtest } from './envtest.ts';
import { findIn, pathFolders, type Search } from './search.ts';

const PINNED = { kubernetes: '1.34.3', etcd: '3.4.16', traefik: '3.7.1' };

/** Paths of the programs. The envtest archive lacks the optional ones. */
export interface Binaries {
  etcd: string;
  apiServer: string;
  kubectl: string;
  controllerManager?: string;
  traefik?: string;
}

export const DEFAULT_SEARCH: Search = {
  env: process.env,
  report: (line) => process.stderr.write(`${line}\n`),
  envtestIndex: ENVTEST_INDEX,
};

/**
 * Takes each program from KUBEBUILDER_ASSETS or PATH, else from conda-forge, else from the envtest archive.
 * USHER_KUBERNETES_VERSION asks for one version, so with it the machine's own Kubernetes programs are passed over.
 */
export async function findBinaries(options: Partial<Search> = {}): Promise<Binaries> {
  const search = { ...DEFAULT_SEARCH, ...options };
  const version = kubernetesVersion(search.env);
  const own = ownFolders(search.env);
  const folders: (string | undefined)[] = search.env.USHER_KUBERNETES_VERSION ? [] : [...own];
  const ownTraefik = await ifRecent(findIn(own, 'traefik'));
  const hasCore = (): boolean => ['etcd', 'kube-apiserver', 'kubectl'].every((name) => findIn(folders, name));

  const isComplete = hasCore() && ownTraefik && findIn(folders, 'kube-controller-manager');
  const installed = isComplete ? undefined : await installControlPlane(version, search);
  folders.push(installed);
  if (!hasCore()) folders.push(await fromEnvtest(version, search));

  const binaries = {
    etcd: mustFind(folders, 'etcd'),
    apiServer: mustFind(folders, 'kube-apiserver'),
    kubectl: mustFind(folders, 'kubectl'),
    controllerManager: findIn(folders, 'kube-controller-manager'),
    traefik: ownTraefik ?? findIn([installed], 'traefik'),
  };
  leftOut(binaries).forEach((line) => search.report(line));
  return binaries;
}

export function ownFolders(env: NodeJS.ProcessEnv): (string | undefined)[] {
  return [env.KUBEBUILDER_ASSETS, ...pathFolders(env)];
}

export function kubernetesVersion(env: NodeJS.ProcessEnv): string {
  const asked = env.USHER_KUBERNETES_VERSION || PINNED.kubernetes;
  const version = /^v?(\d+\.\d+(\.\d+)?)$/.exec(asked)?.[1];
  if (!version) throw new Error(`USHER_KUBERNETES_VERSION is ${JSON.stringify(asked)}; give a version such as 1.30`);
  return version;
}

/** conda-forge lacks the server for some platforms, so a failure here only moves on to the next source. */
async function installControlPlane(version: string, search: Search): Promise<string | undefined> {
  const kubernetes = [`kubernetes-server=${version}`, `kubernetes-client=${version}`];
  try {
    return await fromCondaForge([...kubernetes, `etcd=${PINNED.etcd}`, `traefik=${PINNED.traefik}`], search);
  } catch (error) {
    search.report(`Could not install from conda-forge: ${(error as Error).message}`);
    return undefined;
  }
}

/** Before 3.7, Traefik ignores ingress-nginx's allowlist annotations and lets everyone in. */
async function ifRecent(traefik: string | undefined): Promise<string | undefined> {
  if (!traefik) return undefined;
  const version = /Version:\s+v?(\d+\.\d+)/.exec((await run(traefik, ['version'])).stdout)?.[1] ?? '0';
  return version.localeCompare('3.7', 'en', { numeric: true }) >= 0 ? traefik : undefined;
}

export function mustFind(folders: (string | undefined)[], name: string): string {
  const path = findIn(folders, name);
  if (!path) throw new Error(`${name} was not found: put it on PATH, or install micromamba so that it can be fetched`);
  return path;
}

function leftOut({ controllerManager, traefik }: Binaries): string[] {
  return [
    ...(controllerManager ? [] : ['No kube-controller-manager: steps that need garbage collection or ReplicaSets']),
    ...(traefik ? [] : ['No Traefik 3.7 or later: steps that send real requests through an ingress controller']),
  ].map((steps) => `${steps} are left out. Put it on PATH, or install micromamba.`);
}
