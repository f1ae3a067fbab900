// `usher render` beside `kyverno apply`, and whether its time is in line with its input.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { fromCondaForge } from '../../src/demo/sandbox/binaries/conda.ts';
import { isolatedEnv } from '../../src/demo/sandbox/daemon.ts';
import { mustRun, packagePath, parseManifests } from '../../test/support/sandbox/index.js';
import { ingressClass } from '../../test/support/objects.js';
import { number } from '../report/targets.js';
import { askingIngress, checkIngress, listAt, providersAt } from '../rig/job.js';
import { interleave, timed, times } from '../rig/rounds.js';
import { onOwnGateway } from './tenants/disruptions.js';

const KYVERNO = 'kyverno-cli=1.17.1';

const toYaml = (objects) => objects.map((object) => dump(object)).join('---\n');

/** Each gives the manifests for a count, and checks what was printed for them. */
const GROWING_INPUTS = {
  'routes, each on its own gateway': {
    count: 1000,
    make: (count) => times(count, (index) => onOwnGateway('default', index)),
    countIn: (objects) => objects.filter(({ kind }) => kind === 'VirtualService').length,
  },
  'keys in one map': {
    count: 30_000,
    make(count) {
      const data = Object.fromEntries(times(count, (index) => [`key-${index}`, 'value']));
      return [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data }];
    },
    countIn: ([{ data }]) => Object.keys(data).length,
  },
};

export const render = {
  sizes: { full: { count: 2000 }, quick: { count: 200 } },

  async run(rig, settings) {
    const figures = [await besideKyverno(rig, settings)];
    for (const [name, input] of Object.entries(GROWING_INPUTS)) figures.push(await growth(rig, name, input, settings));
    return figures;
  },
};

const usherRender = ({ node }, ...files) =>
  mustRun(node, [packagePath('dist/usher.js'), 'render', ...files.flatMap((file) => ['-f', file])], {
    env: isolatedEnv(),
  });

async function besideKyverno(rig, { rounds, count }) {
  const { workspace } = rig;
  const folder = await fromCondaForge([KYVERNO], { env: process.env, report: console.error });
  if (!folder) throw new Error(`install micromamba, so that the benchmark can get ${KYVERNO}`);
  const sent = times(count, (index) => askingIngress(`web-${index}`));
  const ingresses = workspace.write('ingresses.yaml', toYaml(sent));
  const cluster = workspace.write('cluster.yaml', toYaml([ingressClass(), providersAt(0)]));
  const rules = [{ name: 'fill', values: { providers: { data: providersAt(0).data } } }];
  const values = { apiVersion: 'cli.kyverno.io/v1alpha1', kind: 'Values', policies: [{ name: 'allowlist', rules }] };
  const valuesFile = workspace.write('values.yaml', dump(values));

  const contenders = {
    Usher: () => usherRender(rig, cluster, ingresses),
    async Kyverno() {
      const args = ['apply', packagePath('bench/kyverno-policy.yaml'), '-r', ingresses, '-f', valuesFile];
      const output = await mustRun(join(folder, 'kyverno'), args, { env: isolatedEnv({ KUBECONFIG: '/dev/null' }) });
      // It prints a report between the manifests.
      return output.match(/^apiVersion:[^]*?^---$/gm).join('\n');
    },
  };
  const samples = await interleave(rounds, contenders, async (command) => {
    const { seconds, objects } = await timedOutput(command);
    const printed = new Map(objects.map((object) => [object.metadata.name, object]));
    for (const ingress of sent) checkIngress(printed.get(ingress.metadata.name), ingress, listAt(0));
    return seconds;
  });
  const target = { of: 'Usher', over: 'Kyverno', must: ['≤', 0.4, '2.5 × as fast'], aim: ['≤', 0.2, '5 × as fast'] };
  return { measure: `Rendering ${number(count)} Ingresses offline`, unit: 's', samples, target, publish: 'peers' };
}

async function growth(rig, name, { count, make, countIn }, { rounds }) {
  const sizes = { [number(count / 10)]: count / 10, [number(count)]: count };
  const samples = await interleave(rounds, sizes, async (size) => {
    const file = rig.workspace.write('input.yaml', toYaml(make(size)));
    const { seconds, objects } = await timedOutput(() => usherRender(rig, file));
    assert.equal(countIn(objects), size);
    return seconds;
  });
  const target = { of: number(count), over: number(count / 10), must: ['≤', 10] };
  return { measure: `Rendering ${name}`, unit: 's', samples, target };
}

async function timedOutput(command) {
  let output;
  const seconds = (await timed(async () => (output = await command()))) / 1000;
  return { seconds, objects: parseManifests(output) };
}
