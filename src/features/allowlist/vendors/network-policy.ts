// Fills the `ipBlock` peers of a NetworkPolicy's ingress rules.
import { NetworkPolicy } from '../../../kinds/index.ts';
import { inPlace } from '../vendor/in-place.ts';
import type { Obstacle, Vendor } from '../vendor/output.ts';

/** The bytes around each address: `{"ipBlock":{"cidr":""}},`. */
const PEER_BYTES = 24;

const target = inPlace<NetworkPolicy>({
  kind: NetworkPolicy,
  key: 'spec.ingress.from',
  listOf({ spec }) {
    const peers = (spec?.ingress ?? []).map(({ from }) => from ?? []);
    // A rule without peers admits everyone.
    if (peers.some((each) => each.length === 0)) return undefined;
    const cidrs = new Set(peers.flat().flatMap(({ ipBlock }) => ipBlock?.cidr ?? []));
    return cidrs.size > 0 ? [...cidrs] : undefined;
  },
  withList(policy, list) {
    const blocks = list.map((cidr) => ({ ipBlock: { cidr } }));
    const rules = policy.spec?.ingress?.length ? policy.spec.ingress : [{}];
    const ingress = rules.map((rule) => ({
      ...rule,
      from: [...(rule.from ?? []).filter(({ ipBlock }) => !ipBlock), ...blocks],
    }));
    return { ...policy, spec: { ...policy.spec, ingress } };
  },
  sizeOf: (list, { spec }) => Math.max(1, spec?.ingress?.length ?? 0) * (list.textLength + PEER_BYTES * list.size),
  obstacles({ spec }) {
    const obstacles: Obstacle[] = [];
    if (spec?.policyTypes?.length && !spec.policyTypes.includes('Ingress'))
      obstacles.push({ message: 'spec.policyTypes lacks Ingress, so the list would be ignored; add it' });
    if (spec?.ingress?.some(({ from }) => from?.some(({ ipBlock }) => ipBlock?.except?.length)))
      obstacles.push({
        message: 'spec.ingress: the list would replace an ipBlock and its except; write `except` in the request',
      });
    return obstacles;
  },
});

export const networkPolicy: Vendor = { targets: [target] };
