// Whether one rule is sure to get a request that another matches too. Wherever that cannot be told, both can answer.
import { describe } from '../../../core/metadata.ts';
import type { EntryPoint, PathMatch } from '../../../exposure/exposure.ts';
import { covers, coversPath, widened } from '../../../exposure/match.ts';
import { Gateway, Ingress, VirtualService } from '../../../kinds/index.ts';
import type { Dropped, Listener } from '../vendor/output.ts';
import type { ServedPath } from './paths.ts';

/** A path at one of its hosts. */
export interface Match {
  served: ServedPath;
  host: string;
}

/** The URLs that a question is about. */
export interface Urls {
  /** A name or a wildcard. */
  host: string;
  path: PathMatch;
  scheme?: 'http' | 'https';
  port?: number;
}

/** Every path that the rule may take. It is never a regular expression. */
export function pathsTakenBy({ rule, routing }: ServedPath): PathMatch {
  return routing.pathsTakenBy?.(rule) ?? widened(rule);
}

/** Whether some request for the URLs can reach the rule, which matches them, past all of the others. */
export function canAnswer(match: Match, urls: Urls, others: Iterable<Match>): boolean {
  const { scheme, port } = urls;
  const entryPoints = match.served.entryPoints.filter((each) => !each.redirects && mayHavePort(each, port));
  const listeners = listenersOf(match.served, entryPoints);
  const open = new Set(
    listeners.filter(({ schemes }) => (scheme ? schemes.includes(scheme) : schemes.length > 0)).map(({ name }) => name),
  );
  for (const other of others) {
    if (open.size === 0) break;
    if (!takesAll(other, urls) || !goesBefore(other, match) || isDroppedAlone(other.served, match.served)) continue;
    const certain = other.served.entryPoints.filter(({ doubt }) => !doubt);
    for (const { name } of listenersOf(other.served, certain)) open.delete(name);
  }
  return open.size > 0;
}

export function whyDropped({ routing, rule }: ServedPath): Dropped | undefined {
  return routing.whyDropped?.(rule);
}

/** Whether the first is dropped for another cause than the second. With one cause, such as a Service, both return together. */
function isDroppedAlone(first: ServedPath, second: ServedPath): boolean {
  const cause = whyDropped(first);
  return cause !== undefined && cause.message !== whyDropped(second)?.message;
}

function takesAll({ served, host }: Match, { path, ...urls }: Urls): boolean {
  const { rule } = served;
  const isTaken = [rule, pathsTakenBy(served)].every(
    (match) => coversPath(match, path) || coversPath(match, widened(path)),
  );
  return isTaken && rule.needs === undefined && takesHost(served, host, urls.host);
}

/** An Ingress's wildcard is sure to stand for one label only. */
function takesHost({ route }: ServedPath, pattern: string, host: string): boolean {
  if (!Ingress.is(route) || !pattern.startsWith('*.')) return covers(pattern, host);
  return host.replace(/^[^.]+/, '*') === pattern;
}

/** Whether the first is sure to be tried first. There is no such order between two kinds, or two VirtualServices. */
function goesBefore(first: Match, second: Match): boolean {
  const [a, b] = [first.served, second.served];
  if (a.route.kind !== b.route.kind || VirtualService.is(a.route) || a.rule.isDefault) return false;
  if (b.rule.isDefault) return true;
  if (a.routing.priorityOf && b.routing.priorityOf) {
    // Where both have the same wildcard, any name stands in for it.
    const hostOf = ({ host }: Match): string => (first.host === second.host ? host.replace(/^\*\./, 'a.') : host);
    return a.routing.priorityOf(a.rule, hostOf(first)) > b.routing.priorityOf(b.rule, hostOf(second));
  }
  if (!covers(second.host, first.host) || a.routing.mayLoseTo?.(a.rule, b.rule)) return false;
  // Controllers of Ingresses put the longer regular expression first. The Gateway API leaves that open.
  if ([a, b].some(({ rule }) => rule.pathType === 'RegularExpression'))
    return Ingress.is(a.route) && a.rule.path.length > b.rule.path.length;
  const lead = closeness(a.rule) - closeness(b.rule);
  return lead > 0 || (lead === 0 && first.host !== second.host);
}

function closeness({ path, pathType }: PathMatch): number {
  return pathType === 'Exact' ? path.length + 1 : path.replace(/\/$/, '').length;
}

/** Each name begins with the gateway or the class, so that the listeners of two proxies never compare as equal. */
function listenersOf({ route, routing }: ServedPath, entryPoints: readonly EntryPoint[]): Listener[] {
  return entryPoints.flatMap((entryPoint) => {
    const { gateway, ingressClass = '' } = entryPoint;
    const listeners = routing.listenersAt?.(entryPoint) ?? usualListeners(entryPoint, Ingress.is(route));
    return listeners.map((each) => ({ ...each, name: `${gateway ? describe(gateway) : ingressClass} ${each.name}` }));
  });
}

/** A load balancer in front may end TLS, so HTTPS can lead to a plain listener unless the gateway has one for it. */
function usualListeners({ scheme, port, gateway }: EntryPoint, servesBoth: boolean): Listener[] {
  if (servesBoth) return [{ name: '', schemes: ['http', 'https'] }];
  const endsTls = listenersOn(gateway).some(({ protocol }) => protocol === 'HTTPS');
  return [{ name: `${scheme} ${port ?? ''}`, schemes: scheme === 'https' || endsTls ? [scheme] : ['http', 'https'] }];
}

/** A Service may map ports, so one rules a listener out only if the gateway has another listener there. */
function mayHavePort({ gateway, port }: EntryPoint, wanted: number | undefined): boolean {
  return wanted === undefined || wanted === port || !listenersOn(gateway).some((each) => each.port === wanted);
}

function listenersOn(gateway: EntryPoint['gateway']): readonly { protocol?: string; port?: number }[] {
  if (!gateway) return [];
  if (Gateway.is(gateway)) return gateway.spec?.listeners ?? [];
  return (gateway.spec?.servers ?? []).map(({ port }) => ({ protocol: port?.protocol, port: port?.number }));
}
