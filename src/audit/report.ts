// The rows of an audit. Their JSON form is public.
import type { Context } from '../core/context.ts';
import { compareText, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import {
  inspect,
  REVOKED,
  type AddressList,
  type Cidr,
  type Inspection,
  type State,
} from '../features/allowlist/index.ts';
import { isMeshOnly, recordedClaim } from '../features/routes/index.ts';
import { Service, VirtualService } from '../kinds/index.ts';

export interface Row {
  kind: string;
  namespace: string;
  name: string;
  state: State;
  /** The providers and literal addresses that its request names. */
  providers: string[];
  /** How many entries the enforced list has. */
  entries: number;
  notes: string[];
  /** With `--ip` only. */
  admits?: boolean;
  why?: string;
}

export function auditRows(objects: readonly KubeObject[], context: Context, ip?: Cidr): Row[] {
  const order = ({ namespace, name, kind }: Inspection): string => `${namespace} ${name} ${kind}`;
  return objects
    .flatMap((object) => inspect(object, context) ?? openRoute(object) ?? [])
    .sort((a, b) => compareText(order(a), order(b)))
    .map((inspection) => {
      const { kind, namespace, name, state, resolution, enforced, notes } = inspection;
      const providers = resolution?.parts.map((part) => part.name) ?? [];
      return {
        kind,
        namespace,
        name,
        state,
        providers,
        entries: enforced?.entries.length ?? 0,
        notes,
        ...(ip && verdictOn(ip, inspection)),
      };
    });
}

export function needsAttention({ state }: Row): boolean {
  return state === 'out-of-step' || state === 'unprotectable';
}

/** A route of Usher's own that can hold no list. */
function openRoute(object: KubeObject): Inspection | undefined {
  const claim = Service.is(object) || VirtualService.is(object) ? recordedClaim(object) : undefined;
  if (!claim || isMeshOnly(claim)) return undefined;
  return { kind: object.kind, ...refOf(object), state: 'public', notes: [`${claim.kind} route for ${claim.path}`] };
}

function verdictOn(ip: Cidr, { enforced, resolution, usersEntries }: Inspection): { admits: boolean; why: string } {
  if (!enforced) return { admits: true, why: 'no list is enforced' };
  const entryIn = (list: AddressList): string | undefined =>
    list.contains(ip) ? list.entries.find(({ first, last }) => first <= ip.first && ip.last <= last)?.text : undefined;
  const sources = (resolution?.parts ?? []).flatMap(({ name, provider, list }) => {
    const entry = entryIn(list);
    return entry === undefined ? [] : [provider ? `provider ${name} (${entry}, in ${provider})` : `literal ${entry}`];
  });
  const isRevoked = resolution?.revoked.contains(ip) ?? false;

  const entry = entryIn(enforced);
  if (entry === undefined) {
    return {
      admits: false,
      why: sources.length === 0 ? 'not in the list' : isRevoked ? `in ${REVOKED}` : 'asked for, but not stored',
    };
  }
  if (sources.length > 0 && !isRevoked) return { admits: true, why: sources.join(', ') };
  const sort = !usersEntries?.contains(ip) ? 'stale' : resolution ? 'manual' : 'hand-written';
  return { admits: true, why: `${sort} entry ${entry}${isRevoked ? `, in spite of ${REVOKED}` : ''}` };
}
