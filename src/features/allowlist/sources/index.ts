// The sources of addresses, as a part of the allowlist feature.
import type { Config } from '../../../core/config.ts';
import { controllerFor } from '../../../core/controller.ts';
import { admissionRule, type Feature } from '../../../core/feature.ts';
import type { Kind } from '../../../core/kind.ts';
import { unchanged, type Step } from '../../../core/plan.ts';
import { AddressFeed, ConfigMap } from '../../../kinds/index.ts';
import { previewEdit } from '../report/preview.ts';
import { feeds } from './feeds/index.ts';
import { describeChanges, providerChanges } from './provider-changes.ts';
import { checkProviders } from './provider-check.ts';

/** The kinds that hold addresses. */
export const SOURCE_KINDS: readonly Kind[] = [ConfigMap, AddressFeed];

export function sources({ providersConfigMap }: Config): Feature {
  const holdsProviders = (configMap: ConfigMap | undefined): boolean => configMap?.metadata.name === providersConfigMap;
  const step: Step<ConfigMap> = (configMap, context) =>
    holdsProviders(configMap) ? checkProviders(configMap, context) : unchanged(configMap);
  return {
    resources: [
      { kind: ConfigMap, selectors: [{ name: providersConfigMap }], deletionGraceMs: 5000 },
      ...feeds.resources,
    ],
    controllers: [controllerFor({ name: 'providers', kind: ConfigMap, step }), ...feeds.controllers],
    admission: [
      admissionRule({
        kind: ConfigMap,
        webhooks: ['providers'],
        step,
        seesDeletions: true,
        preview: (edit, context) => (holdsProviders(edit.after ?? edit.before) ? previewEdit(edit, context) : []),
        describeChange(edit, context) {
          const changes = holdsProviders(edit.after ?? edit.before) ? providerChanges(edit, context) : [];
          return changes.length > 0 ? describeChanges(changes) : undefined;
        },
      }),
      ...feeds.admission,
    ],
  };
}
