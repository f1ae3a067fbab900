import { integer, list, object, required, text, wholeObject, type ValueOf } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const backend = wholeObject({
  service: wholeObject({ name: required(text), port: wholeObject({ name: text, number: integer }) }),
});

const path = object({ path: text, pathType: text, backend: required(backend) });
export type IngressPath = ValueOf<typeof path>;

const rule = object({ host: text, http: object({ paths: required(list(path)) }) });
export type IngressRule = ValueOf<typeof rule>;

const spec = wholeObject({
  ingressClassName: text,
  defaultBackend: backend,
  rules: list(rule),
  tls: list(object({ hosts: list(text), secretName: text })),
});
export type IngressSpec = ValueOf<typeof spec>;

export const Ingress = defineKind({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  plural: 'ingresses',
  fields: { spec },
});
export type Ingress = ObjectOf<typeof Ingress>;
