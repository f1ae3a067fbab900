import { fromCondaForge } from '../../../src/demo/sandbox/binaries/conda.ts';
import { DEFAULT_SEARCH, kubernetesVersion, mustFind, ownFolders } from '../../../src/demo/sandbox/binaries/find.ts';
import { findIn } from '../../../src/demo/sandbox/binaries/search.ts';

const HELM_VERSION = '4.2.0';

/** Helm, always in the pinned version where conda-forge is within reach, since versions render differently. */
export async function findHelm(options = {}) {
  const search = { ...DEFAULT_SEARCH, ...options };
  const installed = await fromCondaForge([`kubernetes-helm=${HELM_VERSION}`], search);
  return mustFind([installed, ...ownFolders(search.env)], 'helm');
}

/** kube-proxy, which only Linux has. As for the control plane, USHER_KUBERNETES_VERSION passes over the machine's own. */
export async function findKubeProxy(options = {}) {
  const search = { ...DEFAULT_SEARCH, ...options };
  const own = search.env.USHER_KUBERNETES_VERSION ? undefined : findIn(ownFolders(search.env), 'kube-proxy');
  if (own) return own;
  return mustFind([await fromCondaForge([`kubernetes-node=${kubernetesVersion(search.env)}`], search)], 'kube-proxy');
}
