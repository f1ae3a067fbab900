import { expect, test } from 'vitest';
import { readManifests } from '../../../src/render/manifests.ts';
import { simulate } from '../../../src/render/simulate.ts';
import { ALLOW, httpRoute, NGINX, PRIVATE } from '../../support/allowlist.js';
import { usher } from '../../support/command.js';
import { configWith, plannerOf } from '../../support/config.js';
import { namespaceNamed } from '../../support/memory-cluster.js';
import { ingress, pod } from '../../support/objects.js';

const render = (objects, ...args) =>
  usher(['render', '-o', 'json', '-f', '-', ...args], { stdin: JSON.stringify(objects) });
const read = (object) => readManifests('app.json', JSON.stringify(object)).manifests;
const workload = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'app' }, spec });
const template = (annotations) => ({ metadata: { annotations }, spec: pod().spec });

function findingsFor(object) {
  const { objects, findings } = simulate(read(object), plannerOf(configWith()));
  expect(objects).toMatchObject([object]);
  return findings.map(({ subject, problem }) => `${subject}: ${problem.reason}`);
}

test('--strict fails on a misspelt key, and still prints the objects', async () => {
  const typo = [ingress({ annotations: { 'kube-usher.io/dialet': 'alb' } })];
  const lenient = await render(typo);
  expect(lenient).toMatchObject({ code: 0, stderr: expect.stringContaining('UnknownKey') });
  expect(await render(typo, '--strict')).toMatchObject({ code: 1, stdout: lenient.stdout, stderr: lenient.stderr });
});

test('a line end or an escape in a name stays on the line of its warning', async () => {
  const { stderr } = await render([ingress({ name: 'a\nb\x1b[2J', annotations: { 'kube-usher.io/dialet': 'alb' } })]);
  expect(stderr).toMatch(/^Warning: Ingress default\/a\\nb\\u001b\[2J: UnknownKey[ -~]+\n$/);
});

test('--default-namespace puts an object into its private Namespace', async () => {
  const staging = namespaceNamed('staging', { labels: PRIVATE, annotations: { [ALLOW]: '198.51.100.0/24' } });
  const objects = [staging, ingress(), ingress({ namespace: 'shop' })];
  const { code, stdout } = await render(objects, '--default-namespace', 'staging', '--strict');
  const placed = JSON.parse(stdout).items.map(({ metadata }) => [metadata.namespace, metadata.annotations?.[NGINX]]);
  expect([code, ...placed]).toEqual([0, [undefined, undefined], ['staging', '198.51.100.0/24'], ['shop', undefined]]);
});

test.each([
  ['apps/v1', 'Deployment', (each) => ({ template: each })],
  ['batch/v1', 'CronJob', (each) => ({ jobTemplate: { spec: { template: each } } })],
  ['agones.dev/v1', 'Fleet', (each) => ({ template: { spec: { template: each } } })],
  ['agones.dev/v1', 'GameServer', (each) => ({ template: each })],
])("the pod template of a %s %s gets a pod's warnings, and generates nothing", (apiVersion, kind, specWith) => {
  const having = (annotations) => workload(apiVersion, kind, specWith(template(annotations)));
  const subject = `the pod template of ${kind} default/app`;
  expect(findingsFor(having({}))).toEqual([]);
  expect(findingsFor(having({ synth: 'm1' }))).toEqual([]);
  expect(findingsFor(having({ synth: 'm1', 'kube-usher.io/alow': 'office' }))).toEqual([`${subject}: UnknownKey`]);
  expect(findingsFor(having({ synth: 'not an id' }))).toEqual([`${subject}: InvalidId`]);
  expect(() => read(having({ 'kube-usher.io/port': 80 }))).toThrow(/annotations.kube-usher.io\/port: must be text/);
});

test("a Fleet's pod is checked as allocated, with its GameServer's ports and annotations", () => {
  const fleet = (port) =>
    workload('agones.dev/v1', 'Fleet', {
      template: {
        metadata: { annotations: { 'kube-usher.io/target-port': port } },
        spec: {
          ports: [{ name: 'game', containerPort: 7654, protocol: 'TCP' }],
          template: { spec: { containers: [{ name: 'server' }] } },
        },
      },
    });
  expect(findingsFor(fleet('game'))).toEqual([]);
  expect(findingsFor(fleet('gaem'))).toEqual([expect.stringMatching(/^the pod template of Fleet default\/app: /)]);
});

test.each([
  ['an Ingress', ingress({ spec: { defaultBackend: { service: { name: 'web', port: { number: '80' } } } } })],
  ['a rule', JSON.parse(JSON.stringify(ingress()).replace('{"name":"http"}', '{"number":"80"}'))],
  ['an HTTPRoute', httpRoute({ spec: { rules: [{ backendRefs: [{ name: 'web', port: '80' }] }] } })],
])('a backend port in quotes is refused in %s', (_, object) => {
  expect(() => read(object)).toThrow(/^app.json:1: spec\..*(port|number): must be a whole number/);
});

test.each([
  [{ containerPort: 7654 }, ['CannotProtect']],
  [{ portPolicy: 'Passthrough' }, ['CannotProtect']],
  [{ portPolicy: 'None', containerPort: 7654 }, []],
])('a Fleet with a list and the port %j has the problems %j', (port, reasons) => {
  const annotations = {
    'kube-usher.io/route': 'ingress',
    'kube-usher.io/ingress-class': 'nginx',
    'kube-usher.io/allow': '192.0.2.1',
  };
  const spec = {
    ports: [{ name: 'game', protocol: 'TCP', ...port }],
    template: { metadata: { annotations }, spec: { containers: [{ name: 'server' }] } },
  };
  expect(findingsFor(workload('agones.dev/v1', 'Fleet', { template: { spec } }))).toEqual(
    reasons.map((reason) => `the pod template of Fleet default/app: ${reason}`),
  );
});
