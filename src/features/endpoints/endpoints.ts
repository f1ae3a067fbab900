// The Endpoints object of a copy, for consumers that do not read slices.
import type { V1EndpointAddress, V1EndpointSubset } from '@kubernetes/client-node';
import { RECORD, USHER } from '../../core/keys.ts';
import { compareText, keyOf, refOf, type Ref } from '../../core/metadata.ts';
import { hash } from '../../core/names.ts';
import { Endpoints, type EndpointSlice, type Service } from '../../kinds/index.ts';
import { familiesOf, hasAddresses, SLICE_MANAGER } from './slices.ts';

const SKIP_MIRROR = 'endpointslice.kubernetes.io/skip-mirror';
const MAX_ADDRESSES = 1000;

interface Member {
  address: V1EndpointAddress;
  ready: boolean;
  ports: NonNullable<V1EndpointSubset['ports']>;
  /** Equal for members with equal ports. */
  portsKey: string;
}

/** Like Kubernetes' own, it has one address family only, and ready addresses first where not all fit. */
export function endpointsFor(target: Service, source: Ref, slices: readonly EndpointSlice[]): Endpoints {
  const filled = slices.filter(hasAddresses);
  // A dual-stack target may put first a family that its source lacks.
  const family = familiesOf(target).find((each) => filled.some((slice) => slice.addressType === each));
  const members = membersOf(filled.filter((slice) => slice.addressType === family));
  const subsets = new Map<string, V1EndpointSubset>();
  for (const member of members.slice(0, MAX_ADDRESSES)) {
    const key = member.portsKey;
    const subset = subsets.get(key) ?? { ports: member.ports.length > 0 ? member.ports : undefined };
    (subset[member.ready ? 'addresses' : 'notReadyAddresses'] ??= []).push(member.address);
    subsets.set(key, subset);
  }
  return {
    ...Endpoints.type,
    metadata: {
      name: refOf(target).name,
      labels: { [SKIP_MIRROR]: 'true', [SLICE_MANAGER]: USHER },
      annotations: {
        [RECORD.copiedFrom]: keyOf(source),
        ...(members.length > MAX_ADDRESSES && { 'endpoints.kubernetes.io/over-capacity': 'truncated' }),
      },
    },
    subsets: subsets.size > 0 ? [...subsets.values()] : undefined,
  };
}

function membersOf(slices: readonly EndpointSlice[]): Member[] {
  const members = new Map<string, Member>();
  for (const slice of slices.toSorted((a, b) => compareText(refOf(a).name, refOf(b).name))) {
    const ports = (slice.ports ?? []).map(({ name, port = 0, ...rest }) => ({
      ...rest,
      name: name || undefined,
      port,
    }));
    const portsKey = hash(JSON.stringify(ports));
    for (const { addresses, conditions, hostname, nodeName, targetRef } of slice.endpoints ?? []) {
      const [ip] = addresses;
      const ready = conditions?.ready !== false;
      if (ip === undefined || (!ready && conditions.terminating)) continue;
      // An address is in two slices for a moment when it moves between them.
      const key = `${ip} ${portsKey}`;
      const address = { ip, hostname, nodeName, targetRef };
      if (!members.get(key)?.ready) members.set(key, { address, ready, ports, portsKey });
    }
  }
  return [...members.values()].sort(
    (a, b) => Number(b.ready) - Number(a.ready) || compareText(a.address.ip, b.address.ip),
  );
}
