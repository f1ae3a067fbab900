import { usher } from './command.js';

/** Runs the built `usher audit` on the cluster, as its administrator. */
export function audit({ sandbox }, ...args) {
  return usher(['audit', '--kubeconfig', sandbox.kubeconfig, ...args]);
}

/** The `objects` of its JSON report. */
export async function reportedRows(cluster, ...args) {
  return JSON.parse((await audit(cluster, '-o', 'json', ...args)).stdout).objects;
}
