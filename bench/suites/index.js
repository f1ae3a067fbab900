// A suite is `{ sizes: { full, quick }, cluster, run(rig, settings) }`. `run` throws if a result is wrong, and
// otherwise gives figures, which report/targets.js describes.
import { mapValues } from '../rig/rounds.js';
import { burst } from './burst.js';
import { churn } from './churn.js';
import { fanout } from './fanout.js';
import { growth } from './growth.js';
import { inputs } from './inputs.js';
import { latency, plain } from './latency.js';
import { memory } from './memory.js';
import { pods } from './pods.js';
import { quiet } from './quiet.js';
import { ranges } from './ranges.js';
import { render } from './render.js';
import { reviews } from './reviews.js';
import { shapes } from './shapes/index.js';
import { start } from './start.js';
import { gateways, hanging, replaced } from './tenants/disruptions.js';
import { full, lists, pasted, provider, revocations } from './tenants/large-lists.js';
import { unrelated } from './unrelated.js';

const table = { reviews, latency, plain, fanout, pods, memory, start, render, quiet };
const scale = { growth, unrelated, ranges, inputs, burst, shapes };
const tenants = { lists, provider, full, pasted, revocations, hanging, gateways, replaced };

export const SUITES = { ...table, ...scale, ...tenants, churn };
/** `churn` takes ten minutes, so it is in no group. */
export const GROUPS = mapValues({ table, scale, tenants, all: { ...table, ...scale, ...tenants } }, (suites) =>
  Object.keys(suites),
);
