// Who gets in at each path of one object: what it exposes, joined with what its vendor says of each part.
import { withoutAdmission, type Context } from '../../../core/context.ts';
import { grouped, memoized } from '../../../core/maps.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { Exposure, Rule } from '../../../exposure/exposure.ts';
import { exposuresOf } from '../../../exposure/index.ts';
import { classNameOf } from '../../../exposure/ingress-class.ts';
import { defaultRuleOf } from '../../../exposure/ingress.ts';
import { ANY_HOST, commonPath, coversPath, widened } from '../../../exposure/match.ts';
import { Ingress } from '../../../kinds/index.ts';
import type { StoredAddresses } from '../addresses/stored-list.ts';
import { forAllowlist } from '../ownership/governing.ts';
import { OTHER_PATHS, under } from '../request/paths.ts';
import { enforcementOf, targetFor } from '../targets/index.ts';
import { partsAt } from '../vendor/by-path.ts';
import { admittedAt } from '../vendor/list-in-force.ts';
import { bypassReason, type Access, type Routing } from '../vendor/output.ts';

/** One rule of an object, on hosts that have the same list. */
export interface ServedPath extends Pick<Exposure, 'hosts' | 'entryPoints'> {
  route: KubeObject;
  rule: Rule;
  /** Who gets in through this route, whatever others do. Undefined if no list applies. */
  admits: StoredAddresses | undefined;
  /** The vendor's answers that `admits` comes from. */
  parts: readonly Access<KubeObject>[];
  routing: Routing;
}

/** The paths that the object serves to clients outside the mesh, as it is now. */
export function pathsOf(route: KubeObject, given: Context): ServedPath[] {
  const context = forAllowlist(withoutAdmission(given));
  const target = targetFor(route, context.config);
  const exposures = [...exposuresOf(route, context), ...defaultBackendOf(route, context)];
  if (!target || exposures.length === 0) return [];
  const all = target.accessOf(route, context);
  const isBypassed =
    all.some(({ admits }) => admits) &&
    (bypassReason(enforcementOf(target, route, context)) ?? target.openWay?.(route, context)) !== undefined;
  const routing = target.routingOf?.(route, context) ?? {};
  const byHost = grouped(all.flatMap((part, i) => (part.hosts ?? []).map((host) => [host, i] as const)));
  const accessFor = memoized((key: string) => {
    const named = new Set(key.split(','));
    return accessByPosition(all.filter(({ hosts }, i) => !hosts || named.has(String(i))));
  });

  return exposures.flatMap((exposure) => {
    const entryPoints = exposure.entryPoints.filter(({ isMesh }) => !isMesh);
    const rules = entryPoints.length > 0 ? exposure.rules().filter((rule) => !routing.isForSolver?.(rule)) : [];
    const groups = grouped(exposure.hosts.map((host) => [byHost.get(host)?.join() ?? '', host] as const));
    return [...groups].flatMap(([key, hosts]) =>
      rules
        .flatMap((rule) => byPrefix(rule, accessFor(key)(rule.position)))
        .map((each) => ({ ...each, route, hosts, entryPoints, routing, admits: isBypassed ? undefined : each.admits })),
    );
  });
}

type RuleAccess = Pick<ServedPath, 'parts' | 'admits'>;

/** Where a proxy holds lists by path and not by rule, each prefix that lies inside a rule follows it as a rule of its own. */
function byPrefix(rule: Rule, access: RuleAccess): (RuleAccess & { rule: Rule })[] {
  const prefixes = new Set(access.parts.map(({ path = OTHER_PATHS }) => path));
  if (prefixes.size < 2) return [{ rule, ...access }];
  const taken = widened(rule);
  const inside = [...prefixes].flatMap((path) =>
    !coversPath(under(path), taken) && commonPath(taken, under(path)) ? under(path) : [],
  );
  return [rule, ...inside.map((match) => ({ ...rule, ...match }))].map((each) => {
    const parts = partsAt(access.parts, widened(each));
    return { rule: each, parts, admits: admittedAt(parts) };
  });
}

/** What a proxy says of one rule takes the place of what it says of the whole object. */
function accessByPosition(all: readonly Access<KubeObject>[]): (position: number | undefined) => RuleAccess {
  const byRule = grouped(all.map((part) => [part.rule, part] as const));
  return memoized((position) => {
    const own = position === undefined ? all : (byRule.get(position) ?? []);
    const whole = (byRule.get(undefined) ?? []).filter(({ output }) => !own.some((part) => part.output === output));
    const parts = [...own, ...whole];
    return { parts, admits: admittedAt(parts) };
  });
}

/** An Ingress's default backend may get the requests for any host, also where the Ingress has rules. */
function defaultBackendOf(route: KubeObject, { view }: Context): Exposure[] {
  if (!Ingress.is(route) || !route.spec?.rules?.length) return [];
  const rule = defaultRuleOf(route);
  if (!rule) return [];
  const entryPoints = [{ scheme: 'http' as const, ingressClass: classNameOf(route, view) }];
  return [{ hosts: [ANY_HOST], entryPoints, rules: () => [rule] }];
}
