import {
  applyAll,
  installUsher,
  packagePath,
  readManifests,
  ref,
  startSandbox,
} from '../../test/support/sandbox/index.js';
import { ingressClass } from '../../test/support/objects.js';
import { Caller } from './caller.js';
import { providersAt } from './job.js';

/**
 * A control plane with Usher installed as it ships, but not started. `asUser` and `asUsher` write to it as an
 * administrator and as Usher's ServiceAccount. `callerFor(token)` writes as anyone else. `webhookPath('/guard')` is the whole path that the API
 * server calls. `profiles` is a folder for Usher's CPU profiles.
 */
export async function startRig({ node, profiles, audit, apiServerArgs = [] }) {
  if (process.platform !== 'linux') throw new Error('the benchmark reads CPU time and memory from /proc: use Linux');
  const sandbox = await startSandbox({
    audit,
    // Its work would be added to Usher's time and to the baseline's alike, and bring every ratio closer to 1.
    controllerManager: false,
    apiServerArgs: ['--delete-collection-workers=16', ...apiServerArgs],
    manifests: readManifests(packagePath('webhook-config/crd.yaml')),
  });
  try {
    const installation = await installUsher(sandbox, { start: false });
    const callerFor = (token) => {
      const { server, ca } = sandbox.admin;
      const caller = new Caller({ port: new URL(server).port, ca, token });
      sandbox.workspace.defer(() => caller.close());
      return caller;
    };
    await applyAll(sandbox.api, [ingressClass(), providersAt(0)]);
    const [asUser, asUsher] = [sandbox.admin.token, installation.credentials.token].map(callerFor);
    const { webhooks } = await sandbox.api.get(ref('MutatingWebhookConfiguration', 'kube-usher'));
    const paths = webhooks.map(({ clientConfig }) => clientConfig.service.path);
    const webhookPath = (start) => paths.find((path) => path.startsWith(start));
    return { ...sandbox, installation, node, profiles, asUser, asUsher, callerFor, webhookPath };
  } catch (error) {
    await sandbox.stop();
    throw error;
  }
}
