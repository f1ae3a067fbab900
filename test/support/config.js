import { Command } from 'commander';
import { configFlags, configFrom } from '../../src/cli/flags.ts';
import { memoized } from '../../src/core/maps.ts';
import { contextFor } from '../../src/core/planner.ts';
import { plannerFor } from '../../src/features/index.ts';

/** The time of every plan in a unit test, unless the test says otherwise. */
export const NOW = Date.UTC(2026, 0, 1);

/** The config that these flags give, such as `configWith('--default-route', 'ingress')`. */
export function configWith(...args) {
  const command = new Command().exitOverride();
  for (const option of configFlags()) command.addOption(option);
  return configFrom(command.parse(args, { from: 'user' }).opts());
}

const configs = memoized((key) => configWith(...JSON.parse(key)));

/** The same object, and so the same planner, for the same flags. Use `configWith` in a test that sets `USHER_*` variables. */
export const sharedConfigWith = (...args) => configs(JSON.stringify(args));

const planners = new WeakMap();

/** A planner has no state, and costs more to build than most plans. So each config has one. */
export function plannerOf(config) {
  if (!planners.has(config)) planners.set(config, plannerFor(config));
  return planners.get(config);
}

const DEFAULTS = configWith();

/** The context for one plan over this view. */
export function contextOf(view, config = DEFAULTS, now = NOW) {
  return contextFor(plannerOf(config), view, now);
}

/** The verdict of the features that the context's config enables. */
export function admit(object, context) {
  return plannerOf(context.config).features.admit(object, context);
}
