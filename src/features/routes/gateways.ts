// The gateways that a route names, for the kinds that attach to one.
import type { Config } from '../../core/config.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { annotation, commaList, refOf } from '../../core/metadata.ts';
import { isDnsLabel, isDnsName } from '../../core/names.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import { MESH } from '../../exposure/istio.ts';
import type { Service } from '../../kinds/index.ts';
import { InvalidRoute } from './invalid-route.ts';
import { MAX_NAMES } from './syntax.ts';

/** Returns the gateways in the Service's annotation, else those of `--default-gateway`. */
export function readGateways(service: Service, { defaultGateway }: Config): string[] {
  const named = commaList(annotation(service, ANNOTATION.gateway));
  const { namespace } = refOf(service);
  const written = new Set(named.length > 0 ? named : commaList(defaultGateway));
  // `name` and `own-namespace/name` are one gateway, and a route may not name it twice.
  const gateways = [...written].filter((each) => each === MESH || !written.has(`${namespace}/${each}`));
  if (gateways.length > MAX_NAMES || !gateways.every(isGateway))
    throw new InvalidRoute(service, 'gateway', `write up to ${MAX_NAMES} of name or namespace/name`);
  return gateways;
}

export function gatewayRef(gateway: string): { namespace?: string; name: string } {
  const slash = gateway.indexOf('/');
  return slash < 0 ? { name: gateway } : { namespace: gateway.slice(0, slash), name: gateway.slice(slash + 1) };
}

export function missingGateway(name: string): Problem {
  return notAccepted('gateway', `there is no Gateway ${quote(name)}; create it, or correct the name`);
}

export function notAccepted(setting: 'gateway' | 'listener', message: string): Problem {
  return warning('RouteNotAccepted', `${ANNOTATION[setting]}: ${message}`);
}

export function isGateway(text: string): boolean {
  const { namespace, name } = gatewayRef(text);
  return isDnsName(name) && (namespace === undefined || isDnsLabel(namespace));
}
