// Fills the `ipBlock` peers of a NetworkPolicy's ingress rules. A rule that names only pods or namespaces stays as it is.
import { NetworkPolicy } from '../../../kinds/index.ts';
import { inPlace } from '../vendor/in-place.ts';
import type { Vendor } from '../vendor/output.ts';

/** The bytes around each address: `{"ipBlock":{"cidr":""}},`. */
const PEER_BYTES = 24;

type Rule = NonNullable<NonNullable<NetworkPolicy['spec']>['ingress']>[number];

/** A request on a policy with no rule asks for one. */
function rulesOf({ spec }: NetworkPolicy): readonly Rule[] {
  return spec?.ingress?.length ? spec.ingress : [{}];
}

function takesAddresses({ from }: Rule): boolean {
  return !from?.length || from.some(({ ipBlock }) => ipBlock);
}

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
    const filled = (rule: Rule): Rule => ({
      ...rule,
      from: [...(rule.from ?? []).filter(({ ipBlock }) => !ipBlock), ...blocks],
    });
    const ingress = rulesOf(policy).map((rule) => (takesAddresses(rule) ? filled(rule) : rule));
    return { ...policy, spec: { ...policy.spec, ingress } };
  },
  sizeOf: (list, policy) => rulesOf(policy).filter(takesAddresses).length * (list.textLength + PEER_BYTES * list.size),
  obstacles(policy) {
    const { spec } = policy;
    const messages: string[] = [];
    if (!rulesOf(policy).some(takesAddresses))
      messages.push(
        'spec.ingress: every rule names only pods or namespaces, so the list has no place; add a rule with the ports to open and no `from`',
      );
    if (spec?.policyTypes?.length && !spec.policyTypes.includes('Ingress'))
      messages.push('spec.policyTypes lacks Ingress, so the list would be ignored; add it');
    if (spec?.ingress?.some(({ from }) => from?.some(({ ipBlock }) => ipBlock?.except?.length)))
      messages.push('spec.ingress: the list would replace an ipBlock and its except; write `except` in the request');
    return messages.map((message) => ({ message }));
  },
});

export const networkPolicy: Vendor = { targets: [target] };
