import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { allowlists, audit } from '../demo/allowlists.ts';
import { appConfigs } from '../demo/apps.ts';
import { cdn } from '../demo/cdn.ts';
import { endpointCopies } from '../demo/endpoints.ts';
import { feeds } from '../demo/feeds.ts';
import { print } from '../demo/narrator.ts';
import { paths } from '../demo/paths.ts';
import { gameServers, routes } from '../demo/routes.ts';
import { packagePath } from '../demo/sandbox/manifests.ts';
import { setUpDemo, startControlPlane } from '../demo/set-up.ts';

export async function demo({ keep }: { keep?: boolean }): Promise<void> {
  if (!existsSync(packagePath('webhook-config/install.yaml'))) {
    throw new Error(
      'the demo cannot run in the container image, which has neither the manifests nor a Kubernetes control plane; ' +
        'run "npm ci && npm run demo" in a checkout',
    );
  }
  const sandbox = await startControlPlane();
  try {
    const narrator = await setUpDemo(sandbox);
    for (const scene of [allowlists, paths, cdn, feeds, gameServers, routes, appConfigs, endpointCopies, audit])
      await scene(narrator);
    if (!keep) {
      print('\nDone. With --keep the cluster stays up for you to try.');
      return;
    }
    const interrupted = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    print(`\nThe cluster stays up until Ctrl-C. In another terminal:\n   export KUBECONFIG=${sandbox.kubeconfig}`);
    print(`   export PATH=${dirname(sandbox.binaries.kubectl)}:$PATH`);
    if (narrator.traefik) print(`   export PROXY=127.0.0.1:${narrator.traefik.port} # Traefik`);
    print('   kubectl get ingresses,httproutes --all-namespaces');
    await interrupted;
  } finally {
    await sandbox.stop();
  }
}
