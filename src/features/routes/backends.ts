// Where a route sends its traffic.
import { ANNOTATION } from '../../core/keys.ts';
import { annotation, refOf } from '../../core/metadata.ts';
import { isPort, isServiceName } from '../../core/names.ts';
import { quote, sample, warning, type Problem } from '../../core/problem.ts';
import type { View } from '../../core/view.ts';
import { Service, type ServicePort } from '../../kinds/index.ts';
import { isTcp } from '../shared/service-spec.ts';
import { InvalidRoute } from './invalid-route.ts';
import type { Route, RouteKind } from './route.ts';
import { unsupportedSetting } from './settings.ts';

// These are the Gateway API's limits.
const MAX_BACKENDS = 16;
const MAX_WEIGHT = 1_000_000;

export function readBackends(service: Service, kind: RouteKind, view: View): Pick<Route, 'port' | 'backends'> {
  const { namespace, name: own } = refOf(service);
  const asked = annotation(service, ANNOTATION.port)?.trim();
  const ownPort = portOf(service, asked);
  const { port } = ownPort;
  const [first, ...rest] = readSplit(service, kind).map(({ name, weight }) => {
    // A backend that does not exist yet is expected to have the same port.
    const ports = tcpPorts(name === own ? service : view.get(Service, namespace, name));
    const found = findPort(ports, asked ?? String(port)) ?? (asked === undefined ? ports[0] : undefined);
    if (!found && ports.length > 0) throw new InvalidRoute(service, 'port', `give the Service ${name} that port too`);
    return { name, weight, port: found?.port ?? port };
  });
  const only = { name: own, port, ...first, weight: 100 };
  return { port: ownPort, backends: first && rest.length > 0 ? [first, ...rest] : [only] };
}

/** The route still names a missing Service, so that its share is not handed to the others in silence. */
export function unknownBackends({ service, backends }: Route, view: View): Problem[] {
  return backends
    .filter(({ name }) => name !== service.name && !view.get(Service, service.namespace, name))
    .map(({ name }) => {
      const message = `${ANNOTATION.split}: there is no Service ${quote(name)}, so its share of the requests fails; create it, or correct the name`;
      return warning('UnknownBackend', message);
    });
}

function tcpPorts(service: Service | undefined): ServicePort[] {
  return service?.spec?.ports?.filter(isTcp) ?? [];
}

function findPort(ports: ServicePort[], asked: string): ServicePort | undefined {
  return ports.find(({ name, port }) => name === asked || String(port) === asked);
}

function portOf(service: Service, asked: string | undefined): ServicePort {
  const ports = tcpPorts(service);
  const found = asked === undefined ? ports[0] : findPort(ports, asked);
  if (found) return found;
  // An ExternalName Service need not list its ports.
  if (!service.spec?.ports?.length && /^\d+$/.test(asked ?? '') && isPort(Number(asked)))
    return { port: Number(asked) };
  const numbers = sample(ports.map(({ port }) => String(port)));
  const remedy =
    ports.length > 0
      ? `write the number or name of a TCP port of the Service, which has ${numbers}`
      : 'give the Service a TCP port';
  throw new InvalidRoute(service, 'port', remedy);
}

function readSplit(service: Service, kind: RouteKind): { name: string; weight: number }[] {
  const parts = (annotation(service, ANNOTATION.split) ?? '').split(',').filter((part) => part.trim());
  if (parts.length === 0) return [];
  const invalid = (remedy: string): InvalidRoute => new InvalidRoute(service, 'split', remedy);
  if (!kind.settings.includes('split')) throw unsupportedSetting(service, kind, 'split');
  if (parts.length > MAX_BACKENDS) throw invalid(`name at most ${MAX_BACKENDS} Services`);
  const shares = parts.map((part) => {
    const [name = '', weight = '', ...extra] = part.split('=').map((each) => each.trim());
    const isValid = extra.length === 0 && isServiceName(name) && /^\d+$/.test(weight) && Number(weight) <= MAX_WEIGHT;
    if (!isValid) throw invalid(`write web-v1=90, web-v2=10, with whole weights from 0 to ${MAX_WEIGHT}`);
    return { name, weight: Number(weight) };
  });
  if (new Set(shares.map((share) => share.name)).size < shares.length) throw invalid('name each Service once');
  if (shares.every((share) => share.weight === 0)) throw invalid('give some Service a weight above 0');
  return shares;
}
