// The sources of addresses, as a part of the allowlist feature.
import { controllerFor } from '../../../children/controller.ts';
import type { Config } from '../../../core/config.ts';
import { admissionRule, type AdmissionRule, type Feature } from '../../../core/feature.ts';
import type { Kind } from '../../../core/kind.ts';
import { unchanged, type Step } from '../../../core/plan.ts';
import { checkKeys } from '../../../core/unknown-keys.ts';
import { AddressFeed, ConfigMap } from '../../../kinds/index.ts';
import { checkFeed, inheritAddresses } from './feeds.ts';
import { REVOCATIONS_CONFIG_MAP } from './lookup.ts';
import { describeChanges, describeFeedChange, expiredProviders, providerChanges } from './provider-changes.ts';
import { checkProviders } from './provider-check.ts';

/** The kinds that hold addresses. */
export const SOURCE_KINDS: readonly Kind[] = [ConfigMap, AddressFeed];

export function sources({ providersConfigMap }: Config, previewEdit: Required<AdmissionRule>['preview']): Feature {
  const names = [providersConfigMap, REVOCATIONS_CONFIG_MAP];
  const holdsProviders = (configMap: ConfigMap | undefined): boolean => names.includes(configMap?.metadata.name ?? '');
  const step: Step<ConfigMap> = (configMap, context) =>
    holdsProviders(configMap) ? checkProviders(configMap, context) : unchanged(configMap);
  return {
    resources: [
      { kind: ConfigMap, selectors: names.map((name) => ({ name })), deletionGraceMs: 5000 },
      // Uninstalling deletes the feeds, in whatever order the tool likes. The grace period lets the rest of it catch up.
      { kind: AddressFeed, writesStatus: true, deletionGraceMs: 5000, carryOver: inheritAddresses },
    ],
    controllers: [
      controllerFor({ name: 'providers', kind: ConfigMap, step }),
      controllerFor({ name: 'feed', kind: AddressFeed, step: checkFeed }),
    ],
    admission: [
      admissionRule<ConfigMap>({
        kind: ConfigMap,
        webhooks: ['providers'],
        step,
        seesDeletions: true,
        preview: (edit, context) => (holdsProviders(edit.after ?? edit.before) ? previewEdit(edit, context) : []),
        record: {
          concerns: ({ before, after }) => holdsProviders(after ?? before),
          describeChange: (edit, context) => describeChanges(providerChanges(edit, context)),
          mayExpire: holdsProviders,
          describeExpiry: (configMap, since, context) => describeChanges(expiredProviders(configMap, since, context)),
        },
      }),
      admissionRule<AddressFeed>({
        kind: AddressFeed,
        webhooks: ['providers'],
        step: checkKeys,
        seesDeletions: true,
        record: { concerns: () => true, describeChange: describeFeedChange },
      }),
    ],
  };
}
