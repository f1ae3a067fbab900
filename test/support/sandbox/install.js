import { awaitWebhook, prepareUsher, reservePorts } from '../../../src/demo/sandbox/install.ts';
import { localize, webhooksIn } from '../../../src/demo/sandbox/localize.ts';
import { applyAll } from '../../../src/demo/sandbox/manifests.ts';
import { startBalancer } from './balancer.js';
import { Replica } from './replica.js';

/**
 * Installs Usher from its manifests, and runs it as local processes under its own ServiceAccount. It takes the options of a
 * `Replica`, and:
 *
 * - `manifests`: by default, webhook-config/install.yaml.
 * - `replicas`: by default one, which the API server calls directly. For several, also pass `--leader-elect` in `args`.
 * - `start`: false leaves the replicas stopped.
 * - `awaitWebhook`: wait until the API server calls the webhook. By default, if the webhook's rules include Ingresses.
 */
export async function installUsher(sandbox, options = {}) {
  const { api, workspace } = sandbox;
  const { manifests, args, ...installation } = await prepareUsher(sandbox, options.manifests);
  const launch = { ...options, args: [...args, ...(options.args ?? [])] };
  const replicas = [];
  do replicas.push(new Replica(workspace, await reservePorts(workspace), launch));
  while (replicas.length < (options.replicas ?? 1));
  const [usher] = replicas;
  const port = replicas.length > 1 ? await startBalancer(workspace, replicas) : usher.ports.webhook;
  await applyAll(api, localize(manifests, port, installation.authority.cert));

  const webhooks = webhooksIn(manifests);
  if (options.start ?? true) {
    await Promise.all(replicas.map((replica) => replica.start()));
    const seesIngresses = webhooks.some(({ rules }) => rules?.some((rule) => rule.resources?.includes('ingresses')));
    if (options.awaitWebhook ?? seesIngresses) await awaitWebhook(api);
  }
  return { ...installation, usher, replicas, secret: webhooks[0]?.clientConfig.service.path.split('/')[2] };
}
