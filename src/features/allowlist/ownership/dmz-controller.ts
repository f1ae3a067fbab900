// dmz-controller's rules, for Ingresses that use its keys. Its annotation is always written, a second annotation records
// which entries are managed, and all other entries are manual and stay.
import { annotation, withAnnotation } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { sample, warning, type Problem } from '../../../core/problem.ts';
import { Ingress } from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { problemsOf, type ParsedList } from '../addresses/list-reader.ts';
import { DMZ_KEYS, DMZ_OUTPUT } from '../request/dmz-keys.ts';
import { limited, type LimitedResolution } from '../request/limit.ts';
import { hasDmzRequest } from '../request/request.ts';
import { REVOKED } from '../sources/lookup.ts';
import { annotationOutput } from '../vendor/annotation.ts';
import type { Output } from '../vendor/output.ts';

/** What dmz-controller's bookkeeping says about some versions of one object. */
export function dmzRecord(versions: readonly KubeObject[]): { managedLists: string[]; outputKeys: string[] } {
  const managedLists: string[] = [];
  for (const version of versions) {
    for (const { record } of DMZ_KEYS) {
      const list = annotation(version, record);
      if (list !== undefined) managedLists.push(list);
    }
  }
  return { managedLists, outputKeys: managedLists.length > 0 && versions.some(hasDmzRequest) ? [DMZ_OUTPUT] : [] };
}

/** The outputs, with dmz-controller's annotation among them if the object has one of its request keys. */
export function withDmzOutput<T extends KubeObject>(object: T, outputs: readonly Output<T>[]): readonly Output<T>[] {
  const isMissing = hasDmzRequest(object) && !outputs.some(({ key }) => key === DMZ_OUTPUT);
  return isMissing ? [annotationOutput(DMZ_OUTPUT), ...outputs] : outputs;
}

/** Records the managed entries beside each of dmz-controller's request keys, and removes the record of one that is gone. */
export function withDmzRecord<T extends KubeObject>(object: T, managed: AddressList | undefined): T {
  if (!Ingress.is(object)) return object;
  return DMZ_KEYS.reduce<T>((current, { request, record }) => {
    const isAsked = annotation(object, request) !== undefined;
    return withAnnotation(current, record, isAsked ? managed?.text : undefined);
  }, object);
}

/** Where an output's manual entries are. Users do not edit a policy object, so it takes those of dmz-controller's annotation. */
export function manualEntriesFor<T extends KubeObject>(output: Output<T>): Output<T> {
  return output.policy ? annotationOutput(DMZ_OUTPUT) : output;
}

/** Warns of manual entries that are invalid, reach outside a limit, or lose a revoked address. */
export function manualEntryProblems(key: string, manual: ParsedList, { revoked, limit }: LimitedResolution): Problem[] {
  if (limit) return limited(key, manual.list, limit);
  const cut = manual.list.intersect(revoked);
  const message = `${key}: ${sample(cut.texts)} is in ${REVOKED}, so it is cut out of the manual entries until the revocation ends`;
  return [...problemsOf(key, manual), ...(cut.isEmpty ? [] : [warning('EntriesReplaced', message)])];
}

/** Under a controller that Usher does not know, dmz-controller's annotation is the best guess at the list in force. */
export function hasDmzList(object: KubeObject): boolean {
  return Boolean(annotation(object, DMZ_OUTPUT));
}
