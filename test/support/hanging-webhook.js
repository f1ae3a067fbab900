import { once } from 'node:events';
import { createServer } from 'node:net';
import { waitFor } from './sandbox/index.js';
import { ingress } from './objects.js';

/**
 * Adds another team's webhook for the Ingresses of these namespaces. It is a loopback port that accepts connections and
 * never answers. Returns the function that removes it.
 */
export async function addHangingWebhook(api, namespaces, timeoutSeconds = 10) {
  const sockets = new Set();
  const server = createServer((socket) => sockets.add(socket.on('error', () => undefined))).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const configuration = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'hanging' },
    webhooks: [
      {
        name: 'hanging.example.test',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds,
        clientConfig: { url: `https://127.0.0.1:${server.address().port}/` },
        namespaceSelector: {
          matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: namespaces }],
        },
        rules: [{ apiGroups: ['networking.k8s.io'], apiVersions: ['v1'], resources: ['ingresses'], operations: ['*'] }],
      },
    ],
  };
  await api.apply(configuration);

  // A dry run hangs once the API server knows the webhook, so wait for its connection and not for its answer.
  const probe = ingress({ name: 'probe', namespace: namespaces[0] });
  const isCalled = () => (api.create(probe, { dryRun: true }).catch(() => undefined), sockets.size > 0);
  await waitFor('the hanging webhook to be called', isCalled, { interval: 200 });
  return async () => {
    await api.delete(configuration);
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}
