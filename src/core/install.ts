// The one object of its own install that `usher run` watches. No feature declares it, so the commands never read it.
import { object, readOnlyList, text } from './fields.ts';
import { defineKind, type ObjectOf } from './kind.ts';

const clientConfig = object({ service: object({ path: text }), url: text });

export const WebhookConfiguration = defineKind({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'MutatingWebhookConfiguration',
  plural: 'mutatingwebhookconfigurations',
  clusterScoped: true,
  fields: { webhooks: readOnlyList(object({ name: text, clientConfig })) },
});
export type WebhookConfiguration = ObjectOf<typeof WebhookConfiguration>;
