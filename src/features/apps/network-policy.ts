import { isLabelValue } from '../../core/names.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import { NetworkPolicy } from '../../kinds/index.ts';
import { readClient, type AllowedClient, type Entry } from './entry.ts';
import { keep, NO_PART, partFor, type App, type Part } from './part.ts';

const MAX_CLIENTS_REPORTED = 5;

export function networkPolicyPart(app: App, { fieldPath, policyName: name, source, isOverMaximum }: Entry): Part {
  const written = source.allowedClients?.map((client) => client.name ?? '') ?? [];
  const { deploymentApp: pods = '' } = source;
  // The policy needs only a valid selector. It still follows `allowedClients` while the entry's ports are invalid.
  if (pods === '' || !isLabelValue(pods)) return keep(app, NetworkPolicy, name);
  if (written.length === 0) return NO_PART;
  // An entry past the maximum gets no new policy. An existing one is still updated, because deleting it would open the pods.
  if (isOverMaximum && !keep(app, NetworkPolicy, name).object) return NO_PART;

  const peers = written.flatMap((text) => readClient(text) ?? []).map(peerFor);
  const wanted: NetworkPolicy = {
    ...NetworkPolicy.type,
    metadata: { name },
    spec: {
      podSelector: { matchLabels: { app: pods } },
      policyTypes: ['Ingress'],
      // A rule with no peers admits everyone; no rule admits nobody.
      ingress: peers.length > 0 ? [{ from: peers }] : undefined,
    },
  };
  const part = partFor(app, wanted, app.context.view.get(NetworkPolicy, app.owner.namespace, name));
  const problems: Problem[] = written
    .filter((text) => !readClient(text))
    .slice(0, MAX_CLIENTS_REPORTED)
    .map((text) =>
      warning('InvalidApp', `${fieldPath}.allowedClients: ${quote(text)} is skipped; write app or namespace/app`),
    );
  if (source.ingress) {
    const message = `${fieldPath}.allowedClients also holds for the ingress controller; be sure to list it, as namespace/app`;
    problems.push(warning('CheckAllowedClients', message));
  }
  return { ...part, problems: [...part.problems, ...problems] };
}

function peerFor({ namespace, app }: AllowedClient): object {
  return {
    namespaceSelector:
      namespace === undefined ? undefined : { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    podSelector: { matchLabels: { app } },
  };
}
