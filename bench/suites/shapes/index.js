// Whether an object costs CPU time in line with its size. Each shape is stored at its size and at a tenth of it. A turn
// is an edit of the object, and then an edit of its provider, until Usher has stored the new list and come to rest.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { applyAll, waitFor } from '../../../test/support/sandbox/index.js';
import { CLASSES, tenDot } from '../../../test/support/allowlist.js';
import { installCrds } from '../../../test/support/crds.js';
import { ENVOY, gatewayClass, ISTIO } from '../../../test/support/gateways.js';
import { ingressClass, providers } from '../../../test/support/objects.js';
import { inLanes, timed } from '../../rig/rounds.js';
import { Usher } from '../../rig/usher.js';
import { newNamespace } from '../tenants/harness.js';
import { SHAPES } from './shapes.js';

export const [TENTH, WHOLE] = ['A tenth', 'Whole'];
export const [SHAPE_CPU, SHAPE_STALL] = ['CPU time', 'longest stall'];
/** A shape is given up once Usher has used this much CPU time on it. */
const CPU_SECONDS = 20;

export const shapes = {
  sizes: { full: {}, quick: {} },

  async run(rig, { rounds, shape: wanted = '' }) {
    const chosen = SHAPES.filter(({ title }) => title.toLowerCase().includes(wanted.toLowerCase()));
    assert.ok(
      chosen.length > 0,
      `no shape has "${wanted}" in its title:\n${SHAPES.map(({ title }) => title).join('\n')}`,
    );
    await installCrds(rig.api, ['traefik', 'gateway-api', 'envoy-gateway', 'istio', 'contour', 'openshift']);
    await newNamespace(rig, 'istio-system');
    await applyAll(rig.api, [
      ingressClass({ name: 'traefik', controller: CLASSES.traefik[0] }),
      gatewayClass('traefik', 'traefik.io/gateway-controller'),
      gatewayClass('envoy', ENVOY),
      gatewayClass('istio', ISTIO),
    ]);
    const usher = new Usher(rig, { measuresStalls: true });
    await usher.start();

    const figures = [];
    for (const shape of chosen) {
      const milliseconds = await timed(async () =>
        figures.push(...figuresOf(shape, await measure(rig, usher, shape, rounds))),
      );
      console.error(`  ${shape.title}, ${Math.round(milliseconds / 1000)} s`);
    }
    return figures;
  },
};

function figuresOf({ title, size }, result) {
  const figure = (name, unit, samples, target) => ({
    measure: `${title}, ${size / 10} to ${size}: ${name}`,
    unit,
    samples,
    target,
    shape: { title, size, name },
  });
  if (!result) return [figure('given up', '', { Usher: [1] }, { of: 'Usher', must: ['≤', 0] })];
  return [
    figure(SHAPE_CPU, 'ms', result.cpu, { of: WHOLE, over: TENTH, must: ['≤', 12] }),
    figure(
      SHAPE_STALL,
      'ms',
      { Usher: [result.stall.clock], 'In CPU time': [result.stall.cpu] },
      { of: 'Usher', must: ['≤', 250] },
    ),
  ];
}

/** Gives nothing if the shape kept Usher busy for too long. Usher is then replaced, so that the other shapes can run. */
async function measure(rig, usher, shape, rounds) {
  const scenes = { [TENTH]: new Scene(rig, shape, shape.size / 10), [WHOLE]: new Scene(rig, shape, shape.size) };
  const abort = new AbortController();
  const { signal } = abort;
  const turn = async (scene) => {
    const before = usher.exactCpuSeconds();
    await scene.edit(signal);
    await untilAtRest(usher);
    return 1000 * (usher.exactCpuSeconds() - before);
  };
  const work = async () => {
    await usher.longestStall();
    const cpu = { [TENTH]: [], [WHOLE]: [] };
    // Side by side, the small one would pay for the large one's objects. It goes second, so that its code is warm.
    for (const name of [WHOLE, TENTH]) {
      await scenes[name].store(signal);
      await untilAtRest(usher);
      while (cpu[name].length < rounds) cpu[name].push(await turn(scenes[name]));
      await scenes[name].remove();
    }
    return { cpu, stall: await usher.longestStall() };
  };
  const giveUp = async () => {
    const limit = usher.exactCpuSeconds() + CPU_SECONDS;
    while (usher.exactCpuSeconds() < limit) await sleep(250, undefined, { signal });
  };
  const unlessTimedOut = (cause) => {
    if (!/failed calling webhook.*(deadline exceeded|timeout)/i.test(cause.message))
      throw new Error(`${shape.title} failed`, { cause });
  };

  const result = await Promise.race([work().catch(unlessTimedOut), giveUp()]).finally(() => abort.abort());
  if (result) return result;
  await usher.kill();
  for (const scene of Object.values(scenes)) await scene.remove();
  await usher.start();
}

/** Asking for the metrics would cost more CPU time than the smaller shapes do, so this looks from outside. */
async function untilAtRest(usher) {
  let before;
  do {
    before = usher.exactCpuSeconds();
    await sleep(30);
  } while (usher.isRunnable() || usher.exactCpuSeconds() - before > 0.002);
}

/** One shape at one size, in a Namespace of its own. */
class Scene {
  static #made = 0;
  static #addresses = 0;
  #rig;
  #shape;
  #count;
  #namespace = `shape-${++Scene.#made}`;
  #objects;
  #address;

  constructor(rig, shape, count) {
    [this.#rig, this.#shape, this.#count] = [rig, shape, count];
    this.#objects = shape.objects(count, this.#namespace);
  }

  async store(signal) {
    const { api } = this.#rig;
    await newNamespace(this.#rig, this.#namespace);
    await this.#provide();
    const last = this.#objects.at(-1);
    const create = (object) => (signal.throwIfAborted(), api.create(object));
    for (const kind of this.#kinds())
      await inLanes(
        this.#objects.filter((each) => each.kind === kind && each !== last),
        create,
        8,
      );
    await create(last);
    await this.#untilListed(signal);
  }

  async edit(signal) {
    signal.throwIfAborted();
    const edit = { metadata: { annotations: { edited: `${Scene.#addresses}` } } };
    const { warnings } = await this.#rig.api.patch(this.#objects.at(-1), edit);
    assert.doesNotMatch(warnings.join('\n'), /CannotProtect|InvalidRoute|RouteConflict/);
    await this.#provide();
    await this.#untilListed(signal);
  }

  /** Usher removes what it has generated. */
  async remove() {
    const { api, asUser } = this.#rig;
    for (const kind of this.#kinds().reverse()) {
      const { apiVersion } = this.#objects.find((each) => each.kind === kind);
      await asUser.call('DELETE', await api.pathOf({ apiVersion, kind, metadata: { namespace: this.#namespace } }));
    }
  }

  #kinds() {
    return [...new Set(this.#objects.map(({ kind }) => kind))];
  }

  /** Gives the provider an address that no list has had. */
  #provide() {
    this.#address = `${tenDot(++Scene.#addresses)}/32`;
    return this.#rig.api.apply(providers({ team: this.#address }, this.#namespace));
  }

  /** Waits until each of the scene's lists has that address. */
  async #untilListed(signal) {
    const { holder, fieldSelector, lists = () => 1 } = this.#shape;
    const isOurs = new RegExp(`\\b${this.#namespace}\\b`);
    const isListed = async () => {
      if (signal.aborted) return true;
      // A VirtualService's policy is in another namespace.
      const namespace = holder === 'AuthorizationPolicy' ? undefined : this.#namespace;
      const stored = await this.#rig.api.list(holder, { namespace, fieldSelector });
      const ours = stored.map((each) => JSON.stringify(each)).filter((text) => isOurs.test(text));
      return ours.length >= lists(this.#count) && ours.every((text) => text.includes(this.#address));
    };
    await waitFor(`the list in each ${holder} of ${this.#namespace}`, isListed, { interval: 20 });
  }
}
