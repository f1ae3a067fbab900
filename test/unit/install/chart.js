import { parse } from 'yaml';
import { renderChart } from '../../../scripts/manifests.js';
import { findHelm } from '../../support/sandbox/index.js';

/** Undefined on a machine that neither has helm nor can install it. In CI that is a failure. */
export const helm = await findHelm().catch((error) => (process.env.CI ? Promise.reject(error) : undefined));

export const skipWithoutHelm = ({ skip }) => skip(!helm, 'helm is not on the PATH, and no micromamba can install it');

/** The objects that the chart renders for these values. */
export const render = (values, namespace) => renderChart(helm, values, namespace).map((text) => parse(text));

export const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);

export const podOf = (objects) => ofKind(objects, 'Deployment')[0].spec.template.spec;

export const entriesOf = (objects) => ofKind(objects, 'MutatingWebhookConfiguration').flatMap((c) => c.webhooks);

/** Every way to choose at least one feature. */
export const featureSets = ['allowlist', 'pods', 'routes', 'apps', 'endpoints']
  .reduce((sets, feature) => sets.flatMap((set) => [set, [...set, feature]]), [[]])
  .slice(1);

/** Values that turn on every optional part. */
export const monitored = {
  serviceMonitor: { enabled: true, labels: { release: 'metrics' } },
  prometheusRule: { enabled: true, labels: { release: 'metrics' } },
  dashboard: { enabled: true },
};
