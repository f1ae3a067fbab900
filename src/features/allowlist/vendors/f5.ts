// F5's NGINX Ingress Controller takes its list from a Policy, which the user writes and Usher fills.
import type { Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { memoized, unique } from '../../../core/maps.ts';
import { refOf } from '../../../core/metadata.ts';
import { F5Policy, TransportServer, VirtualServer } from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { inPlace, otherFields } from '../vendor/in-place.ts';
import { anyOf, strictEntries } from '../vendor/list-in-force.ts';
import type { Obstacle, Vendor } from '../vendor/output.ts';
import { protectedByUsersPolicy, unprotectable, USE_A_LOAD_BALANCER } from '../vendor/unprotectable.ts';

function obstacles({ spec }: F5Policy): Obstacle[] {
  const others = [
    ...otherFields(spec, 'accessControl', 'ingressClassName'),
    ...(spec?.accessControl?.deny ? ['accessControl.deny'] : []),
  ];
  return others.map((key) => ({
    message: `spec.${key} cannot share a Policy with the list; put the request on a Policy of its own`,
  }));
}

type References = NonNullable<VirtualServer['spec']>['policies'];

function referredTo(references: References, server: VirtualServer, { view }: Context): F5Policy[] {
  return (references ?? []).flatMap(
    ({ name, namespace }) => view.get(F5Policy, namespace ?? refOf(server).namespace, name) ?? [],
  );
}

function policiesOf(server: VirtualServer, context: Context): F5Policy[] {
  const parts = [server.spec, ...(server.spec?.routes ?? [])];
  return parts.flatMap((part) => referredTo(part?.policies, server, context));
}

/** The lists of several Policies add up, and those of a route replace those of the server. */
function usersListOn(server: VirtualServer, context: Context): AddressList | undefined {
  const policies = server.spec?.policies;
  const routes = server.spec?.routes ?? [];
  const listIn = memoized((policy: F5Policy) =>
    obstacles(policy).length > 0 ? undefined : strictEntries(policy.spec?.accessControl?.allow),
  );
  const listsIn = (references: References): (AddressList | undefined)[] =>
    referredTo(references, server, context)
      .filter(({ spec }) => spec?.accessControl)
      .map(listIn);
  const inherited = anyOf(listsIn(policies));
  const lists = routes.map((route) => {
    // A VirtualServerRoute may bring Policies of its own, and Usher does not read that kind.
    if (route.route ?? route.routeSelector) return undefined;
    const own = listsIn(route.policies);
    return own.length > 0 ? anyOf(own) : inherited;
  });
  return routes.length > 0 ? anyOf(unique(lists)) : inherited;
}

export const f5: Vendor = {
  clientAddressSetting: "set-real-ip-from and real-ip-header in the controller's ConfigMap",
  targets: [
    inPlace<F5Policy>({
      kind: F5Policy,
      key: 'spec.accessControl.allow',
      listOf: ({ spec }) => spec?.accessControl?.allow,
      withList: (policy, allow) => ({
        ...policy,
        spec: { ...policy.spec, accessControl: { ...policy.spec?.accessControl, allow } },
      }),
      obstacles,
    }),
    protectedByUsersPolicy(
      VirtualServer,
      `put ${ANNOTATION.allow} on an accessControl Policy, and refer to that`,
      usersListOn,
      policiesOf,
    ),
    unprotectable(TransportServer, USE_A_LOAD_BALANCER),
  ],
};
