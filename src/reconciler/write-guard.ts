import { isDeleting, keyOf, refOf } from '../core/metadata.ts';
import { Namespace } from '../kinds/index.ts';
import type { Announcement, Caches } from '../kube/caches.ts';
import type { Client } from '../kube/client.ts';
import { ClusterView } from '../kube/cluster-view.ts';

/** The writeGuard is shut. It is no fault of the write, which is tried again later. */
export class WritesDisabled extends Error {}

/** Says whether Usher may write at all: it must lead, and must not be in the middle of being uninstalled. */
export class WriteGuard {
  private uninstalling = false;
  /** A Namespace that never existed, as when Usher runs outside the cluster, is not being uninstalled. */
  private existed: boolean;
  /** Set until the API server has been asked about Usher's own Namespace. The caches only tell when to ask again. */
  private doubt?: { answer?: Promise<void> } = {};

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
    const lostContent = object && !after && refOf(object).namespace === this.namespace;
    if (!isOwnNamespace && !lostContent) return;
    this.existed = true;
    this.doubt = {};
  }

  /** Throws unless a write may start now. */
  async pass(): Promise<void> {
    while (this.doubt && this.isLeading()) await (this.doubt.answer ??= this.settle(this.doubt));
    if (!this.isLeading()) throw new WritesDisabled('this replica no longer holds the Lease');
    if (this.uninstalling) throw new WritesDisabled(`the Namespace ${this.namespace} is being deleted`);
  }

  private async settle(doubt: NonNullable<WriteGuard['doubt']>): Promise<void> {
    try {
      const view = new ClusterView(this.caches, this.client, { live: [Namespace] });
      const namespace = await view.settle(() => view.get(Namespace, '', this.namespace));
      // A newer doubt has made this answer worthless.
      if (this.doubt !== doubt) return;
      this.uninstalling = namespace ? isDeleting(namespace) : this.existed;
      this.doubt = undefined;
    } finally {
      doubt.answer = undefined;
    }
  }
}
