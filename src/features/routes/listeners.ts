// The listeners of a Gateway API Gateway that a route attaches to.
import type { View } from '../../core/view.ts';
import { Gateway, Namespace, type Listener } from '../../kinds/index.ts';
import { servesHttp, takesIn } from '../shared/gateway-attachment.ts';
import { gatewayRef } from './gateways.ts';

/** `name` is `namespace/name`, or a name in the route's namespace. */
export function getGateway(name: string, routeNamespace: string, view: View): Gateway | undefined {
  const ref = gatewayRef(name);
  return view.get(Gateway, ref.namespace ?? routeNamespace, ref.name);
}

/** The HTTP and HTTPS listeners that take routes from the namespace: the one with the given name, or else all. */
export function listenersFor(gateway: Gateway, name: string | undefined, namespace: string, view: View): Listener[] {
  return (gateway.spec?.listeners ?? []).filter((listener) => {
    if (!servesHttp(listener) || (name ?? listener.name) !== listener.name) return false;
    const allowed = listener.allowedRoutes?.namespaces;
    // Manifests often leave their Namespace out, and a selector then counts as met.
    if (allowed?.from === 'Selector' && !view.get(Namespace, '', namespace)) return true;
    return takesIn(allowed, gateway, namespace, view);
  });
}
