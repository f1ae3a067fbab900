import { anything, boolean, list, object, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

export const KongPlugin = defineKind({
  apiVersion: 'configuration.konghq.com/v1',
  kind: 'KongPlugin',
  plural: 'kongplugins',
  optional: true,
  fields: {
    plugin: text,
    disabled: boolean,
    protocols: list(text),
    // Each plugin has a configuration of its own, in which `allow` may be anything. The rest can hold secrets.
    config: object({ allow: anything }),
    configFrom: anything,
    configPatches: list(object({ path: text })),
  },
});
export type KongPlugin = ObjectOf<typeof KongPlugin>;

/** Only their annotations matter, which can name plugins. */
const consumer = { optional: true, fields: {} };
export const KongConsumer = defineKind({
  ...consumer,
  apiVersion: 'configuration.konghq.com/v1',
  kind: 'KongConsumer',
  plural: 'kongconsumers',
});
export const KongConsumerGroup = defineKind({
  ...consumer,
  apiVersion: 'configuration.konghq.com/v1beta1',
  kind: 'KongConsumerGroup',
  plural: 'kongconsumergroups',
});
