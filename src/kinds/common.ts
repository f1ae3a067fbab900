import { integer, integerOrText, list, map, object, required, text, type ValueOf } from '../core/fields.ts';

export const condition = object({
  type: required(text),
  status: required(text),
  reason: text,
  message: text,
  observedGeneration: integer,
  lastTransitionTime: text,
});
export type Condition = ValueOf<typeof condition>;

export const labelSelectorFields = {
  matchLabels: map(text),
  matchExpressions: list(object({ key: required(text), operator: required(text), values: list(text) })),
};
const labelSelector = object(labelSelectorFields);
export type LabelSelector = ValueOf<typeof labelSelector>;

/** The namespaces whose objects may attach to another, or that a policy reaches into. */
export const fromNamespaces = object({ from: text, selector: labelSelector });
export type FromNamespaces = ValueOf<typeof fromNamespaces>;

export const serviceRef = object({ name: text, namespace: text });

/** Where a rule sends requests. Without a kind it is a Service. */
export const backendRefFields = { kind: text, name: text, namespace: text, port: integerOrText };
