import { addresses, list, map, object, readOnlyList, text, wholeIfGenerated, wholeObject } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const targetRef = object({ group: text, kind: text, name: text });
const source = wholeObject({ ipBlocks: addresses, remoteIpBlocks: addresses, notRemoteIpBlocks: addresses });
const operation = wholeObject({
  hosts: list(text),
  notHosts: list(text),
  ports: list(text),
  notPorts: list(text),
  paths: list(text),
  notPaths: list(text),
});

// Each rule is kept whole, so the list can be written back.
const rules = readOnlyList(
  wholeObject({ from: readOnlyList(wholeObject({ source })), to: list(wholeObject({ operation })) }),
);

/** Istio's. */
export const AuthorizationPolicy = defineKind({
  apiVersion: 'security.istio.io/v1',
  kind: 'AuthorizationPolicy',
  plural: 'authorizationpolicies',
  optional: true,
  fields: {
    spec: wholeIfGenerated({
      selector: object({ matchLabels: map(text) }),
      targetRef,
      targetRefs: list(targetRef),
      action: text,
      rules,
    }),
  },
  filledFields: ['spec.rules'],
});
export type AuthorizationPolicy = ObjectOf<typeof AuthorizationPolicy>;
