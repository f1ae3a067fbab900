import { expect } from 'vitest';
import { ALLOW, asking, MANAGED_KEYS } from '../../../../support/allowlist.js';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingressClass } from '../../../../support/objects.js';

const LIST = `${OFFICE},${VPN}`;

/** Admits an Ingress that asks for `LIST`, under a class of this controller, beside `others`. */
export function admitUnder(controller, options, others = []) {
  const cluster = new MemoryCluster([ingressClass({ name: 'edge', controller }), ...others]);
  return cluster.write(asking('office, vpn', { namespace: 'shop', className: 'edge', ...options }));
}

/** Checks that these keys hold the list, and that Usher wrote nothing else but its record of them. */
export function expectOutputs({ annotations, refused }, ...keys) {
  expect(refused).toBeUndefined();
  const lists = Object.fromEntries(keys.map((key) => [key, LIST]));
  expect(annotations).toEqual({ [ALLOW]: 'office, vpn', [MANAGED_KEYS]: keys.toSorted().join(), ...lists });
}
