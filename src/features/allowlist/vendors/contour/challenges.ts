// On Contour, cert-manager's solver shares its virtual host with the root HTTPProxy, and so its list. Only a route of the
// HTTPProxy can have another one, so the root has a route for each challenge while its solver exists.
import type { Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import type { Kind } from '../../../../core/kind.ts';
import { compareText, refOf } from '../../../../core/metadata.ts';
import { exposuresOf, routesSharing } from '../../../../exposure/index.ts';
import { HTTPRoute, Ingress, type HTTPProxy, type ProxyRoute } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { isSolver, SOLVER } from '../../request/solver.ts';

const SOLVER_KINDS: readonly Kind[] = [Ingress, HTTPRoute];

function challengeRoute(path: string, service: string): ProxyRoute {
  const route = {
    conditions: [{ exact: path }],
    services: [{ name: service, port: SOLVER.port }],
    permitInsecure: true,
    ipAllowPolicy: AddressList.EVERYONE.texts.map((cidr) => ({ cidr, source: 'Peer' })),
  };
  return route;
}

/** The Service of a route that is exactly as Usher writes it for a challenge. Returns undefined for any other route. */
export function solverBehind(route: ProxyRoute): string | undefined {
  const [path, service] = [route.conditions?.[0]?.exact, route.services?.[0]?.name];
  if (path === undefined || service === undefined || !new RegExp(SOLVER.path).test(path)) return undefined;
  return same(route, challengeRoute(path, service)) ? service : undefined;
}

/** The routes for the solvers of the root's host. Those of other namespaces open nothing. */
export function challengeRoutesFor(root: HTTPProxy, context: Context): ProxyRoute[] {
  const host = root.spec?.virtualhost?.fqdn?.toLowerCase();
  if (host === undefined) return [];
  const { namespace } = refOf(root);
  const challenges = routesSharing([host], SOLVER_KINDS, context)
    .filter((route) => refOf(route).namespace === namespace && isSolver(route, context))
    .flatMap((solver) => exposuresOf(solver, context))
    .flatMap((exposure) => (exposure.hosts.includes(host) ? exposure.rules() : []))
    .flatMap(({ path, backends: [backend] }) =>
      backend?.namespace === namespace ? [[path, backend.name] as const] : [],
    )
    .sort((a, b) => compareText(a.join(), b.join()));
  return [...new Map(challenges)].map(([path, service]) => challengeRoute(path, service));
}
