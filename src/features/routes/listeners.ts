// The listeners of a Gateway API Gateway that a route attaches to.
import { refOf } from '../../core/metadata.ts';
import { matches, type View } from '../../core/view.ts';
import { Gateway, Namespace, type Listener } from '../../kinds/index.ts';
import { gatewayRef } from './gateways.ts';

/** `name` is `namespace/name`, or a name in the route's namespace. */
export function getGateway(name: string, routeNamespace: string, view: View): Gateway | undefined {
  const ref = gatewayRef(name);
  return view.get(Gateway, ref.namespace ?? routeNamespace, ref.name);
}

/** The HTTP and HTTPS listeners that take routes from the namespace: the one with the given name, or else all. */
export function listenersFor(gateway: Gateway, name: string | undefined, namespace: string, view: View): Listener[] {
  return (gateway.spec?.listeners ?? []).filter((listener) => {
    if (listener.protocol !== 'HTTP' && listener.protocol !== 'HTTPS') return false;
    if (name !== undefined && listener.name !== name) return false;
    const { from = 'Same', selector } = listener.allowedRoutes?.namespaces ?? {};
    if (from !== 'Selector') return from === 'All' || refOf(gateway).namespace === namespace;
    // A selector's `matchExpressions` are not evaluated, and count as met.
    const object = view.get(Namespace, '', namespace);
    return !object || matches(object, { labels: selector?.matchLabels });
  });
}
