import { expect, inject, test } from 'vitest';
import { ref } from '../support/sandbox/index.js';
import { kubeconfigOfAuditor } from '../support/auditor.js';
import { usher } from '../support/command.js';
import { eventually, ingress, ingressClass, providers, useCluster } from '../support/index.js';

const cluster = useCluster({ controllerManager: false, traefik: ['nginx'] });

const NGINX = 'nginx.ingress.kubernetes.io/whitelist-source-range';
const PROVIDERS = ref('ConfigMap', 'dmz-controller', 'kube-usher');
const revoke = (args, env) => usher(['revoke', ...args, '--kubeconfig', cluster.sandbox.kubeconfig], { env });
const dataNow = async () => (await cluster.api.get(PROVIDERS)).data;
const listOn = async (name) => (await cluster.api.get(ref('Ingress', name, 'default'))).metadata.annotations[NGINX];
const create = (name, annotations) => cluster.api.create(ingress({ name, host: `${name}.test`, annotations }));

test('with no ConfigMap it creates one, and a request of literals loses the address', async () => {
  await cluster.api.apply(ingressClass());
  await create('literal', { 'kube-usher.io/allow': '203.0.113.0/31' });
  const { code, stdout } = await revoke(['203.0.113.1']);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('did not exist and was created') });
  expect(await listOn('literal')).toBe('203.0.113.0/32');
});

test('it returns once the lists have changed, keeps all other text, and names what still admits', async () => {
  const { api, traefik } = cluster;
  const before = { office: '# Floor 2\n127.0.0.2, 127.0.0.3\n', _revoked: '# Incidents\n192.0.2.1 # the first' };
  await api.patch(PROVIDERS, { data: before });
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
    office: before.office,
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
    await cluster.api.patch(PROVIDERS, { data: { _revoked } });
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
    const stored = await api.get(PROVIDERS);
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

test('--until gives the entry an end, and a ConfigMap from a manifest gets a warning', async () => {
  await cluster.api.apply(providers({ lab: '10.4.0.0/31' }));
  await create('lab', { 'kube-usher.io/allow': 'lab' });
  const { code, stderr } = await revoke(['10.4.0.1', '--until', '2099-01-31']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('applied from a manifest') });
  expect(await listOn('lab')).toBe('10.4.0.0/32');

  const { _revoked } = await dataNow();
  expect(_revoked).toContain('10.4.0.1/32 until 2099-01-31 #');
  await cluster.api.patch(PROVIDERS, { data: { _revoked: _revoked.replace('2099', '2001') } });
  await eventually(async () => expect(await listOn('lab')).toBe('10.4.0.0/31'));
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
  [['office'], /Give one IPv4 or IPv6 address/],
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
