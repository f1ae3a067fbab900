// Usher's own MutatingWebhookConfiguration, from which it learns the secret that ends each webhook's path.
import type { WebhookConfiguration } from '../core/install.ts';
import { USHER } from '../core/keys.ts';
import { unique } from '../core/maps.ts';

type Entry = NonNullable<WebhookConfiguration['webhooks']>[number];

/** What install.yaml has in place of a secret. It is too short to be taken for one. */
export const SECRET_PLACEHOLDER = 'replace-with-a-secret';

export function isSecret(text: string): boolean {
  return /^[a-z0-9]{32,253}$/.test(text);
}

export function secretsIn(configuration: WebhookConfiguration | undefined): string[] {
  return unique(configuration?.webhooks?.map(lastSegmentOf)).filter(isSecret);
}

/** Names an entry that Usher would never answer, and the remedy. It does not quote the path, which may be nearly a secret. */
export function missingSecret(configuration: WebhookConfiguration | undefined): string | undefined {
  const entry = configuration?.webhooks?.find((each) => !isSecret(lastSegmentOf(each)));
  if (!entry) return undefined;
  return (
    `the path of the webhook ${entry.name ?? ''} in the MutatingWebhookConfiguration ${USHER} does not end in a secret ` +
    `of 32 or more lower-case letters and digits; upgrade the Helm release, or apply install.yaml with ` +
    `"${SECRET_PLACEHOLDER}" replaced by the output of "openssl rand -hex 16"`
  );
}

/** An Usher that runs outside the cluster is called at a URL, and not through a Service. */
function lastSegmentOf({ clientConfig }: Entry): string {
  return (clientConfig?.service?.path ?? clientConfig?.url)?.split('/').at(-1) ?? '';
}
