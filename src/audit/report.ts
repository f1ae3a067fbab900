// The rows of an audit. Their JSON form is public.
import { sourceOf } from '../children/index.ts';
import type { Context } from '../core/context.ts';
import { compareText, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { isHttp } from '../exposure/exposure.ts';
import { exposuresOf } from '../exposure/index.ts';
import {
  inspect,
  namesAskedFor,
  needsEnforcing,
  ownRequest,
  type Cidr,
  type Inspection,
  type State,
} from '../features/allowlist/index.ts';
import { bypassedByHostPort } from '../features/pods/index.ts';
import { isMeshOnly, recordedClaim } from '../features/routes/index.ts';
import { AppConfig, Ingress, Service, VirtualService } from '../kinds/index.ts';
import { judgeRange, type AddressVerdict } from './address-verdict.ts';
import type { ProbeVerdict } from './probe/results.ts';

export const STATES: readonly State[] = ['protected', 'public', 'out-of-step', 'unprotectable'];

/** `--ip` adds the fields of an `AddressVerdict`, and `--probe` those of a `ProbeVerdict`. */
export interface Row extends Partial<AddressVerdict>, Partial<ProbeVerdict> {
  kind: string;
  namespace: string;
  name: string;
  state: State;
  /** The HTTP hosts that it serves. `*` stands for every host. */
  hosts: string[];
  /** The providers and literal addresses that its request names. */
  providers: readonly string[];
  /** How many entries the enforced list has. */
  entries: number;
  /** The entries of the enforced list. It is empty if there is no list, or Usher cannot read it. */
  addresses: readonly string[];
  /** Set if the controller has a list that Usher cannot read, so that nobody can say from here who gets in. */
  unreadableList?: true;
  notes: string[];
}

/** A row, and what it was made from. */
export interface AuditedObject {
  object: KubeObject;
  inspection: Inspection;
  row: Row;
}

/** What a report says about itself. */
export interface Heading {
  /** When the cluster was read. */
  time: string;
  /** The API server's address. */
  cluster: string;
  /** With `--now`: the time by which entries with `until` were judged. */
  now?: string;
  onlyNamespaces?: readonly string[];
  ip?: string;
  /** The resources that the cluster serves and the user may not list. */
  notChecked: readonly string[];
}

/** Yields the exposed objects in order, one at a time. Each may have a long list, so keep no more of them than needed. */
export function* auditObjects(objects: readonly KubeObject[], context: Context, ip?: Cidr): Generator<AuditedObject> {
  const judge = ip && judgeRange(ip, context);
  for (const object of sorted(objects)) {
    const found = inspect(object, context) ?? openRoute(object) ?? appNodePort(object, context);
    if (!found) continue;
    const inspection = bypassedByHostPort(found, object, context.view);
    const { kind, namespace, name, state, resolution, enforced, hasUnreadableList, notes } = inspection;
    const row: Row = {
      kind,
      namespace,
      name,
      state,
      hosts: hostsOf(object, context),
      providers: resolution ? namesAskedFor(resolution) : [],
      entries: enforced?.size ?? 0,
      addresses: enforced?.texts ?? [],
      ...(hasUnreadableList && { unreadableList: true }),
      notes,
      ...judge?.(inspection),
    };
    yield { object, inspection, row };
  }
}

export function auditRows(objects: readonly KubeObject[], context: Context, ip?: Cidr): Row[] {
  return Array.from(auditObjects(objects, context, ip), ({ row }) => row);
}

/** Whether the row fails every audit, whatever `--fail-on` says. */
export function needsAttention(row: Row): boolean {
  return row.state === 'out-of-step' || row.state === 'unprotectable' || answersOutsider(row);
}

/** Whether the probe got an answer that the list should have kept from it. Without `--ip`, no list should admit it. */
export function answersOutsider({ probe, admits }: Row): boolean {
  return probe === 'answered' && admits !== true;
}

function sorted(objects: readonly KubeObject[]): KubeObject[] {
  return objects
    .map((object) => ({ object, key: `${refOf(object).namespace} ${refOf(object).name} ${object.kind}` }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ object }) => object);
}

function hostsOf(object: KubeObject, context: Context): string[] {
  // A Service serves HTTP hosts only through the Emissary Mappings in its annotation.
  if (Service.is(object)) return [...new Set(recordedClaim(object)?.hosts)];
  const exposures = exposuresOf(object, context).filter(({ entryPoints }) => entryPoints.some(isHttp));
  return [...new Set(exposures.flatMap(({ hosts }) => hosts))];
}

/** An app's NodePort Service, if the app's Ingress has a list. */
function appNodePort(object: KubeObject, context: Context): Inspection | undefined {
  const [kind, name = ''] = sourceOf(object)?.split('/') ?? [];
  if (kind !== AppConfig.kind || !Service.is(object) || object.spec?.type !== 'NodePort') return undefined;
  const { namespace } = refOf(object);
  const request = ownRequest(context.view.get(Ingress, namespace, name));
  if (!request || !needsEnforcing(request, namespace, context)) return undefined;
  const notes = [`its node port goes around the list of the Ingress ${name}`];
  return { kind: object.kind, ...refOf(object), state: 'public', notes };
}

/** A route that Usher generated, and that has no place for a list. */
function openRoute(object: KubeObject): Inspection | undefined {
  const claim = Service.is(object) || VirtualService.is(object) ? recordedClaim(object) : undefined;
  if (!claim || isMeshOnly(claim)) return undefined;
  return { kind: object.kind, ...refOf(object), state: 'public', notes: [`${claim.kind} route for ${claim.path}`] };
}
