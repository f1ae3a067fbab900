import { previousOf, type Context } from '../../../core/context.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, commaList, isTrue } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { AddressList } from '../addresses/address-list.ts';
import type { ParsedList } from '../addresses/list-reader.ts';
import { storedList } from '../addresses/stored-list.ts';
import { dmzRecord } from './dmz-controller.ts';
import { listFor } from '../vendor/deny-all.ts';
import { addressesStoredIn, anyOf } from '../vendor/list-in-force.ts';
import type { Enforcement, Output, StoredAddresses, Target } from '../vendor/output.ts';
import { ownRequest } from '../request/request.ts';
import { outputFor } from '../targets/index.ts';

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
  private readonly previous: T | undefined;
  /** The entries that dmz-controller's bookkeeping records as managed. */
  private readonly managedLists: readonly string[];

  constructor(
    target: Target<T>,
    private readonly object: T,
    private readonly context: Context,
  ) {
    this.previous = previousOf(object, context);
    const versions = this.previous ? [object, this.previous] : [object];
    const { managedLists, outputKeys } = dmzRecord(versions);
    const keys = new Set([...versions.flatMap(managedKeysOf), ...outputKeys]);
    this.managedLists = managedLists;
    this.isAdopted = versions.some((each) => isTrue(annotation(each, RECORD.adopted)));
    this.outputs = [...keys].flatMap((key) => outputFor(target, key) ?? []);
  }

  /** Whether Usher wrote the output, and this write does not replace its list with one of the user's. */
  owns(output: Output<T>): boolean {
    if (!this.isRecorded(output)) return false;
    return output.policy !== undefined || !this.previous || this.read(output, this.previous) === this.read(output);
  }

  /** The valid list that the user wrote, where the object's controller finds one. `inherited` is the Namespace's list. */
  handWrittenList(enforcement: Enforcement<T>, inherited: () => AddressList): StoredAddresses | undefined {
    const isUsers = (output: Output<T>): boolean =>
      !output.policy && !this.owns(output) && !this.isInherited(output, inherited);
    const lists = enforcement.inForce.map((output) =>
      isUsers(output) ? addressesStoredIn(output, this.object, this.context) : undefined,
    );
    return anyOf(lists) ?? enforcement.usersList?.();
  }

  /** The entries of an output that Usher did not put there. */
  foreignEntries(output: Output<T>): ParsedList {
    const stored = output.policy ? undefined : this.read(output);
    const managed = this.managedEntries(output);
    if (!stored || managed.includes(stored)) return NO_ENTRIES;
    const { config } = this.context;
    const managedTexts = managed.flatMap((text) => storedList(text).list.texts);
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

/** The keys of the outputs that hold a list of Usher's. */
export function managedKeysOf(object: KubeObject | undefined): string[] {
  return commaList(annotation(object, RECORD.managedKeys));
}
