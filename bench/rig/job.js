// The job that every contender does: an Ingress names two providers, and gets their ranges.
import assert from 'node:assert/strict';
import { ingress, providers } from '../../test/support/objects.js';
import { times } from './rounds.js';

export const ALLOW = 'kube-usher.io/allow';
export const OUTPUT = 'nginx.ingress.kubernetes.io/whitelist-source-range';
export const INGRESSES = '/apis/networking.k8s.io/v1/namespaces/default/ingresses';

/** No edit changes this provider. */
export const VPN = times(4, (index) => `203.0.113.${index * 16}/29`).join(',');

/** Each edition differs from the one before it in one range, and all are equally long. */
function officeAt(edition) {
  return [...times(5, (index) => `198.51.100.${index * 16}/29`), `192.0.2.${100 + (edition % 100)}/32`].join(',');
}

export const providersAt = (edition) => providers({ office: officeAt(edition), vpn: VPN });
export const listAt = (edition) => `${officeAt(edition)},${VPN}`;
export const outputsFor = (list) => ({ [OUTPUT]: list, 'kube-usher.io/managed-keys': OUTPUT });

export function askingIngress(name, annotations, namespace = 'default') {
  const labels = { 'app.kubernetes.io/name': 'shop', 'app.kubernetes.io/instance': name };
  return ingress({ name, namespace, labels, annotations: { [ALLOW]: 'office, vpn', ...annotations } });
}

/** Throws unless the Ingress is the one that was sent, plus exactly this list; with no list, plus nothing. */
export function checkIngress(actual, sent, list) {
  // Pepr marks what it has handled.
  const annotations = Object.entries(actual.metadata.annotations).filter(([key]) => !key.includes('.pepr.dev/'));
  assert.deepEqual(Object.fromEntries(annotations), { ...sent.metadata.annotations, ...(list && outputsFor(list)) });
  assert.deepEqual(actual.metadata.labels, sent.metadata.labels);
  assert.deepEqual(actual.spec, sent.spec);
}
