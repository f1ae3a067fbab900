// A list that goes by the connection's address and names a CDN admits whoever comes through that CDN.
import type { Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { grouped, memoized, unique } from '../../../core/maps.ts';
import { describe } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { sample } from '../../../core/problem.ts';
import { unlessUnknown } from '../../../core/view.ts';
import { AddressList } from '../addresses/address-list.ts';
import { takesVia } from '../decide/via.ts';
import { targetFor } from '../targets/index.ts';
import { denyAllList } from '../vendor/deny-all.ts';
import type { Standing } from './inspect.ts';
import type { PathInspection, PathsInspection } from './paths.ts';

/** The addresses from which some route takes a forwarded address, and which therefore are proxies. */
export interface KnownProxies {
  all: AddressList;
  /** Each list of proxies, with the routes that have it. */
  routes: ReadonlyMap<AddressList, readonly KubeObject[]>;
}

export function knownProxies(objects: readonly KubeObject[], context: Context): KnownProxies {
  const routes = grouped(
    objects.flatMap((object) => {
      const target = targetFor(object, context.config);
      const parts = target?.outputs.some(takesVia) ? unlessUnknown(() => target.accessOf(object, context)) : [];
      return unique(parts.flatMap(({ proxies }) => proxies ?? [])).map((proxies) => [proxies, object] as const);
    }),
  );
  return { all: AddressList.union([...routes.keys()]).without(denyAllList(context.config)), routes };
}

/** Judges the paths that admit any of these proxies by their connections as public. */
export function withOpenProxies<I extends PathsInspection>(inspection: I, known: KnownProxies): I {
  if (known.all.isEmpty) return inspection;
  const admittedAt = memoized(({ goesByConnection, state, enforced }: PathInspection): AddressList =>
    goesByConnection && state === 'protected' && enforced ? enforced.intersect(known.all) : AddressList.EMPTY,
  );
  const admitted = AddressList.union(inspection.paths.map(admittedAt));
  if (admitted.isEmpty) return inspection;
  const paths = inspection.paths.map((path) => {
    const proxies = admittedAt(path);
    return proxies.isEmpty ? path : ({ ...path, state: 'public', openThrough: proxies.sample(3) } satisfies Standing);
  });
  const state = paths.every((path) => path.state === 'public') ? 'public' : 'partial';
  return { ...inspection, paths, state, notes: [...inspection.notes, noteOn(admitted, known)] };
}

/** It names the routes, since a mistake on any of them makes other namespaces' lists public in the report. */
function noteOn(admitted: AddressList, { routes }: KnownProxies): string {
  const causes = [...routes].flatMap(([proxies, [route, ...others]]) => {
    const common = proxies.intersect(admitted);
    if (!route || common.isEmpty) return [];
    return `${common.sample(3)} of ${describe(route)}${others.length > 0 ? ` and ${others.length} more` : ''}`;
  });
  return (
    `anyone gets in through the proxies that its list admits (${sample(causes, 3)}); name them in ${ANNOTATION.via} ` +
    `instead, or if they are not proxies, correct the ${ANNOTATION.via} or the Middlewares that those routes have or inherit`
  );
}
