// The chart's privateByDefault, from the audit before the switch to an outage after it.
import { beforeAll, beforeEach, describe, expect, inject, test } from 'vitest';
import { localize } from '../../src/demo/sandbox/localize.ts';
import { ALLOW, EVERYONE, ingressClasses, loadBalancer, MANAGED_KEYS, PRIVATE } from '../support/allowlist.js';
import { solver, solverService, TRAEFIK } from '../support/allowlist.js';
import { eventually, pod, providers, ref, service, useCluster, usher } from '../support/index.js';
import { applyAll } from '../support/sandbox/index.js';
import { answers, HOME, OFFICE, ROUTES, STRANGER, strangerSees } from '../support/sites.js';
import { helm, podOf, render } from '../unit/install/chart.js';

const cluster = useCluster({ crds: ['traefik'], traefik: ['ingress', 'crd'], controllerManager: false });
const canRun = Boolean(helm && inject('binaries').traefik);

const PUBLIC = { 'kube-usher.io/private': 'false' };
const FLAGS = ['--private-by-default=office', '--private-except=edge,vault'];
const [CLOSED, OPEN] = [{ [OFFICE]: 200, [STRANGER]: 403 }, { [STRANGER]: 200 }];

const siteOf = (namespace) => ({ host: `web.${namespace}.test` });
const routeIn = (namespace, more) => ROUTES.Ingress({ namespace, ...siteOf(namespace), ...more });
const optOut = (name) => cluster.api.patch(ref('Namespace', name), { metadata: { labels: PUBLIC } });
const command = (...args) => usher([...args, '--kubeconfig', cluster.sandbox.kubeconfig]);

/** A Namespace, a backend and a route, in one `kubectl apply`. */
function applySite(name, metadata) {
  const home = { apiVersion: 'v1', kind: 'Namespace', metadata: { name, ...metadata } };
  const items = [home, cluster.traefik.backend('web', name), routeIn(name)];
  return cluster.kubectl(['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
}

async function audit(...flags) {
  const { objects } = JSON.parse((await command('audit', '-o', 'json', ...flags)).stdout);
  return Object.fromEntries(objects.map((row) => [`${row.namespace}/${row.name}`, `${row.state}: ${row.notes}`]));
}

async function expectNeverOpen(names) {
  const recorder = await cluster.record('Ingress');
  for (const name of names) {
    const seen = await strangerSees(cluster, siteOf(name), async () => {
      await eventually(async () => expect(await applySite(name)).toMatchObject({ code: 0 }));
      await answers(cluster, siteOf(name), CLOSED);
    });
    expect(seen).not.toContain(200);
  }
  await cluster.idle();
  const versions = (await recorder.versions()).filter(({ metadata }) => names.includes(metadata.namespace));
  expect(new Set(versions.map(({ metadata }) => metadata.namespace))).toEqual(new Set(names));
  for (const { metadata } of versions) expect(metadata.annotations[TRAEFIK]).toContain('usher-allow-');
}

/** Applies the chart with the default on, but for its Deployment. */
async function upgradeChart() {
  const { secret, authority } = cluster.installation;
  const privateByDefault = { enabled: true, allow: 'office', except: ['edge', 'vault'] };
  const chart = render({ privateByDefault, webhook: { pathSecret: secret } });
  expect(podOf(chart).containers[0].args).toEqual(expect.arrayContaining(FLAGS));
  await applyAll(cluster.api, localize(chart, cluster.usher.ports.webhook, authority.cert));
  // The API server takes a moment to load the selectors.
  const nodePort = service({ name: 'canary', spec: { type: 'NodePort' } });
  await eventually(() => expect(cluster.api.create(nodePort, { dryRun: true })).rejects.toThrow('NotProtected'));
}

beforeEach(({ skip }) => skip(!canRun, 'this needs helm and Traefik'));

beforeAll(async () => {
  if (!canRun) return;
  await applyAll(cluster.api, [...ingressClasses(), providers({ office: OFFICE, home: HOME })]);
  const vault = { labels: PRIVATE, annotations: { [ALLOW]: 'home' } };
  for (const [name, metadata] of [['wiki'], ['shop'], ['edge'], ['vault', vault]])
    await eventually(async () => expect(await applySite(name, metadata)).toMatchObject({ code: 0 }));
  await applyAll(cluster.api, [
    loadBalancer({ name: 'traefik', namespace: 'edge' }),
    loadBalancer({ name: 'dns', namespace: 'kube-system' }),
    service({ name: 'debug', namespace: 'wiki', spec: { type: 'NodePort' } }),
  ]);
  await cluster.idle();
});

async function rollOut() {
  const wouldClose = expect.stringMatching(/^out-of-step: open now, and would close to all but "office"/);
  expect(await audit('--private-by-default', 'office')).toEqual({
    'wiki/web': wouldClose,
    'shop/web': wouldClose,
    'edge/web': wouldClose,
    'edge/traefik': expect.stringMatching(/would close .* ingress controller's, so would every route behind it/),
    'wiki/debug': expect.stringMatching(/^public: NotProtected/),
    'kube-system/dns': expect.stringMatching(/^public/),
    'vault/web': 'protected: ',
  });

  await optOut('shop');
  const staged = Object.entries(await audit(...FLAGS)).filter(([, state]) => state.startsWith('out-of-step'));
  expect(staged.map(([name]) => name)).toEqual(['wiki/web']);
  await answers(cluster, siteOf('wiki'), OPEN);

  // The replica that runs now lacks the flags, as the old ones do during a roll-out.
  await upgradeChart();
  await expectNeverOpen(['early']);
  await answers(cluster, siteOf('wiki'), CLOSED);
  expect(await cluster.writesDuring(() => cluster.usher.restart({ args: FLAGS }))).toEqual([]);
}

let rolledOut;
/** The roll-out happens once, for whichever test comes first. */
const switchOn = () => (rolledOut ??= rollOut());

test('a roll-out from the audit to the switch leaves no new Namespace open', { timeout: 120_000 }, switchOn);

describe.runIf(canRun)('once it is on', () => {
  beforeAll(switchOn);

  test('a Namespace and its route in one kubectl apply are never open', () => expectNeverOpen(['new-1', 'new-2']));

  test('the commands take the default from the leader', async () => {
    await eventually(async () =>
      expect(await audit()).toMatchObject({
        'wiki/web': 'protected: ',
        'shop/web': 'public: ',
        'edge/web': 'public: ',
        'edge/traefik': expect.stringMatching(/^public/),
      }),
    );
    for (const name of ['shop', 'edge']) await answers(cluster, siteOf(name), OPEN);
    expect((await command('revoke', OFFICE)).stdout).toContain('wiki');
    await answers(cluster, siteOf('wiki'), { [OFFICE]: 403 });
    await command('revoke', '--undo', OFFICE);
    await answers(cluster, siteOf('wiki'), CLOSED);
  });

  test("a Namespace's own request wins, and its opt-out is previewed", async () => {
    await eventually(async () =>
      expect(await applySite('own', { annotations: { [ALLOW]: 'home' } })).toMatchObject({ code: 0 }),
    );
    await answers(cluster, siteOf('own'), { [HOME]: 200, [OFFICE]: 403 });
    await cluster.idle();
    const { warnings } = await optOut('own');
    expect(warnings.join()).toMatch(/NowPublic.*own\/web/);
    await answers(cluster, siteOf('own'), OPEN);
  });

  test('while Usher is down nothing opens, and the cluster can start', async ({ onTestFinished }) => {
    // Usher comes back from the outage without the flags.
    onTestFinished(() => cluster.usher.restart({ args: FLAGS }));
    const limited = await cluster.namespace({ annotations: { 'kube-usher.io/allow-at-most': 'office' } });
    await cluster.api.create(routeIn(limited, { annotations: { [ALLOW]: EVERYONE } }));
    await cluster.api.create(cluster.traefik.backend('web', limited));
    await answers(cluster, siteOf(limited), CLOSED);

    await cluster.whileUsherIsDown(async () => {
      await eventually(async () =>
        expect((await applySite('late')).stderr).toContain('failed calling webhook "private.kube-usher.io"'),
      );
      expect(await cluster.api.list('Ingress', { namespace: 'late' })).toEqual([]);
      await expect(cluster.api.create(loadBalancer({ namespace: 'late' }))).rejects.toThrow('"private.kube-usher.io"');
      await expect(cluster.api.create(routeIn('vault', { name: 'more' }))).rejects.toThrow('"private-excepted.');
      await expect(cluster.api.create(solverService({ namespace: limited }))).rejects.toThrow('kube-usher-limits');
      const status = { metadata: { annotations: { [TRAEFIK]: null, [MANAGED_KEYS]: null } } };
      await expect(cluster.api.patch(routeIn('wiki'), status, { subresource: 'status' })).rejects.toThrow('cannot be');
      await answers(cluster, siteOf('wiki'), CLOSED);

      await cluster.namespace({ annotations: { [ALLOW]: 'home' } });
      await applyAll(cluster.api, [
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: 'late' } },
        pod({ namespace: 'late' }),
        service({ name: 'internal', namespace: 'late' }),
        solver({ name: 'solver', namespace: 'late' }),
        solverService({ name: 'solver', namespace: 'late' }),
        ...['kube-system', 'kube-usher', 'edge', 'shop'].map((namespace) => loadBalancer({ name: 'more', namespace })),
      ]);
    });
  });
});
