import { addresses, boolean, integer, list, object, required, text, wholeObject } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { condition } from './common.ts';

export const AddressFeed = defineKind({
  apiVersion: 'kube-usher.io/v1alpha1',
  kind: 'AddressFeed',
  plural: 'addressfeeds',
  clusterScoped: true,
  optional: true,
  fields: {
    spec: object({
      url: text,
      hosts: list(text),
      allowEmpty: boolean,
      select: list(text),
      interval: text,
      minPrefixLength: object({ ipv4: integer, ipv6: integer }),
    }),
    status: wholeObject({
      /** The last good list, as canonical CIDRs. Absent until a fetch has succeeded. */
      addresses,
      /** For `spec.hosts`: the part of that list that each host gave. */
      hosts: list(wholeObject({ name: required(text), addresses })),
      count: integer,
      lastChangeTime: text,
      observedGeneration: integer,
      conditions: list(condition),
    }),
  },
});
export type AddressFeed = ObjectOf<typeof AddressFeed>;
