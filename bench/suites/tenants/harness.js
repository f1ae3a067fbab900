// Runs one tenant's heavy load at several sizes, and measures what it does to Usher and to another tenant.
import { setTimeout as sleep } from 'node:timers/promises';
import { ref } from '../../../test/support/sandbox/index.js';
import { lastLines } from '../../../src/demo/sandbox/run.ts';
import { ingress } from '../../../test/support/objects.js';
import { number } from '../../report/targets.js';
import { ALLOW, OUTPUT } from '../../rig/job.js';
import { inLanes, mapValues, timed, times } from '../../rig/rounds.js';
import { Usher } from '../../rig/usher.js';

const BYSTANDER_LIST = '203.0.113.0/24';
const BYSTANDER_EVERY_MS = 200;

export const PEAK = 'peak memory';
export const CPU = 'CPU time';
export const STALL = 'longest stall';
export const FAILED = "another tenant's failed writes";
const STALL_CPU = 'longest stall, in CPU time';
const SLOWEST = "another tenant's slowest write";

const MEASURES = {
  [PEAK]: { unit: 'MiB', must: ['≤', 300] },
  [CPU]: { unit: 's' },
  [STALL]: { unit: 'ms', must: ['≤', 250] },
  [STALL_CPU]: { unit: 'ms' },
  [FAILED]: { unit: '', must: ['≤', 0] },
  [SLOWEST]: { unit: 'ms' },
};

export const ingressesOf = (namespace) => `/apis/networking.k8s.io/v1/namespaces/${namespace}/ingresses`;
export const asking = (namespace, name, request) => ingress({ namespace, name, annotations: { [ALLOW]: request } });

export async function newNamespace({ api }, name) {
  await api.apply({ apiVersion: 'v1', ...ref('Namespace', name) });
  return name;
}

/** Creates Ingresses through admission, eight at a time. `check` gets the list of each. */
export function createIngresses({ rig, namespace }, count, requestOf, check = () => undefined) {
  const create = async (index) => {
    const sent = asking(namespace, `web-${index}`, requestOf(index));
    check((await rig.asUser.call('POST', ingressesOf(namespace), sent)).metadata.annotations[OUTPUT], index);
  };
  return inLanes(times(count, Number), create, 8);
}

/** The names of the objects that have an Event with this reason. */
export async function reportedFor({ api }, reason, namespace) {
  const events = await api.list('Event', { namespace, fieldSelector: `reason=${reason}` });
  return new Set(events.map(({ involvedObject }) => involvedObject.name));
}

/**
 * Makes a suite of a load. `title(count)` describes it. `prepare` and `load` get `{ rig, usher, namespace, count }`,
 * with a new Usher for each size. Peak memory covers both; the other measures cover only `load`. `load` and `after` may
 * return values for the load's own `measures`. The size `aimCount` is judged against aims only.
 */
export function tenantSuite({ title, count, aimCount, measures = {}, ...steps }) {
  return {
    sizes: { full: { counts: [count / 10, count, aimCount ?? []].flat() }, quick: { counts: [count / 10] } },

    async run(rig, { counts }) {
      await newNamespace(rig, 'bystander');
      const figures = [];
      for (const size of counts) {
        const values = await runLoad(rig, size, steps);
        const figureOf = ({ unit, must }, name) => ({
          measure: `${title(number(size))}: ${name}`,
          unit,
          samples: { Usher: [values[name]] },
          target: must && { of: 'Usher', [size === aimCount ? 'aim' : 'must']: must },
          ...(size >= count && { load: { title: title(number(size)), name } }),
        });
        figures.push(...Object.values(mapValues({ ...MEASURES, ...measures }, figureOf)));
      }
      return figures;
    },
  };
}

async function runLoad(rig, count, { prepare, load, after }) {
  const usher = new Usher(rig, { measuresStalls: true });
  const scene = { rig, usher, count, namespace: await newNamespace(rig, `tenant-${count}`) };
  await usher.start();
  await prepare?.(scene);
  await usher.idle();

  await usher.longestStall();
  const cpuBefore = usher.cpuSeconds();
  const stopBystander = startBystander(rig, count);
  let own, bystander;
  try {
    own = await load(scene);
  } catch (cause) {
    throw new Error(`the load failed; Usher's log ends with:\n${lastLines(usher.logs())}`, { cause });
  } finally {
    bystander = await stopBystander();
  }
  await usher.idle();
  const stall = await usher.longestStall();
  const values = {
    [PEAK]: usher.peakMiB(),
    [CPU]: usher.cpuSeconds() - cpuBefore,
    [STALL]: stall.clock,
    [STALL_CPU]: stall.cpu,
  };
  Object.assign(values, bystander, own, await after?.(scene));

  await usher.stop();
  for (const kind of ['Ingress', 'Service', 'Event']) await deleteAll(rig, kind, scene.namespace);
  return values;
}

async function deleteAll({ api, asUser }, kind, namespace) {
  await asUser.call('DELETE', await api.pathOf(ref(kind, undefined, namespace)));
}

/** Creates protected Ingresses on a schedule, without waiting for answers. Returns the function that stops it. */
function startBystander({ asUser }, run) {
  const writes = [];
  let [failed, isOver] = [0, false];
  const write = async () => {
    const sent = asking('bystander', `web-${run}-${writes.length}`, BYSTANDER_LIST);
    const stored = await asUser.call('POST', ingressesOf('bystander'), sent).catch(() => undefined);
    if (stored?.metadata.annotations[OUTPUT] !== BYSTANDER_LIST) failed++;
  };
  const writing = (async () => {
    for (; !isOver; await sleep(BYSTANDER_EVERY_MS)) writes.push(timed(write));
  })();
  return async () => {
    isOver = true;
    await writing;
    return { [SLOWEST]: Math.max(...(await Promise.all(writes))), [FAILED]: failed };
  };
}
