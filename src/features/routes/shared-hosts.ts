// Warns where the generated routes of two Namespaces use one host that nobody has reserved.
// This is a controller of its own. As part of a Service's plan, each new route would plan every other one on its host.
import type { Context } from '../../core/context.ts';
import type { Controller, Outcome } from '../../core/controller.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { refOf, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { Plan } from '../../core/plan.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { Index, View } from '../../core/view.ts';
import { Pod, Service } from '../../kinds/index.ts';
import { oldestOf } from '../shared/oldest.ts';
import { claimsOf, isMeshOnly } from './claim.ts';
import { claimantOf } from './claimants.ts';
import { ROUTE_OBJECT_KINDS } from './kinds/index.ts';
import { isReserved } from './reserved-hosts.ts';

/** Of a Namespace's routes with the same hosts, only the oldest get an Event. */
const MAX_ROUTES_WARNED = 10;

const BY_HOST: Index = { name: 'host', keysOf: hostsOf };

/** A subject is all the routes of one Namespace that have the same hosts. Its name is those hosts, with commas between. */
export const sharedHostsController: Controller = { name: 'host', subjectOf, plan };

/** At admission: the warnings for the routes that a plan is about to write. */
export function sharedHostWarnings({ object, children }: Plan<KubeObject>, view: View): Problem[] {
  const hosts = [object, ...children.flatMap(({ after }) => after ?? [])].flatMap(hostsOf);
  return hosts.flatMap((host) => hostShared(host, routesOn(host, view), refOf(object).namespace, view));
}

function subjectOf(object: KubeObject): Ref | undefined {
  const hosts = hostsOf(object);
  return hosts.length > 0 ? { namespace: refOf(object).namespace, name: hosts.join(',') } : undefined;
}

function plan({ namespace, name }: Ref, context: Context): Outcome | undefined {
  const { view } = context;
  const hosts = name.split(',').map((host) => ({ host, routes: routesOn(host, view) }));
  const local = hosts[0]?.routes.filter(({ metadata }) => metadata.namespace === namespace) ?? [];
  if (local.length === 0) return undefined;
  const problems = hosts.flatMap(({ host, routes }) => hostShared(host, routes, namespace, view));
  const own = problems.length > 0 ? local.filter((route) => subjectOf(route)?.name === name) : [];
  const claimants = oldestOf(own, MAX_ROUTES_WARNED).flatMap((route) => claimantOf(route, context) ?? []);
  return { changes: [], eventTargets: [...claimants, ...claimants.flatMap(podsOwning)], problems };
}

function hostShared(host: string, routes: readonly KubeObject[], namespace: string, view: View): Problem[] {
  let other: string | undefined;
  for (const {
    metadata: { namespace: each = '' },
  } of routes) {
    if (each !== namespace && (other === undefined || each < other)) other = each;
  }
  if (other === undefined || isReserved(host, view)) return [];
  const message = `the Namespace ${other} also has a route for ${quote(host)}; use another host, or list it in ${ANNOTATION.reservedHosts} of each Namespace that may use it`;
  return [warning('HostShared', message)];
}

function routesOn(host: string, view: View): KubeObject[] {
  return [Service, ...ROUTE_OBJECT_KINDS].reduce<KubeObject[]>(
    (all, kind) => all.concat(view.list(kind, BY_HOST, host)),
    [],
  );
}

/** A host inside the mesh is left out, because two routes for one conflict anyway. */
function hostsOf(object: KubeObject): string[] {
  const claims = claimsOf(object).filter((claim) => claim.hosts.length > 0 && !isMeshOnly(claim));
  return claims.length > 0 ? [...new Set(claims.flatMap(({ hosts }) => hosts))].sort() : [];
}

/** An Event needs only a reference, and a game's Service has one for each pod that owns it. */
function podsOwning({ metadata: { namespace, ownerReferences = [] } }: KubeObject): KubeObject[] {
  return ownerReferences
    .filter((owner) => Pod.is(owner))
    .map(({ name, uid }) => ({ ...Pod.type, metadata: { namespace, name, uid } }));
}
