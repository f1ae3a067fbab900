import { controllerFor } from '../../children/controller.ts';
import { admissionRule, GENERATE, type Feature } from '../../core/feature.ts';
import { AppConfig } from '../../kinds/index.ts';
import { ROUTE_RESOURCES } from '../routes/index.ts';
import { APP_CHILD_KINDS, planApp } from './plan.ts';

/** Services, an Ingress and NetworkPolicies from an app config. */
export function appsFeature(): Feature {
  return {
    resources: [
      ...ROUTE_RESOURCES,
      { kind: AppConfig, writesStatus: true },
      ...APP_CHILD_KINDS.map((kind) => ({ kind, verbs: GENERATE })),
    ],
    controllers: [controllerFor({ name: 'app', kind: AppConfig, childKinds: APP_CHILD_KINDS, step: planApp })],
    admission: [admissionRule({ kind: AppConfig, webhooks: ['advice'], step: planApp, neverRefuses: true })],
  };
}
