// A list that goes by the connection's address and names a CDN admits whoever comes through that CDN.
import type { Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { describe } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { unlessUnknown } from '../../../core/view.ts';
import { AddressList } from '../addresses/address-list.ts';
import { takesVia } from '../decide/via.ts';
import { targetFor } from '../targets/index.ts';
import { denyAllList } from '../vendor/deny-all.ts';
import type { Standing } from './inspect.ts';
import type { PathsInspection } from './paths.ts';

/** The addresses from which some route takes a forwarded address, and which therefore are proxies. */
export interface KnownProxies {
  all: AddressList;
  /** Each route's part of them, with one of the routes that have it. */
  routes: ReadonlyMap<AddressList, KubeObject>;
}

export function knownProxies(objects: readonly KubeObject[], context: Context): KnownProxies {
  const routes = new Map<AddressList, KubeObject>();
  for (const object of objects) {
    const target = targetFor(object, context.config);
    const parts = target?.outputs.some(takesVia) ? unlessUnknown(() => target.accessOf(object, context)) : [];
    for (const { proxies } of parts) if (proxies && !routes.has(proxies)) routes.set(proxies, object);
  }
  return { all: AddressList.union([...routes.keys()]).without(denyAllList(context.config)), routes };
}

/** Judges the paths that admit any of these proxies by their connections as public. */
export function withOpenProxies<I extends PathsInspection>(inspection: I, { all, routes }: KnownProxies): I {
  if (all.isEmpty) return inspection;
  const admitted = inspection.paths.map(({ goesByConnection, state, enforced }) =>
    goesByConnection && state === 'protected' && enforced ? enforced.intersect(all) : AddressList.EMPTY,
  );
  const first = admitted.find(({ isEmpty }) => !isEmpty);
  const [, route] = (first && [...routes].find(([proxies]) => !proxies.intersect(first).isEmpty)) ?? [];
  if (!first || !route) return inspection;
  const paths = inspection.paths.map((path, i) =>
    admitted[i]?.isEmpty === false
      ? ({ ...path, state: 'public', openThrough: admitted[i].sample(3) } satisfies Standing)
      : path,
  );
  const note =
    `anyone gets in through the proxies ${first.sample(3)}, which its list admits; name them in ${ANNOTATION.via} ` +
    `instead, or if they are no proxies, stop ${describe(route)} from taking a forwarded address from them`;
  const state = paths.every((path) => path.state === 'public') ? 'public' : 'partial';
  return { ...inspection, paths, state, notes: [...inspection.notes, note] };
}
