// What an edit does to the proxies that may connect to routes with `via`.
import type { Context } from '../../../../core/context.ts';
import type { Write } from '../../../../core/feature.ts';
import { grouped } from '../../../../core/maps.ts';
import { refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { distinct, warning, type Problem } from '../../../../core/problem.ts';
import { EVERYTHING } from '../../../../core/view.ts';
import { ConfigMap, Namespace } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { takesVia } from '../../decide/via.ts';
import { limitOn } from '../../request/limit.ts';
import type { Request } from '../../request/request.ts';
import { resolveVia, viaOf, viaOn } from '../../request/via.ts';
import { targetsFor } from '../../targets/index.ts';
import { managedKeysOf } from '../../vendor/output.ts';
import type { Effect, ListState } from './effect.ts';
import type { Versions } from './groups.ts';
import { proxyWarnings } from './warnings.ts';

const MAX_MISTAKES = 3;

interface ViaGroup {
  group: Effect['group'];
  from: Request | undefined;
  to: Request | undefined;
}

/** Warns of the proxies that change, and of a provider that can no longer name any, whose routes keep those they have. */
export function previewProxies(edit: Write, versions: Versions): Problem[] {
  const { now, next } = versions;
  const groups = groupsByVia(edit, versions);
  const effects = groups.flatMap(({ group, from, to }): Effect[] => {
    const before = from && resolveVia(from, now).list;
    const after = to && resolveVia(to, next, before).list;
    if (stateOf(before).list.equals(stateOf(after).list)) return [];
    return [{ group, now: stateOf(before), next: stateOf(after), changesList: true }];
  });
  const mistakes = groups
    .flatMap(({ from, to }) => (from && from.text === to?.text ? newMistakes(to, versions) : []))
    .map(({ reason, message }) => warning(reason, message));
  return [...proxyWarnings(effects, now.config), ...distinct(mistakes).slice(0, MAX_MISTAKES)];
}

function newMistakes(via: Request, { now, next }: Versions): Problem[] {
  const known = resolveVia(via, now).problems.map(({ blocks }) => blocks);
  return resolveVia(via, next).problems.filter(({ blocks }) => blocks !== undefined && !known.includes(blocks));
}

/** One group for each pair of `via` values, before and after. */
function groupsByVia({ before, after }: Write, { now, next }: Versions): ViaGroup[] {
  const subject = after ?? before;
  const isClusterWide = ConfigMap.is(subject) && subject.metadata.namespace === now.config.namespace;
  // A limit takes the say from the routes and Gateways under it.
  const hasLimit = (context: Context): boolean => Namespace.is(subject) && !!limitOn(refOf(subject).name, context);
  if (!isClusterWide && hasLimit(now) === hasLimit(next) && viaOn(before)?.text === viaOn(after)?.text) return [];
  return targetsFor(now.config).flatMap((target) => {
    const keys = target.outputs.filter(takesVia).map(({ key }) => key);
    const routes = keys.length > 0 ? now.view.list(target.kind, EVERYTHING, '') : [];
    const viasOf = (route: KubeObject): (Request | undefined)[] => [viaOf(route, now), viaOf(route, next)];
    const groups = grouped(
      routes
        .filter((route) => managedKeysOf(route).some((key) => keys.includes(key)))
        .map((route) => [JSON.stringify(viasOf(route).map((via) => via?.text)), route] as const),
    );
    return [...groups.values()].flatMap(([first, ...rest]): ViaGroup[] =>
      first ? [{ group: { target, objects: [first, ...rest] }, from: viaOf(first, now), to: viaOf(first, next) }] : [],
    );
  });
}

/** Without proxies, anyone may connect. */
function stateOf(proxies: AddressList | undefined): ListState {
  return { list: proxies ?? AddressList.EVERYONE, isFullDecision: true };
}
