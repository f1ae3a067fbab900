// Keeps an audit from passing a verdict that rests on objects which the user may not read.
import type { Context } from '../core/context.ts';
import type { Kind } from '../core/kind.ts';
import type { View } from '../core/view.ts';
import type { Standing } from '../features/allowlist/index.ts';
import type { WayIn } from './ways-in.ts';

/** The kinds that could not be read in full, each with the namespaces in which it was read. */
export type Unread = ReadonlyMap<Kind, ReadonlySet<string>>;

/** Judges a way in, and takes the verdict back if it looked for something that is unread. */
export function unlessUnread(
  unread: Unread,
  context: Context,
  judge: (context: Context) => WayIn | undefined,
): WayIn | undefined {
  if (unread.size === 0) return judge(context);
  const missed = new Set<string>();
  const view = noticing(context.view, (kind, namespace) => {
    if (unread.get(kind)?.has(namespace) === false) missed.add(kind.plural);
  });
  const way = judge({ ...context, view });
  if (!way || missed.size === 0) return way;

  const note = `could not check ${[...missed].sort().join(', ')}`;
  // To call it public errs on the safe side, where nothing says that it should have a list.
  if (way.state === 'public' && (way.resolution?.isPublic ?? true)) return { ...way, notes: [...way.notes, note] };
  return { ...unverified(way), paths: way.paths.map(unverified), notes: [note] };
}

function unverified<S extends Standing>(standing: S): S {
  return { ...standing, state: 'unverified' };
}

/** Reports each read with its namespace. A search has none, since it may find objects in any. */
function noticing(view: View, onRead: (kind: Kind, namespace: string) => void): View {
  const reading =
    (method: 'get' | 'fetch' | 'getLatest'): View['get'] =>
    (kind, namespace, name) => {
      onRead(kind, kind.clusterScoped ? name : namespace);
      return view[method](kind, namespace, name);
    };
  return {
    get: reading('get'),
    fetch: reading('fetch'),
    getLatest: reading('getLatest'),
    list(kind, index, keys) {
      onRead(kind, '');
      return view.list(kind, index, keys);
    },
    select(kind, selector) {
      onRead(kind, selector.namespace ?? '');
      return view.select(kind, selector);
    },
    serves: (kind) => view.serves(kind),
  };
}
