import { anything, boolean, list, object, text, wholeIfGenerated } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const stringMatch = object({ exact: text, prefix: text, regex: text });

const httpRoute = object({
  match: list(object({ uri: stringMatch, ignoreUriCase: boolean, authority: stringMatch, gateways: list(text) })),
  route: list(object({ destination: object({ host: text }) })),
  redirect: anything,
  delegate: anything,
});

/** Every Istio release serves v1beta1, while v1 needs 1.22. */
export const VirtualService = defineKind({
  apiVersion: 'networking.istio.io/v1beta1',
  otherVersions: ['v1', 'v1alpha3'],
  kind: 'VirtualService',
  plural: 'virtualservices',
  optional: true,
  fields: {
    spec: wholeIfGenerated({
      hosts: list(text),
      gateways: list(text),
      exportTo: list(text),
      http: list(httpRoute),
      tcp: list(anything),
      tls: list(anything),
    }),
  },
});
export type VirtualService = ObjectOf<typeof VirtualService>;
