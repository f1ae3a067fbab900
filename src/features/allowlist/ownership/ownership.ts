import { previousOf, type Context } from '../../../core/context.ts';
import { ANNOTATION, RECORD } from '../../../core/keys.ts';
import { unique } from '../../../core/maps.ts';
import { annotation, isTrue, refOf, withAnnotation } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { quote, sample, warning, type Problem } from '../../../core/problem.ts';
import { AddressList } from '../addresses/address-list.ts';
import type { ParsedList } from '../addresses/list-reader.ts';
import { storedList, type StoredAddresses } from '../addresses/stored-list.ts';
import type { LimitedResolution } from '../request/limit.ts';
import { followsDmzRules, ownRequest } from '../request/request.ts';
import { outputFor } from '../targets/index.ts';
import { listFor } from '../vendor/deny-all.ts';
import { addressesStoredIn, anyOf, outputsAt } from '../vendor/list-in-force.ts';
import { managedKeysOf, type AllowlistContext, type Output, type Target } from '../vendor/output.ts';
import { dmzRecord, manualEntriesFor, manualEntryProblems, withDmzOutput, withDmzRecord } from './dmz-controller.ts';
import { attachedKeys, attachesItself, keysOnObject, recordFor } from './managed-keys.ts';

const NO_ENTRIES: ParsedList = { list: AddressList.EMPTY, invalid: [], hostBitsSet: [] };

/**
 * Tells the lists on an object that Usher wrote from those that the user wrote. `kubectl replace` drops the bookkeeping
 * annotations, so at admission the stored version is consulted too.
 */
export class OutputOwnership<T extends KubeObject> {
  /** The outputs that Usher, or dmz-controller before it, has written. */
  readonly outputs: readonly Output<T>[];
  /** The object had a hand-written list when Usher took it over. */
  readonly isAdopted: boolean;
  /** Entries that someone else wrote into an output stay there, beside the managed ones. */
  readonly keepsManualEntries: boolean;
  private readonly previous: T | undefined;
  /** The entries that dmz-controller's bookkeeping records as managed. */
  private readonly managedLists: readonly string[];

  constructor(
    private readonly target: Target<T>,
    private readonly object: T,
    private readonly context: AllowlistContext,
  ) {
    this.previous = previousOf(object, context);
    const versions = this.previous ? [object, this.previous] : [object];
    const { managedLists, outputKeys } = dmzRecord(versions);
    const { namespace, name } = refOf(object);
    const mayAttach = target.outputs.some(attachesItself);
    const stored = context.admission || !mayAttach ? this.previous : context.view.get(target.kind, namespace, name);
    const keys = keysOnObject(target, object).concat(
      keysOnObject(target, this.previous),
      attachedKeys(target, stored, context),
      outputKeys,
    );
    this.managedLists = managedLists;
    this.keepsManualEntries = followsDmzRules(object);
    this.isAdopted = versions.some((each) => isTrue(annotation(each, RECORD.adopted)));
    this.outputs = unique(keys)
      .map((key) => outputFor(target, key))
      .filter((output) => output !== undefined);
  }

  /** Whether Usher wrote the output, and this write does not replace its list with one of the user's. */
  owns(output: Output<T>): boolean {
    if (!this.isRecorded(output)) return false;
    return output.policy !== undefined || !this.previous || this.read(output, this.previous) === this.read(output);
  }

  /** The valid list that the user wrote, where the object's controller finds one. `inherited` is the Namespace's list. */
  handWrittenList(inherited?: () => AddressList): StoredAddresses | undefined {
    const isUsers = (output: Output<T>): boolean =>
      !this.owns(output) && !(inherited && this.isInherited(output, inherited));
    return usersListOn(this.target, this.object, this.context, isUsers);
  }

  /** The outputs that get the list, given those that the object's controller reads. */
  outputsToFill(outputs: readonly Output<T>[]): readonly Output<T>[] {
    return withDmzOutput(this.object, outputs);
  }

  /** The outputs that Usher wrote and now clears. Where manual entries stay, a managed one that was left would pass for manual. */
  outputsToClear(filled: readonly Output<T>[]): Output<T>[] {
    return this.outputs.filter(
      (old) => (this.keepsManualEntries || this.owns(old)) && !filled.some(({ key }) => key === old.key),
    );
  }

  /** The entries that stay in an output, after the managed ones. */
  manualEntries(output: Output<T>): AddressList {
    return this.keepsManualEntries ? this.foreignEntries(manualEntriesFor(output)).list : AddressList.EMPTY;
  }

  /** What becomes of the entries that Usher did not put into an output. */
  entryProblems(output: Output<T>, resolution: LimitedResolution): Problem[] {
    const foreign = this.foreignEntries(output);
    if (foreign === NO_ENTRIES) return [];
    if (this.keepsManualEntries) return manualEntryProblems(output.key, foreign, resolution);
    return entriesReplaced(output.key, foreign, resolution.list);
  }

  /** The object with the record of what Usher manages on it: this list in these outputs, or nothing. */
  withRecord(object: T, outputs: readonly Output<T>[], managed?: AddressList): T {
    const recorded = withAnnotation(object, RECORD.managedKeys, recordFor(outputs, object, this.previous));
    return managed || this.outputs.length > 0 ? withDmzRecord(recorded, managed) : recorded;
  }

  /** The entries of an output that Usher did not put there. */
  foreignEntries(output: Output<T>): ParsedList {
    const stored = output.policy ? undefined : this.read(output);
    if (!stored) return NO_ENTRIES;
    const managed = this.managedEntries(output);
    if (managed.includes(stored)) return NO_ENTRIES;
    const { config } = this.context;
    // An output may hold a managed entry in another form, as HAProxy's holds `::/0`.
    const managedTexts = managed
      .map((text) => storedList(text).list)
      .flatMap((list) => [...list.texts, ...listFor(output, list, this.object, this.context).texts]);
    const taken = new Set([...Object.values(config.denyAllRanges), ...managedTexts]);
    const parsed = storedList(stored);
    return { ...parsed, list: parsed.list.filter((entry) => !taken.has(entry.text)) };
  }

  /**
   * Whether an output that differs from the stored one still belongs to the Namespace's request. Editing such a list does
   * not make it hand-written. A write that removes the object's own request may bring a list of the user's or, when the
   * webhook is called a second time, the list that the first call wrote.
   */
  private isInherited(output: Output<T>, inherited: () => AddressList): boolean {
    if (!managedKeysOf(this.object).includes(output.key)) return false;
    if (!ownRequest(this.previous)) return true;
    const list = inherited();
    const forms = [list, list.merged].map((form) => listFor(output, form, this.object, this.context).text);
    return forms.includes(this.read(output) ?? '');
  }

  private managedEntries(output: Output<T>): readonly string[] {
    if (this.managedLists.length > 0) return this.managedLists;
    // Without a record of entries, all that Usher last wrote is its own.
    return this.isRecorded(output) ? [this.read(output, this.previous) ?? ''] : [];
  }

  private isRecorded(output: Output<T>): boolean {
    return this.outputs.some((each) => each.key === output.key);
  }

  private read(output: Output<T>, object = this.object): string | undefined {
    return output.read(object, this.context);
  }
}

/** The list that the user's own outputs or policy objects hold for all of the object. `isUsers` tells their outputs from Usher's. */
export function usersListOn<T extends KubeObject>(
  target: Target<T>,
  object: T,
  context: Context,
  isUsers: (output: Output<T>) => boolean = () => true,
): StoredAddresses | undefined {
  const parts = target.accessOf(object, context);
  if (parts.length === 0) return undefined;
  const written = outputsAt(parts).map((output) =>
    !output.policy && isUsers(output) ? addressesStoredIn(output, object, context) : undefined,
  );
  return anyOf(written) ?? anyOf(unique(parts.map(({ usersPolicies }) => usersPolicies)));
}

/** Names the entries that someone wrote in an output, and that the requested list does not cover. */
function entriesReplaced(key: string, written: ParsedList, requested: AddressList): Problem[] {
  const lost = [
    ...written.list.entries.filter((entry) => !requested.contains(entry)).map((entry) => entry.text),
    ...written.invalid.map(quote),
  ];
  const message = `${key}: replaced ${sample(lost, 10)}; to keep entries, move them into ${ANNOTATION.allow}`;
  return lost.length > 0 ? [warning('EntriesReplaced', message)] : [];
}
