import {
  addresses,
  boolean,
  list,
  object,
  readOnlyList,
  required,
  text,
  wholeIfGenerated,
  wholeObject,
  type Field,
} from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { condition, fromNamespaces, labelSelectorFields } from './common.ts';

const targetRef = wholeObject({ group: text, kind: required(text), name: required(text), sectionName: text });
const targetSelector = object({ kind: required(text), namespaces: fromNamespaces, ...labelSelectorFields });

// Each rule is kept whole, so the list can be written back.
const rules = readOnlyList(
  wholeObject({
    action: text,
    operation: wholeObject({ path: wholeObject({ type: text, value: text, invert: boolean }) }),
    principal: wholeObject({ clientCIDRs: addresses }),
  }),
);

/** The settings that work only on HTTP. Usher needs to know only which of them a policy has. */
export const HTTP_SETTINGS = ['apiKeyAuth', 'basicAuth', 'cors', 'csrf', 'extAuth', 'jwt', 'oidc'] as const;
const httpSettings = Object.fromEntries(HTTP_SETTINGS.map((name) => [name, object({})]));

/** Envoy Gateway's. */
export const SecurityPolicy = defineKind({
  apiVersion: 'gateway.envoyproxy.io/v1alpha1',
  kind: 'SecurityPolicy',
  plural: 'securitypolicies',
  optional: true,
  fields: {
    spec: wholeIfGenerated({
      ...(httpSettings as Record<(typeof HTTP_SETTINGS)[number], Field<object>>),
      targetRef,
      targetRefs: list(targetRef),
      targetSelectors: list(targetSelector),
      mergeType: text,
      authorization: wholeObject({ defaultAction: text, rules }),
    }),
    status: object({ ancestors: readOnlyList(object({ conditions: readOnlyList(condition) })) }),
  },
  filledFields: ['spec.authorization.rules'],
});
export type SecurityPolicy = ObjectOf<typeof SecurityPolicy>;
