import { isRecord, type TrimOptions } from '../../core/fields.ts';
import type { Kind } from '../../core/kind.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import type { HttpEndpoint, HttpReader } from './endpoint.ts';
import { grpcRouteReader, httpRouteReader } from './gateway-route.ts';
import { httpProxyReader } from './http-proxy.ts';
import { ingressRouteReader } from './ingress-route.ts';
import { ingressReader } from './ingress.ts';
import { openShiftRouteReader } from './openshift-route.ts';
import { virtualServiceReader } from './virtual-service.ts';

/** One line for each kind that serves HTTP and can have a list. */
export const HTTP_READERS: readonly HttpReader[] = [
  ingressReader,
  httpRouteReader,
  grpcRouteReader,
  ingressRouteReader,
  virtualServiceReader,
  httpProxyReader,
  openShiftRouteReader,
];

/** Returns undefined for a kind that does not serve HTTP. */
export function httpEndpointsOf(object: KubeObject, view: View): HttpEndpoint[] | undefined {
  return HTTP_READERS.find(({ kind }) => kind.is(object))?.endpointsOf(object, view);
}

/** The kind as an audit lists it: its objects also keep the fields that the readers need. */
export function withHttpFields(kind: Kind): Kind {
  const [extra] = HTTP_READERS.flatMap(({ extraFields }) => extraFields?.get(kind) ?? []);
  if (!extra) return kind;
  const trim = (raw: unknown, options: TrimOptions): object =>
    merged(extra.trim(raw, options), kind.fields.trim(raw, options)) as object;
  return { ...kind, fields: { ...kind.fields, trim } };
}

/** Joins two trimmed copies of one value. */
function merged(extra: unknown, usual: unknown): unknown {
  if (Array.isArray(extra) && Array.isArray(usual)) return usual.map((item, i) => merged(extra[i], item));
  if (!isRecord(extra) || !isRecord(usual)) return usual ?? extra;
  const added = Object.entries(extra).filter(([, value]) => value !== undefined);
  return { ...usual, ...Object.fromEntries(added.map(([key, value]) => [key, merged(value, usual[key])])) };
}
