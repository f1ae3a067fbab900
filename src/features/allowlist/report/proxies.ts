// A list that goes by the connection's address and names a CDN admits whoever comes through that CDN.
import type { Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { unique } from '../../../core/maps.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { unlessUnknown } from '../../../core/view.ts';
import { AddressList } from '../addresses/address-list.ts';
import { takesVia } from '../decide/via.ts';
import { targetFor } from '../targets/index.ts';
import { denyAllList } from '../vendor/deny-all.ts';
import type { Standing } from './inspect.ts';
import type { PathsInspection } from './paths.ts';

/** The addresses from which some route takes a forwarded address, and which therefore are proxies. */
export function knownProxies(objects: readonly KubeObject[], context: Context): AddressList {
  const lists = objects.flatMap((object) => {
    const target = targetFor(object, context.config);
    const parts = target?.outputs.some(takesVia) ? unlessUnknown(() => target.accessOf(object, context)) : [];
    return parts.flatMap(({ proxies }) => proxies ?? []);
  });
  return AddressList.union(unique(lists)).without(denyAllList(context.config));
}

/** Judges the paths that admit any of these proxies by their connections as public. */
export function withOpenProxies<I extends PathsInspection>(inspection: I, known: AddressList): I {
  if (known.isEmpty) return inspection;
  const paths = inspection.paths.map((path) => {
    const admitted = path.goesByConnection && path.state === 'protected' ? path.enforced?.intersect(known) : undefined;
    if (!admitted || admitted.isEmpty) return path;
    return { ...path, state: 'public', openThrough: admitted.sample(3) } satisfies Standing;
  });
  const openThrough = paths.find((path) => path.openThrough !== undefined)?.openThrough;
  if (openThrough === undefined) return inspection;
  const note = `anyone gets in through the proxies ${openThrough}, which its list admits; name them in ${ANNOTATION.via} instead`;
  const state = paths.every((path) => path.state === 'public') ? 'public' : 'partial';
  return { ...inspection, paths, state, notes: [...inspection.notes, note] };
}
