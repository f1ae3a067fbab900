// What an edit does to the proxies that may connect to routes with `via`.
import type { Context } from '../../../../core/context.ts';
import { grouped } from '../../../../core/maps.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { EVERYTHING } from '../../../../core/view.ts';
import { ConfigMap } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { takesVia } from '../../decide/via.ts';
import { managedKeysOf } from '../../ownership/managed-keys.ts';
import type { Request } from '../../request/request.ts';
import { resolveVia, viaOf, viaOn } from '../../request/via.ts';
import { targetsFor } from '../../targets/index.ts';
import type { Effect, ListState } from './effect.ts';
import type { Edit, Versions } from './groups.ts';

/** One effect for each pair of `via` values, before and after. Without one, anyone may connect. */
export function proxyEffects({ before, after }: Edit, { now, next }: Versions): Effect[] {
  const subject = after ?? before;
  const isClusterWide = ConfigMap.is(subject) && subject.metadata.namespace === now.config.namespace;
  if (!isClusterWide && viaOn(before)?.text === viaOn(after)?.text) return [];
  return targetsFor(now.config).flatMap((target) => {
    const keys = target.outputs.filter(takesVia).map(({ key }) => key);
    const routes = keys.length > 0 ? now.view.list(target.kind, EVERYTHING, '') : [];
    const viasOf = (route: KubeObject): (Request | undefined)[] => [viaOf(route, now), viaOf(route, next)];
    const groups = grouped(
      routes
        .filter((route) => managedKeysOf(route).some((key) => keys.includes(key)))
        .map((route) => [JSON.stringify(viasOf(route).map((via) => via?.text)), route] as const),
    );
    return [...groups.values()].flatMap(([first, ...rest]): Effect[] => {
      if (!first) return [];
      const [from, to] = [stateOf(viaOf(first, now), now), stateOf(viaOf(first, next), next)];
      if (from.list.equals(to.list)) return [];
      return [{ group: { target, objects: [first, ...rest] }, now: from, next: to, changesList: true }];
    });
  });
}

function stateOf(via: Request | undefined, context: Context): ListState {
  return { list: via ? resolveVia(via, context).list : AddressList.EVERYONE, isExact: true };
}
