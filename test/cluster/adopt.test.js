import { beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { parseManifests, ref } from '../support/sandbox/index.js';
import { ingressClasses } from '../support/allowlist.js';
import { kubeconfigOfAuditor } from '../support/auditor.js';
import { usher } from '../support/command.js';
import { eventually, ingress, providers, service, useCluster } from '../support/index.js';

const cluster = useCluster({ controllerManager: false, crds: ['traefik'], traefik: ['nginx', 'ingress', 'crd'] });

const ALLOW = 'kube-usher.io/allow';
const PROVIDERS = ref('ConfigMap', 'dmz-controller', 'kube-usher');
const ADOPTING = ['--server-side', '--field-manager', 'usher-adopt'];
const KEYS = {
  nginx: 'nginx.ingress.kubernetes.io/whitelist-source-range',
  haproxytech: 'haproxy.org/allow-list',
  'haproxy-ingress': 'haproxy-ingress.github.io/allowlist-source-range',
  alb: 'alb.ingress.kubernetes.io/inbound-cidrs',
  apisix: 'k8s.apisix.apache.org/allowlist-source-range',
};

let auditorsKubeconfig;
const adopt = (...args) => usher(['adopt', '--kubeconfig', auditorsKubeconfig, ...args]);
const asList = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
async function apply(text, flags = []) {
  const { code, stderr } = await cluster.kubectl(['apply', ...flags, '-f', '-'], text);
  expect(code, stderr).toBe(0);
}

/** One hand-written list in every dialect. Each has `office`, the entry `shared`, and `own` with a number of its own. */
function handWritten(namespace, net) {
  const list = (n) => ['127.0.0.2/32', `10.${net}.0.0/24`, `10.${net}.1.${n}/32`];
  const annotated = (name, key, n, className = name, more = {}) =>
    ingress({ namespace, name, className, labels: { team: 'a' }, annotations: { [key]: list(n).join(', '), ...more } });
  const middlewares = { 'traefik.ingress.kubernetes.io/router.middlewares': `${namespace}-staff@kubernetescrd` };
  return [
    ...Object.entries(KEYS).map(([name, key], n) => annotated(name, key, n, name, { note: 'kept' })),
    annotated('legacy', 'ingress.kubernetes.io/whitelist-source-range', 5, 'other', {
      'kube-usher.io/dialect': 'legacy',
    }),
    service({ namespace, name: 'lb', spec: { type: 'LoadBalancer', loadBalancerSourceRanges: list(6) } }),
    {
      apiVersion: 'traefik.io/v1alpha1',
      kind: 'Middleware',
      metadata: { namespace, name: 'staff' },
      spec: { ipAllowList: { sourceRange: list(7), rejectStatusCode: 403 } },
    },
    ingress({ namespace, name: 'traefik', className: 'traefik', annotations: middlewares }),
  ];
}

/** All that users wrote on the objects, with each list as a set. */
async function contentOf(objects) {
  const stored = await Promise.all(objects.map((object) => cluster.api.get(object)));
  const isBookkeeping = /^(kubectl\.kubernetes\.io\/|kube-usher\.io\/(allow|managed-keys|adopted|adopted-lists)$)/;
  return JSON.parse(
    JSON.stringify(stored.map(({ metadata: { labels, annotations = {} }, spec }) => ({ labels, annotations, spec }))),
    (key, value) => {
      if (isBookkeeping.test(key)) return undefined;
      return String(value).includes('127.0.0.2/32') ? String(value).split(/, ?/).sort().join() : value;
    },
  );
}

beforeAll(async () => {
  auditorsKubeconfig = await kubeconfigOfAuditor(cluster.sandbox);
  for (const each of ingressClasses()) await cluster.api.apply(each);
  await apply(asList([providers({ office: '# Floor 2\n127.0.0.2\n', _revoked: '192.0.2.7 # kept' })]));
});

test.for([
  ['as usher-adopt', [], ADOPTING, 1],
  ['as usher-adopt over a server-side apply', ['--server-side'], ADOPTING, 2],
  ['by a plain apply', [], [], 3],
  ['by a server-side apply of the same manager', ['--server-side'], ['--server-side'], 4],
])('applied %s, every dialect keeps its addresses, and so does a rollback', async ([, first, second, net]) => {
  const { api } = cluster;
  const namespace = await cluster.namespace();
  const objects = handWritten(namespace, net);
  await apply(asList(objects), first);
  const [before, { data }] = [await contentOf(objects), await api.get(PROVIDERS)];

  const { code, stdout, stderr } = await adopt('--only-namespace', namespace);
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('8 of 8 hand-written lists') });
  expect(await api.get(PROVIDERS)).toHaveProperty('data', data);
  await apply(stdout, second);
  await cluster.idle();

  const [name] = /shared-\w+/.exec(stderr);
  expect((await api.get(PROVIDERS)).data).toEqual({ ...data, [name]: expect.stringContaining(`10.${net}.0.0/24`) });
  const holders = objects.slice(0, -1);
  const requests = await Promise.all(holders.map(async (each) => (await api.get(each)).metadata.annotations[ALLOW]));
  expect(requests).toEqual(holders.map((_, n) => `office, ${name}, 10.${net}.1.${n}/32`));
  expect(await contentOf(objects)).toEqual(before);
  expect(await adopt('--only-namespace', namespace)).toMatchObject({ code: 0, stdout: '' });

  for (const each of holders) await api.patch(each, { metadata: { annotations: { [ALLOW]: null } } });
  await cluster.idle();
  expect(await contentOf(objects)).toEqual(before);
});

test('through Traefik, adopted lists admit whom they did, and then follow the provider', async ({ skip }) => {
  skip(!inject('binaries').traefik || process.platform !== 'linux', 'needs Traefik and several loopback addresses');
  const { api, traefik } = cluster;
  const namespace = await cluster.namespace();
  const objects = handWritten(namespace, 5).filter(({ metadata }) => /nginx|staff|traefik/.test(metadata.name));
  await apply(asList([...objects, traefik.backend('web', namespace)]));
  const expectStatuses = (...expected) =>
    eventually(async () => {
      for (const host of ['nginx', 'traefik'].map((name) => `${name}.${namespace}.test`)) {
        const answers = await Promise.all(['127.0.0.2', '127.0.0.3'].map((from) => traefik.probe({ host, from })));
        expect(answers.map(({ status }) => status)).toEqual(expected);
      }
    });
  await expectStatuses(200, 403);
  await apply((await adopt('--only-namespace', namespace)).stdout, ADOPTING);
  await cluster.idle();
  await expectStatuses(200, 403);
  const { office } = (await api.get(PROVIDERS)).data;
  onTestFinished(async () => {
    await api.patch(PROVIDERS, { data: { office } });
    await cluster.idle();
  });
  await api.patch(PROVIDERS, { data: { office: '127.0.0.3' } });
  await expectStatuses(403, 200);
});

test('the output holds an edit made since the last apply, and no field that another manager applied', async () => {
  const namespace = await cluster.namespace();
  const [edited, synced] = ['edited', 'synced'].map((name) =>
    ingress({ namespace, name, annotations: { [KEYS.nginx]: '10.9.0.1' } }),
  );
  await apply(asList([edited]));
  await cluster.api.patch(edited, { metadata: { annotations: { [KEYS.nginx]: '10.9.0.2' } } });
  await cluster.api.apply(synced, { fieldManager: 'flux' });
  const [first, second] = parseManifests((await adopt('--only-namespace', namespace)).stdout);
  expect(first.metadata.annotations).toMatchObject({ [KEYS.nginx]: '10.9.0.2', [ALLOW]: '10.9.0.2/32' });
  const { uid, resourceVersion } = (await cluster.api.get(synced)).metadata;
  expect(second).toEqual({
    ...ref('Ingress', 'synced', namespace),
    apiVersion: synced.apiVersion,
    metadata: { name: 'synced', namespace, uid, resourceVersion, annotations: { [ALLOW]: '10.9.0.1/32' } },
  });
});

test.for([[ADOPTING], [[]]])('after an apply with %j, a deploy still removes what it leaves out', async ([flags]) => {
  const namespace = await cluster.namespace();
  await apply(asList([ingress({ namespace, annotations: { [KEYS.nginx]: '10.8.0.1', note: 'old' } })]));
  await apply((await adopt('--only-namespace', namespace)).stdout, flags);

  const next = ingress({ namespace, annotations: { [ALLOW]: '10.8.0.1/32' } });
  await apply(asList([next]));
  const { annotations } = (await cluster.api.get(next)).metadata;
  expect(annotations).not.toHaveProperty('note');
  expect(annotations[KEYS.nginx]).toBe('10.8.0.1/32');
});

test('with -f it needs no cluster, prints whole manifests, and adds no provider that it was not shown', async () => {
  const objects = ['a', 'b'].map((name) => ingress({ name, annotations: { [KEYS.nginx]: '10.0.0.1,10.0.0.2' } }));
  const withRequest = (request) =>
    objects.map((each) => ({
      ...each,
      metadata: { ...each.metadata, annotations: { ...each.metadata.annotations, [ALLOW]: request } },
    }));
  const fromFiles = (items, ...args) => usher(['adopt', '-f', '-', ...args], { stdin: asList(items) });

  const alone = await fromFiles(objects);
  expect(parseManifests(alone.stdout)).toEqual(withRequest('10.0.0.1/32, 10.0.0.2/32'));
  expect(alone.stderr).toMatch(
    /is not among the files.*\nCould be a provider, on 2 objects: 10.0.0.1\/32, 10.0.0.2\/32\n/,
  );

  const given = [providers({ other: '192.0.2.1' }), providers({ lab: '10.0.0.1' }, 'shop'), ...objects];
  const { stdout } = await fromFiles(given, '--default-namespace', 'shop');
  const [name] = /shared-\w+/.exec(stdout);
  expect(parseManifests(stdout)).toEqual([
    providers({ other: '192.0.2.1', [name]: expect.stringContaining('10.0.0.2/32') }),
    ...withRequest(`lab, ${name}`),
  ]);
  expect((await fromFiles(given, '--no-new-providers')).stdout).not.toContain('ConfigMap');
});

test('--only-namespace takes several namespaces, and a misspelt one is an error', async () => {
  const items = ['a', 'b', 'c', 'd'].map((namespace) =>
    ingress({ namespace, annotations: { [KEYS.nginx]: '10.0.0.1' } }),
  );
  const args = ['adopt', '-f', '-', '--only-namespace', 'a,b', '--only-namespace', 'd'];
  const { stdout } = await usher(args, { stdin: asList(items) });
  expect(parseManifests(stdout).map(({ metadata }) => metadata.namespace)).toEqual(['a', 'b', 'd']);
  expect(await adopt('--only-namespace', 'default,defualt')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('there is no Namespace defualt'),
  });
});

test("a cluster that serves Traefik 2's API group gets a warning", async () => {
  const warnings = async () => (await adopt('--only-namespace', 'default')).stderr;
  expect(await warnings()).not.toContain('Traefik 2');
  const version = { name: 'v1alpha1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } };
  await cluster.api.create({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'middlewares.traefik.containo.us' },
    spec: {
      group: 'traefik.containo.us',
      scope: 'Namespaced',
      names: { kind: 'Middleware', plural: 'middlewares' },
      versions: [version],
    },
  });
  await eventually(async () => expect(await warnings()).toContain('the API group of Traefik 2'));
});
