import { controllerFor } from '../../children/controller.ts';
import { admissionRule, GENERATE, type Feature } from '../../core/feature.ts';
import { USHER } from '../../core/keys.ts';
import { Service } from '../../kinds/index.ts';
import { checkCopy, COPY_KINDS, planCopy } from './plan.ts';
import { SLICE_MANAGER } from './slices.ts';

/** Copies of one Service's endpoints on another. */
export function endpointsFeature(): Feature {
  const selectors = [{ labels: { [SLICE_MANAGER]: USHER } }];
  return {
    resources: COPY_KINDS.map((kind) => ({ kind, selectors, verbs: GENERATE })),
    // This is apart from the controller `service`, so that a list never waits for a watch of endpoints.
    controllers: [controllerFor({ name: 'copy', kind: Service, childKinds: COPY_KINDS, step: planCopy })],
    admission: [admissionRule({ kind: Service, webhooks: [], step: checkCopy })],
  };
}
