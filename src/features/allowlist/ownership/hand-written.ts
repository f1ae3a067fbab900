// Finds the list that a user wrote on an object, and says whether a request could take its place.
import type { Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { unique } from '../../../core/maps.ts';
import { compareText } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { quote } from '../../../core/problem.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { readEntry } from '../addresses/cidr.ts';
import { VARIABLE } from '../addresses/entry-reader.ts';
import type { StoredAddresses } from '../addresses/stored-list.ts';
import { ownRequest } from '../request/request.ts';
import { enforcementOf, outputFor, takesList, targetFor } from '../targets/index.ts';
import { addressesStoredIn, admittedAt, outputsAt, wholeFamilies } from '../vendor/list-in-force.ts';
import { bypassReason, type Enforcement, type Output, type Target } from '../vendor/output.ts';
import { forAllowlist, mustStayReachable } from './governing.ts';
import { OutputOwnership } from './ownership.ts';

/** Either the addresses that the list admits, or why no request would mean the same. */
export type HandWritten = { list: AddressList; obstacle?: undefined } | { list?: undefined; obstacle: string };

/**
 * Returns undefined for an object that Usher manages, or that holds no list itself. A route that refers to a policy object
 * of the user's holds none: a list of Usher's beside that one could only narrow it, so the request belongs on the policy.
 */
export function handWrittenList(object: KubeObject, given: Context): HandWritten | undefined {
  const context = forAllowlist(given);
  const target = targetFor(object, context.config);
  if (!target || !takesList(target, object) || ownRequest(object)) return undefined;
  if (target.copiedFrom?.(object, context)) return undefined;
  if (new OutputOwnership(target, object, context).outputs.length > 0) return undefined;
  const enforcement = enforcementOf(target, object, context);
  const holdsList = (output: Output<KubeObject>): boolean =>
    !output.policy && output.read(object, context) !== undefined;
  const parts = target.accessOf(object, context);
  const inForce = outputsAt(parts).filter(holdsList);
  const [written] = [...inForce, ...listAnnotationsOn(target, object).filter(holdsList)];
  if (!written) return undefined;

  const bypass = bypassReason(enforcement)?.message ?? target.openWay?.(object, context);
  if (bypass !== undefined) return { obstacle: `its list may not be enforced: ${bypass}` };
  if (inForce.length === 0) return { obstacle: `its controller ignores ${written.key}, so a request would close it` };
  if (mustStayReachable(object, context)) return { obstacle: 'it must stay reachable' };

  // A request would overwrite a list that is overruled too, and some controllers choose between the two by chance.
  const affected = [...inForce, ...enforcement.outputs.filter(holdsList)];
  return exactList(object, { enforcement, list: admittedAt(parts), written, affected }, context);
}

interface Lists {
  enforcement: Enforcement<KubeObject>;
  /** Who gets in now. */
  list: StoredAddresses | undefined;
  /** The output that the controller prefers. */
  written: Output<KubeObject>;
  /** All that a request would replace or overrule. */
  affected: readonly Output<KubeObject>[];
}

/** For an object whose controller enforces the user's list. */
function exactList(object: KubeObject, { enforcement, list, written, affected }: Lists, context: Context): HandWritten {
  const stored = affected.map((output) => addressesStoredIn(output, object, context));
  const malformed = affected[stored.indexOf(undefined)];
  if (malformed) {
    const [variable] = VARIABLE.exec(malformed.read(object, context) ?? '') ?? [];
    const cause = variable
      ? `has the variable ${quote(variable)}, which is not substituted; substitute it first, or adopt from the cluster`
      : 'is empty or malformed; correct it first';
    return { obstacle: `${malformed.key} ${cause}` };
  }
  if (list === 'unknown') return { obstacle: `${written.key} names a pattern file, which Usher cannot read` };
  if (!list || !stored.every((each) => each && each !== 'unknown' && sameAddresses(each, list)))
    return { obstacle: `its controller may apply another list than ${written.key}; make them equal first` };

  const open = wholeFamilies(list);
  if (open.length > 0)
    return { obstacle: `it is open to all of ${open.join(' and ')}; give ${written.key} narrower ranges there first` };
  if (!enforcement.outputs.some(({ key }) => key === written.key) && enforcement.warnings?.[0])
    return { obstacle: enforcement.warnings[0].message };
  if (differsBetweenRules(affected, object, list, context))
    return { obstacle: 'its rules do not all have the same list, and a request would give them one' };
  return { list };
}

/** The object's annotations that are meant to hold a list, whether or not its controller reads them. */
export function listAnnotationsOn(target: Target, { metadata }: KubeObject): Output<KubeObject>[] {
  const outputs = Object.keys(metadata.annotations ?? {}).flatMap((key) => outputFor(target, key) ?? []);
  return outputs.filter(({ policy }) => !policy);
}

export function sameAddresses(a: AddressList, b: AddressList): boolean {
  return a.covers(b) && b.covers(a);
}

/** An object may hold a list in each rule. Their sum is then more than any one rule admits. */
function differsBetweenRules(
  outputs: readonly Output<KubeObject>[],
  object: KubeObject,
  list: AddressList,
  context: Context,
): boolean {
  const filled = outputs.reduce((current, output) => output.write(current, list, context), object);
  return !same(canonical({ ...object, metadata: {} }), canonical({ ...filled, metadata: {} }));
}

/** The value with one spelling for each address, and with its lists as sets. */
function canonical(value: unknown): unknown {
  const cidrs = typeof value === 'string' ? readEntry(value.trim())?.cidrs : undefined;
  if (cidrs) return cidrs.map(({ text }) => text).join();
  if (Array.isArray(value)) return unique(value.map((item) => JSON.stringify(canonical(item)))).sort();
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).filter(([, each]) => each !== undefined);
  return Object.fromEntries(fields.sort(([a], [b]) => compareText(a, b)).map(([key, each]) => [key, canonical(each)]));
}
