import { beforeEach, expect, inject, test } from 'vitest';
import { ref } from '../support/sandbox/index.js';
import { kubeconfigOfAuditor } from '../support/auditor.js';
import { usher } from '../support/command.js';
import { eventually, ingress, ingressClass, providers, useCluster } from '../support/index.js';

const cluster = useCluster({ controllerManager: false, traefik: ['nginx'] });

const NGINX = 'nginx.ingress.kubernetes.io/whitelist-source-range';
const PROVIDERS = ref('ConfigMap', 'dmz-controller', 'kube-usher');
const REVOCATIONS = ref('ConfigMap', 'kube-usher-revoked', 'kube-usher');
const revoke = (args, env) => usher(['revoke', ...args, '--kubeconfig', cluster.sandbox.kubeconfig], { env });
const dataNow = async () => (await cluster.api.get(REVOCATIONS)).data;
const listOn = async (name) => (await cluster.api.get(ref('Ingress', name, 'default'))).metadata.annotations[NGINX];
const create = (name, annotations) => cluster.api.create(ingress({ name, host: `${name}.test`, annotations }));

const empty = (configMap) => ({ apiVersion: 'v1', ...configMap, data: { _revoked: '' } });

beforeEach(async () => {
  const { api } = cluster;
  for (const each of await api.list('Ingress')) await api.delete(each);
  await api.apply(ingressClass());
  for (const each of [PROVIDERS, REVOCATIONS].map(empty))
    await ((await api.get(each)) ? api.replace(each) : api.create(each));
});

test('with no ConfigMap it creates one, and a request of literals loses the address', async () => {
  for (const each of [PROVIDERS, REVOCATIONS]) await cluster.api.delete(each);
  await create('literal', { 'kube-usher.io/allow': '203.0.113.0/31' });
  const { code, stdout } = await revoke(['203.0.113.1']);
  expect({ code, stdout }).toEqual({
    code: 0,
    stdout: expect.stringContaining('ConfigMap kube-usher/kube-usher-revoked'),
  });
  expect(await listOn('literal')).toBe('203.0.113.0/32');
});

test('it returns once the lists have changed, keeps all other text, and names what still admits', async () => {
  const { api, traefik } = cluster;
  const before = { _revoked: '# Incidents\n192.0.2.1 # the first' };
  await api.apply(providers({ office: '# Floor 2\n127.0.0.2, 127.0.0.3\n' }));
  await api.patch(REVOCATIONS, { data: before });
  await create('shop', { 'kube-usher.io/allow': 'office' });
  await create('by-hand', { [NGINX]: '127.0.0.0/24' });
  await create('open', {});

  const { code, stdout } = await revoke(['127.0.0.3', '--reason', 'stolen\n127.0.0.2\r\ninclude office']);
  expect(await listOn('shop')).toBe('127.0.0.2/32');
  expect(code).toBe(0);
  expect(stdout.split('\n').slice(2)).toEqual([
    "No list of Usher's admits 127.0.0.3/32.",
    '_revoked does not apply to these, which still admit it:',
    '  Ingress default/by-hand: hand-written list',
    '  Ingress default/open: public',
    '',
  ]);
  const data = await dataNow();
  expect({ ...data, _revoked: data._revoked.replace(/\d{4}-\S+Z/, 'TIME') }).toEqual({
    _revoked: `${before._revoked}\n127.0.0.3/32 # revoked TIME: stolen 127.0.0.2 include office\n`,
  });

  expect((await revoke(['127.0.0.3'])).stdout).toContain('is already in _revoked');
  expect(await dataNow()).toEqual(data);

  if (!inject('binaries').traefik || process.platform !== 'linux') return;
  await api.apply(traefik.backend('web', 'default'));
  const statusFor = async (from) => (await traefik.probe({ host: 'shop.test', from })).status;
  await eventually(async () =>
    expect([await statusFor('127.0.0.2'), await statusFor('127.0.0.3')]).toEqual([200, 403]),
  );
});

test('while Usher is down it stores the entry and exits 1, or waits with a progress line on a terminal', async () => {
  await create('down', { 'kube-usher.io/allow': '10.1.0.0/31' });
  await cluster.usher.stop();
  const late = await revoke(['10.1.0.1', '--timeout', '1s']);
  expect(late).toMatchObject({ code: 1, stderr: expect.not.stringContaining('Waiting') });
  expect(late.stdout).toContain(
    "After 1 s, 1 list of Usher's still admits 10.1.0.1/32; check that Usher is running:\n  Ingress default/down:",
  );

  const asTerminal = { NODE_OPTIONS: '--import=data:text/javascript,process.stderr.isTTY=true', TERM: 'xterm' };
  const waiting = revoke(['10.1.0.0/31', '--timeout', '2m'], asTerminal);
  await eventually(async () => expect((await dataNow())._revoked).toContain('10.1.0.0/31'));
  const shown = await revoke(['10.1.0.1', '--timeout', '2s'], asTerminal);
  await cluster.usher.start();
  expect(await waiting).toMatchObject({ code: 0, stderr: expect.stringContaining('Waiting: 1 list') });
  expect(shown.stderr.endsWith('\r\x1b[K')).toBe(true);
  expect(await listOn('down')).toBe('192.0.2.0/32');
});

test('it fails if another edit takes the entry out again', async () => {
  await create('undone', { 'kube-usher.io/allow': '10.2.0.0/31' });
  const { _revoked } = await dataNow();
  await cluster.whileUsherIsDown(async () => {
    const waiting = revoke(['10.2.0.1']);
    await eventually(async () => expect((await dataNow())._revoked).toContain('10.2.0.1'));
    await cluster.api.patch(REVOCATIONS, { data: { _revoked } });
    expect(await waiting).toMatchObject({ code: 1, stderr: expect.stringContaining('another edit took 10.2.0.1/32') });
  });
});

test('revocations and edits at the same time all survive', async () => {
  const { api } = cluster;
  const addresses = ['10.3.0.1', '10.3.0.2', '2001:db8:3::1'];
  let isDone = false;
  const all = Promise.all(addresses.map((address) => revoke([address]))).finally(() => (isDone = true));
  const edits = [];
  while (!isDone) {
    const stored = await api.get(REVOCATIONS);
    const comment = `# edit ${edits.length}\n`;
    stored.data._revoked += comment;
    await api.replace(stored).then(
      () => edits.push(comment),
      (error) => expect(error.code).toBe(409),
    );
    await cluster.kubectl(['version']);
  }
  expect((await all).map(({ code }) => code)).toEqual([0, 0, 0]);
  const { _revoked } = await dataNow();
  expect(edits.length).toBeGreaterThan(0);
  expect([...addresses, ...edits].filter((text) => !_revoked.includes(text))).toEqual([]);
});

test('--until gives the entry an end', async () => {
  await cluster.api.apply(providers({ lab: '10.4.0.0/31' }));
  await create('lab', { 'kube-usher.io/allow': 'lab' });
  const { code, stderr } = await revoke(['10.4.0.1', '--until', '2099-01-31']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.not.stringContaining('Warning') });
  expect(await listOn('lab')).toBe('10.4.0.0/32');

  const { _revoked } = await dataNow();
  expect(_revoked).toContain('10.4.0.1/32 until 2099-01-31 #');
  await cluster.api.patch(REVOCATIONS, { data: { _revoked: _revoked.replace('2099', '2001') } });
  await eventually(async () => expect(await listOn('lab')).toBe('10.4.0.0/31'));
});

test('through Traefik, a sync, a replace and a stale adopt file leave a revocation in force', async ({ skip }) => {
  skip(!inject('binaries').traefik || process.platform !== 'linux', 'needs Traefik and several loopback addresses');
  const { api, traefik } = cluster;
  const namespace = await cluster.namespace();
  const manifest = JSON.stringify(providers({ desks: '127.0.0.4/31', _revoked: '' }));
  const kubectl = (args, input) => cluster.kubectl([...args, '-f', '-'], input);
  const make = (name, annotations) => api.create(ingress({ namespace, name, host: `${name}.test`, annotations }));
  const expectStatuses = (...expected) =>
    eventually(async () => {
      const answers = await Promise.all(
        ['127.0.0.4', '127.0.0.5'].map((from) => traefik.probe({ host: 'desks.test', from })),
      );
      expect(answers.map(({ status }) => status)).toEqual(expected);
    });
  await kubectl(['apply', '--server-side', '--force-conflicts'], manifest);
  await api.apply(traefik.backend('web', namespace));
  await make('desks', { 'kube-usher.io/allow': 'desks' });
  for (const name of ['one', 'two']) await make(name, { [NGINX]: '10.6.0.0/24' });
  const adopted = await usher(['adopt', '--only-namespace', namespace, '--kubeconfig', cluster.sandbox.kubeconfig]);
  expect(adopted.stdout).toContain('kind: ConfigMap');
  await expectStatuses(200, 200);

  expect(await revoke(['127.0.0.5'])).toMatchObject({ code: 0 });
  for (const args of [['apply', '--server-side', '--force-conflicts'], ['replace'], ['replace', '--force']]) {
    expect(await kubectl(args, manifest)).toMatchObject({ code: 0 });
    await cluster.idle();
    await expectStatuses(200, 403);
  }

  await api.patch(PROVIDERS, { data: { _revoked: '10.6.0.9' } });
  for (const name of ['one', 'two'])
    await api.patch(ref('Ingress', name, namespace), { metadata: { annotations: { [NGINX]: '10.6.0.0/25' } } });
  for (const args of [['apply', '--server-side', '--force-conflicts', '--field-manager=usher-adopt'], ['apply']])
    expect(await kubectl(args, adopted.stdout)).toMatchObject({ code: 1 });
  expect((await api.get(PROVIDERS)).data._revoked).toBe('10.6.0.9');
  expect((await api.get(ref('Ingress', 'one', namespace))).metadata.annotations).toEqual({ [NGINX]: '10.6.0.0/25' });
  await expectStatuses(200, 403);

  expect(await revoke(['127.0.0.5', '--undo'])).toMatchObject({ code: 0 });
  await expectStatuses(200, 200);
});

test('a provider is revoked by its name and for a while, and a dry run stores nothing', async () => {
  await cluster.api.patch(PROVIDERS, { data: { guests: '10.7.0.1' } });
  await create('guests', { 'kube-usher.io/allow': '10.7.0.0/31' });
  const before = await dataNow();
  const dry = await revoke(['guests', '--dry-run']);
  expect(dry).toMatchObject({ code: 0, stdout: expect.stringMatching(/would lose it:\n {2}Ingress default\/guests/) });
  expect(await dataNow()).toEqual(before);

  expect(await revoke(['guests', '--until', '8h'])).toMatchObject({ code: 0 });
  const [, end] = /include guests until (\S+)/.exec((await dataNow())._revoked);
  expect((Date.parse(end) - Date.now()) / 3600_000).toBeCloseTo(8, 1);
  expect(await listOn('guests')).toBe('10.7.0.0/32');

  const partly = await revoke(['10.7.0.1', '--undo']);
  expect(partly).toMatchObject({ code: 1, stdout: expect.stringContaining('still revoked by guests') });
  expect((await revoke(['guests', '--undo', '--dry-run'])).stdout).toContain('again:\n  Ingress default/guests');
  expect(await revoke(['guests', '--undo'])).toMatchObject({ code: 0 });
  expect([await dataNow(), await listOn('guests')]).toEqual([before, '10.7.0.0/31']);
});

test('a revocation that cannot be read fails an audit', async () => {
  const before = await dataNow();
  const audit = () => usher(['audit', '--only-namespace', 'kube-system', '--kubeconfig', cluster.sandbox.kubeconfig]);
  expect(await audit()).toMatchObject({ code: 0 });
  await cluster.whileUsherIsDown(async () => {
    await cluster.api.patch(REVOCATIONS, { data: { _revoked: `${before._revoked}10.0.0.256\n` } });
    expect(await audit()).toMatchObject({ code: 1, stderr: expect.stringContaining('"10.0.0.256"') });
    await cluster.api.patch(REVOCATIONS, { data: before });
  });
});

test('the rights in the manual are enough, and a kind that may not be read makes it exit 1', async () => {
  const writes = { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'patch', 'create'] };
  const revokeWith = async (address, edit) =>
    usher(['revoke', address, '--kubeconfig', await kubeconfigOfAuditor(cluster.sandbox, edit)]);
  const documented = (rules) => [...rules, writes];
  const withoutNetworkPolicies = (rules) =>
    documented(rules).map((rule) => ({
      ...rule,
      resources: rule.resources.map((name) => (name === 'networkpolicies' ? 'ingresses' : name)),
    }));

  await eventually(async () => expect(await revokeWith('10.5.0.1', documented)).toMatchObject({ code: 0 }));
  await eventually(async () =>
    expect(await revokeWith('10.5.0.1', withoutNetworkPolicies)).toEqual({
      code: 1,
      stdout: expect.stringContaining("No list of Usher's admits 10.5.0.1/32, of those that you may read."),
      stderr: expect.stringContaining('NOT CHECKED, because you may not list them: networkpolicies'),
    }),
  );
});

test.for([
  [['nobody'], /no cluster-wide provider or fetched feed is named nobody/],
  [['10.0.0.256'], /Give one IPv4 or IPv6 address/],
  [['10.0.0.1', '--undo', '--until', '8h'], /cannot be used with/],
  [['10.0.0.1\n10.0.0.2'], /Give one IPv4 or IPv6 address/],
  [['10.0.0.1/8'], /Give 10.0.0.0\/8, or a single address/],
  [['0.0.0.0/0'], /shut everyone out/],
  [['10.0.0.1', '10.0.0.2'], /too many arguments/],
  [['10.0.0.1', '--until', '2099-01-31T18:00'], /time with its zone/],
  [['10.0.0.1', '--until', '2001-01-31'], /has passed/],
])('%j writes nothing', async ([args, message]) => {
  const before = await dataNow();
  expect(await revoke(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(await dataNow()).toEqual(before);
});

test('--undo brings a manual entry back', async () => {
  await cluster.api.apply(ingressClass());
  await create('manual', { 'armesto.net/ingress-providers': '192.0.2.200', [NGINX]: '192.0.2.201' });
  expect((await revoke(['192.0.2.201'])).code).toBe(0);
  expect(await listOn('manual')).toBe('192.0.2.200/32');
  expect((await revoke(['192.0.2.201', '--undo'])).code).toBe(0);
  expect(await listOn('manual')).toBe('192.0.2.200/32,192.0.2.201/32');
});
