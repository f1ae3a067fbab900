import { controllerFor } from '../children/controller.ts';
import { FEATURE_NAMES, makesRoutes, type Config, type FeatureName } from '../core/config.ts';
import { FeatureSet } from '../core/feature-set.ts';
import { admissionRule, type Feature } from '../core/feature.ts';
import { Scheme } from '../core/kind.ts';
import { chain, type Step } from '../core/plan.ts';
import type { Planner } from '../core/planner.ts';
import { checkKeys } from '../core/unknown-keys.ts';
import { Namespace, Service } from '../kinds/index.ts';
import { allowlist, checkNamespace, checkVia } from './allowlist/index.ts';
import { appsFeature } from './apps/index.ts';
import { endpointsFeature } from './endpoints/index.ts';
import { podsFeature } from './pods/index.ts';
import { checkReservedHosts, racesForHost, ROUTE_OBJECT_KINDS, routesFeature } from './routes/index.ts';
import { planService } from './service.ts';

/** Every feature, by the name that `--features` knows it by. */
export const FEATURES: Readonly<Record<FeatureName, (config: Config) => Feature>> = {
  allowlist,
  pods: podsFeature,
  routes: routesFeature,
  apps: appsFeature,
  endpoints: endpointsFeature,
};

/** The part that runs whichever features are enabled: the plans for the two kinds that several of them share. */
export function sharedPart(config: Config): Feature {
  const steps: Step<Namespace>[] = config.features.has('allowlist')
    ? [checkKeys, checkNamespace, checkVia]
    : [checkKeys];
  if (makesRoutes(config)) steps.push(checkReservedHosts);
  const planNamespace: Step<Namespace> = (namespace, context) => chain(namespace, context, steps);
  const childKinds = makesRoutes(config) ? ROUTE_OBJECT_KINDS : [];
  return {
    resources: [{ kind: Namespace }, { kind: Service }],
    controllers: [
      controllerFor({ name: 'namespace', kind: Namespace, step: planNamespace }),
      controllerFor({ name: 'service', kind: Service, childKinds, step: planService }),
    ],
    admission: [
      admissionRule({ kind: Service, webhooks: ['advice'], step: planService }),
      admissionRule({ kind: Namespace, webhooks: [], step: planNamespace }),
    ],
    admitOtherKinds: checkKeys,
    mustWait: makesRoutes(config) ? racesForHost : undefined,
  };
}

/** A planner with the features that the config enables. */
export function plannerFor(config: Config): Planner {
  return { config, features: featuresFor(config) };
}

function featuresFor(config: Config): FeatureSet {
  const shared = sharedPart(config);
  const all = FEATURE_NAMES.map((name) => ({ name, feature: FEATURES[name](config) }));
  const enabled = all.filter(({ name }) => config.features.has(name)).map(({ feature }) => feature);
  const declarations = [shared, ...all.map(({ feature }) => feature)].flatMap((each) => [
    ...each.resources,
    ...each.admission,
  ]);
  return new FeatureSet([shared, ...enabled], new Scheme(declarations.map(({ kind }) => kind)));
}
