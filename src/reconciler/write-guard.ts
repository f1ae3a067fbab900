import { isDeleting, keyOf, refOf } from '../core/metadata.ts';
import { Namespace } from '../kinds/index.ts';
import type { Announcement, Caches } from '../kube/caches.ts';
import type { Client } from '../kube/client.ts';
import { ClusterView } from '../kube/cluster-view.ts';

/** Usher may not write at the moment. Nothing is wrong with the write itself, and it is retried later. */
export class WritesDisabled extends Error {}

/** Says whether Usher may write at all: it must lead, and must not be in the middle of being uninstalled. */
export class WriteGuard {
  private uninstalling = false;
  /** A Namespace that never existed, as when Usher runs outside the cluster, is not being uninstalled. */
  private existed: boolean;
  /** Set while Usher's own Namespace has to be read from the API server. The caches only signal when to read it again. */
  private pendingCheck?: { running?: Promise<void> } = {};

  constructor(
    private readonly namespace: string,
    private readonly isLeading: () => boolean,
    private readonly caches: Caches,
    private readonly client: Client,
  ) {
    this.existed = caches.of(Namespace).some(({ store }) => store.get(keyOf({ namespace: '', name: namespace })));
  }

  observe({ before, after }: Announcement): void {
    const object = after ?? before;
    const isOwnNamespace = Namespace.is(object) && refOf(object).name === this.namespace;
    // Deleting the Namespace deletes what is in it, and the watches may report the two in either order.
    const deletedInOwnNamespace = object && !after && refOf(object).namespace === this.namespace;
    if (!isOwnNamespace && !deletedInOwnNamespace) return;
    this.existed = true;
    this.pendingCheck = {};
  }

  /** Throws unless a write may start now. */
  async pass(): Promise<void> {
    while (this.pendingCheck && this.isLeading())
      await (this.pendingCheck.running ??= this.checkNamespace(this.pendingCheck));
    if (!this.isLeading()) throw new WritesDisabled('this replica no longer holds the Lease');
    if (this.uninstalling) throw new WritesDisabled(`the Namespace ${this.namespace} is being deleted`);
  }

  private async checkNamespace(check: NonNullable<WriteGuard['pendingCheck']>): Promise<void> {
    try {
      const view = new ClusterView(this.caches, this.client, { live: [Namespace] });
      const namespace = await view.settle(() => view.get(Namespace, '', this.namespace));
      // A later check was requested while this one ran, so discard its result.
      if (this.pendingCheck !== check) return;
      this.uninstalling = namespace ? isDeleting(namespace) : this.existed;
      this.pendingCheck = undefined;
    } finally {
      check.running = undefined;
    }
  }
}
