import { sourceOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import { isRecord } from '../../../../core/fields.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { unique } from '../../../../core/maps.ts';
import { describe, keyOf, refOf } from '../../../../core/metadata.ts';
import { warning } from '../../../../core/problem.ts';
import type { Index } from '../../../../core/view.ts';
import { gatewayRefsOf, MESH } from '../../../../exposure/istio.ts';
import { IstioGateway, VirtualService } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { ownRequest } from '../../request/request.ts';
import { hostsBeyond, narrowedTo } from '../../vendor/added-parts.ts';
import { admittedAt } from '../../vendor/list-in-force.ts';
import { obstructed, type Access, type AllowlistContext, type Enforcement, type Target } from '../../vendor/output.ts';
import { accessOf } from './access.ts';
import { hasBackends } from './bindings.ts';
import { enforcementOf, routeOutput } from './route.ts';

export const virtualServiceTarget: Target<VirtualService> = {
  kind: VirtualService,
  outputs: [routeOutput()],
  ownRequestOnly: (route) => !isDelegate(route) && gatewayRefsOf(route).length === 0,
  hasBackends,
  addedParts(route, before) {
    const known = new Set(gatewayRefsOf(before).map(keyOf));
    const gateways = gatewayRefsOf(route)
      .map(keyOf)
      .filter((key) => !known.has(key));
    return narrowedTo(route, { gateways, hosts: hostsBeyond(route.spec?.hosts ?? [], before.spec?.hosts ?? []) });
  },
  enforcementOf: (route, context) =>
    isDelegate(route) ? delegateEnforcement(route, context) : rootEnforcement(route, context),
  accessOf: (route, context) => (isDelegate(route) ? [delegateAccess(route, context)] : accessOf(route, context)),
};

/** A delegate has no hosts. It serves those of the VirtualServices that delegate to it, which are its roots. */
function isDelegate({ spec }: VirtualService): boolean {
  return !spec?.hosts?.length;
}

function rootEnforcement(route: VirtualService, context: AllowlistContext): Enforcement<VirtualService> {
  const refs = gatewayRefsOf(route);
  // A controller such as Knative copies one request onto a route for its gateways and a twin for the mesh, and stops if
  // either is refused. A route that omits `gateways` may have been meant for one, and one that Usher generates has no twin.
  if (refs.length === 0 && route.spec?.gateways?.includes(MESH) && sourceOf(route) === undefined) {
    const message = `spec.gateways: this VirtualService serves only the mesh, where no list applies; put ${ANNOTATION.allow} on the one that names a gateway`;
    return { outputs: [], obstacles: [], warnings: [warning('NothingToProtect', message)] };
  }
  const missing = refs
    .filter(({ namespace, name }) => !context.view.get(IstioGateway, namespace, name))
    .map((ref) => `spec.gateways: Istio's Gateway ${keyOf(ref)} does not exist; create it first`);
  const obstacles = [...missing];
  if (refs.length === 0)
    obstacles.push(
      'spec.gateways: a list holds only at a gateway, and this VirtualService serves only the mesh; name a gateway, or remove the request',
    );
  if (route.spec?.tcp?.length || route.spec?.tls?.length)
    obstacles.push(
      'spec.tcp, spec.tls: Istio cannot close these routes by host; expose their backends through a LoadBalancer Service with a list of its own',
    );
  const enforcement = enforcementOf(route, context, obstacles);
  return {
    ...enforcement,
    obstacles: enforcement.obstacles.map((each) => ({ ...each, lacksParent: missing.includes(each.message) })),
  };
}

const ROOTS_ON_GATEWAYS: Index<VirtualService> = {
  name: 'delegate',
  keysOf(root) {
    const rules = isDelegate(root) || gatewayRefsOf(root).length === 0 ? [] : (root.spec?.http ?? []);
    const delegates = rules.map((rule) => (isRecord(rule) ? rule.delegate : undefined)).filter(isRecord);
    return unique(
      delegates.map(({ namespace = refOf(root).namespace, name }) => `${String(namespace)}/${String(name)}`),
    );
  },
};

/** A root in the same namespace gets the Namespace's list itself. One elsewhere must bring a list. */
function rootsOf(delegate: VirtualService, { view }: Context): Record<'all' | 'foreign', readonly VirtualService[]> {
  const all = view.list(VirtualService, ROOTS_ON_GATEWAYS, keyOf(refOf(delegate)));
  return { all, foreign: all.filter((root) => refOf(root).namespace !== refOf(delegate).namespace) };
}

function delegateEnforcement(delegate: VirtualService, context: Context): Enforcement<VirtualService> {
  const names = ownRequest(delegate)
    ? ['the VirtualService that delegates to it']
    : rootsOf(delegate, context).foreign.map(describe);
  return obstructed(
    names.map((name) => ({
      message: `a delegate has no hosts that a list could close; put the request on ${name}`,
      keepsStoredList: true,
    })),
  );
}

function delegateAccess(delegate: VirtualService, context: Context): Access<VirtualService> {
  const { all, foreign } = rootsOf(delegate, context);
  const listOn = (roots: readonly VirtualService[]): AddressList | undefined => {
    const list = admittedAt(roots.flatMap((root) => accessOf(root, context)));
    return list === 'unknown' ? undefined : list;
  };
  return {
    output: routeOutput(),
    admits: all.length > 0 ? listOn(all) : AddressList.EMPTY,
    usersPolicies: listOn(foreign),
  };
}
