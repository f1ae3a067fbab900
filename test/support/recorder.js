import { setTimeout as sleep } from 'node:timers/promises';
import { TerminalError, waitFor } from '../../src/demo/sandbox/wait.ts';

/** Records every version of a kind that is stored from now on, starting with those that exist. */
export async function startRecorder(api, kind, selection = {}) {
  const { items, resourceVersion } = await api.snapshot(kind, selection);
  const changes = items.map((object) => ({ type: 'ADDED', object }));
  const stopping = new AbortController();
  let gap;

  async function follow(from) {
    while (!stopping.signal.aborted && !gap) {
      try {
        for await (const change of api.watch(kind, { ...selection, resourceVersion: from }, stopping.signal)) {
          if (change.type === 'ERROR') gap = change.object.message;
          else changes.push(change);
          from = change.object.metadata.resourceVersion;
        }
      } catch {
        // Resuming from the last version loses nothing, or ends in an ERROR that says it would.
        await sleep(100);
      }
    }
  }

  /** Every change as `{ type, object }`, oldest first, once the watch has caught up with the cluster. */
  async function caughtUp() {
    const before = latestVersions(changes);
    const stored = new Map((await api.list(kind, selection)).map(({ metadata }) => [metadata.uid, metadata]));
    await waitFor(`the record of ${kind} to catch up`, () => {
      if (gap) throw new TerminalError(`the record of ${kind} has a gap: ${gap}`);
      const seen = latestVersions(changes);
      const hasStored = [...stored].every(([uid, { resourceVersion }]) => seen.get(uid) >= Number(resourceVersion));
      return hasStored && [...before.keys()].every((uid) => stored.has(uid) || seen.get(uid) === Infinity);
    });
    return [...changes];
  }

  void follow(resourceVersion);
  return {
    changes: caughtUp,
    /** The stored versions, oldest first: of the objects with this name, or of all. */
    versions: async (name) =>
      (await caughtUp())
        .filter(({ type, object }) => type !== 'DELETED' && (name === undefined || object.metadata.name === name))
        .map(({ object }) => object),
    stop: () => stopping.abort(),
  };
}

/** By UID. Deletion is later than any version. */
function latestVersions(changes) {
  return new Map(
    changes.map(({ type, object: { metadata } }) => [
      metadata.uid,
      type === 'DELETED' ? Infinity : Number(metadata.resourceVersion),
    ]),
  );
}
