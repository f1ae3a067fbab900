import { boolean, integer, list, object, required, text, type Field, type ValueOf } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const endpoint = object({
  addresses: required(list(text)),
  conditions: object({ ready: boolean, serving: boolean, terminating: boolean }),
  hostname: text,
  nodeName: text,
  zone: text,
  targetRef: object({ kind: text, namespace: text, name: text }),
});
export type SliceEndpoint = ValueOf<typeof endpoint>;

const port = object({ name: text, port: integer, protocol: text, appProtocol: text });
export type SlicePort = ValueOf<typeof port>;

/** The API server returns an empty list as `[]` or as `null`, depending on how it was written. The cache has one form. */
function listOrNull<T>(item: Field<T>): Field<T[] | null> {
  return { ...list(item), trim: (value) => (Array.isArray(value) && value.length > 0 ? (value as T[]) : null) };
}

export const EndpointSlice = defineKind({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  plural: 'endpointslices',
  fields: { addressType: required(text), endpoints: listOrNull(endpoint), ports: listOrNull(port) },
});
export type EndpointSlice = ObjectOf<typeof EndpointSlice>;
