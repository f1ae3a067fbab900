// Istio finds the pods of a Gateway API Gateway through its Services, in the Gateway's own namespace. It usually deploys
// both, and then labels the pods so that a policy's `targetRefs` reach them.
import { annotation, label, refOf } from '../../../../core/metadata.ts';
import type { Strings } from '../../../../core/objects.ts';
import type { Index, View } from '../../../../core/view.ts';
import { controllerNameOf, ISTIO_CONTROLLER_NAME } from '../../../../exposure/gateway-parents.ts';
import { Gateway, Service } from '../../../../kinds/index.ts';

/** Istio labels the pods of a Gateway API Gateway with this, and finds its policies by it. */
export const GATEWAY_NAME_LABEL = 'gateway.networking.k8s.io/gateway-name';
const NAME_OVERRIDE = 'gateway.istio.io/name-override';
const MANAGED_LABEL = 'gateway.istio.io/managed';

export function namesItsServices({ spec }: Gateway): boolean {
  const addresses = spec?.addresses ?? [];
  return addresses.length > 1 || addresses.some(({ type = 'IPAddress' }) => type !== 'IPAddress');
}

/** A Service that does not exist yet is undefined. */
function servicesOf(gateway: Gateway, view: View): (Service | undefined)[] {
  const { namespace, name } = refOf(gateway);
  const { addresses = [], gatewayClassName } = gateway.spec ?? {};
  const names = namesItsServices(gateway)
    ? addresses.filter(({ type }) => type === 'Hostname').map(({ value = '' }) => value.replace(/\..*/, ''))
    : [annotation(gateway, NAME_OVERRIDE) ?? `${name}-${gatewayClassName}`];
  return names.map((each) => view.get(Service, namespace, each));
}

/** The Gateway's Services whose pods may lack its label, so that `targetRefs` miss them. */
export function foreignServicesOf(gateway: Gateway, view: View): (Service | undefined)[] {
  const isManual = namesItsServices(gateway);
  return servicesOf(gateway, view).filter(
    (service) =>
      service?.spec?.selector?.[GATEWAY_NAME_LABEL] !== refOf(gateway).name &&
      (isManual || (service !== undefined && label(service, MANAGED_LABEL) === undefined)),
  );
}

/** The labels that are known of the Gateway's pods, for each Service that Istio did not deploy. */
export function foreignSelectorsOf(gateway: Gateway, view: View): Strings[] {
  if (controllerNameOf(gateway, view) !== ISTIO_CONTROLLER_NAME) return [];
  return foreignServicesOf(gateway, view).map((service) => service?.spec?.selector ?? {});
}

const NAMING_A_SERVICE: Index<Gateway> = {
  name: 'names-a-service',
  keysOf: (gateway) => (namesItsServices(gateway) || annotation(gateway, NAME_OVERRIDE) !== undefined ? [''] : []),
};

export function gatewaysNamingAService(view: View): readonly Gateway[] {
  return view.list(Gateway, NAMING_A_SERVICE, '');
}

/** A policy's ports are the pods'. Those are the listeners' where Istio deploys the Service and nobody remaps them. */
export function listensOnItsOwnPorts(gateway: Gateway, view: View): boolean {
  return servicesOf(gateway, view).every((service) =>
    service
      ? (service.spec?.ports ?? []).every(({ port, targetPort = port }) => targetPort === port)
      : !namesItsServices(gateway),
  );
}
