import { anything, list, text, wholeIfGenerated } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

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
      http: list(anything),
      tcp: list(anything),
      tls: list(anything),
    }),
  },
});
export type VirtualService = ObjectOf<typeof VirtualService>;
