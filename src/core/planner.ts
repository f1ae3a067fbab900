import { Clock } from './clock.ts';
import type { Config } from './config.ts';
import type { Admission, Context } from './context.ts';
import type { FeatureSet } from './feature-set.ts';
import type { View } from './view.ts';

/** What one process makes all its decisions with. */
export interface Planner {
  config: Config;
  features: FeatureSet;
}

/** The context for one decision. `now` is in milliseconds since 1970. */
export function contextFor({ config }: Planner, view: View, now: number, admission?: Admission): Context {
  return { view, config, clock: new Clock(now), admission };
}
