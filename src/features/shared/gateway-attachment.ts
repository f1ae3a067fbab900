// The Gateway API's rules for what may attach to a listener or a Gateway.
import { refOf } from '../../core/metadata.ts';
import type { KubeObject, Strings } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import { Namespace, type FromNamespaces, type LabelSelector, type Listener } from '../../kinds/index.ts';

export function servesHttp({ protocol }: Listener): boolean {
  return protocol === 'HTTP' || protocol === 'HTTPS';
}

/** Whether a setting on `owner` takes in the namespace. By default it takes in only its own. */
export function takesIn(
  setting: FromNamespaces | undefined,
  owner: KubeObject,
  namespace: string,
  view: View,
): boolean {
  const { from = 'Same', selector } = setting ?? {};
  if (from !== 'Selector') return from === 'All' || (from === 'Same' && namespace === refOf(owner).namespace);
  const labels = { ...view.get(Namespace, '', namespace)?.metadata.labels, 'kubernetes.io/metadata.name': namespace };
  return selector !== undefined && selects(selector, labels);
}

export function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Strings = {}): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
      const isFound = value !== undefined && (!['In', 'NotIn'].includes(operator) || values.includes(value));
      return isFound === (operator === 'In' || operator === 'Exists');
    })
  );
}
