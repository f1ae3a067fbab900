import { list, object, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { serviceRef } from './common.ts';
import { middlewareRef } from './middleware.ts';

export const IngressRouteTCP = defineKind({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'IngressRouteTCP',
  plural: 'ingressroutetcps',
  optional: true,
  fields: {
    spec: object({
      routes: list(object({ match: text, middlewares: list(middlewareRef), services: list(serviceRef) })),
    }),
  },
  filledFields: ['spec.routes'],
});
export type IngressRouteTCP = ObjectOf<typeof IngressRouteTCP>;
