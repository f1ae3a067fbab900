import { randomBytes } from 'node:crypto';
import { SECRET_PLACEHOLDER } from '../../admission/webhook-configuration.ts';
import type { Manifest } from './api.ts';
import { loopbackService } from './loopback-service.ts';

interface Webhook {
  clientConfig: { service: { name: string; namespace: string; path: string } };
  rules?: { resources?: string[] }[];
}

/** The API groups of operators that a sandbox does not run. */
const OPERATOR_GROUP = /^(cert-manager\.io|monitoring\.coreos\.com)\//;

export function webhooksIn(manifests: Manifest[]): Webhook[] {
  return manifests.flatMap((manifest) => (manifest.webhooks as Webhook[] | undefined) ?? []);
}

/** Puts a new secret in place of the placeholder, as the kubectl install does. */
export function withSecret(manifests: Manifest[]): Manifest[] {
  const text = JSON.stringify(manifests).replaceAll(SECRET_PLACEHOLDER, randomBytes(16).toString('hex'));
  return JSON.parse(text) as Manifest[];
}

/**
 * Adapts the install manifests so that Usher can run outside the cluster. It drops the Deployment and the objects for
 * other operators, and points the webhook's Service at a local port. Rules, selectors and RBAC are unchanged.
 */
export function localize(manifests: Manifest[], port: number, ca: string): Manifest[] {
  const service = webhooksIn(manifests)[0]?.clientConfig.service;
  const redirect = (webhook: Webhook): object => ({
    ...webhook,
    clientConfig: { service: { ...webhook.clientConfig.service, port }, caBundle: btoa(ca) },
  });
  return manifests
    .filter(({ kind, apiVersion = '' }) => kind !== 'Deployment' && !OPERATOR_GROUP.test(apiVersion))
    .map((manifest) => {
      if (manifest.webhooks) return { ...manifest, webhooks: webhooksIn([manifest]).map(redirect) };
      const isWebhookService = service && manifest.kind === 'Service' && manifest.metadata.name === service.name;
      if (isWebhookService) return { ...manifest, spec: loopbackService(service.name, service.namespace, port).spec };
      return manifest;
    });
}
