import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, inject, test } from 'vitest';
import { startFeedServer } from '../../src/demo/sandbox/feed-server.ts';
import { NGINX } from '../support/allowlist.js';
import { startDnsServer } from '../support/dns-server.js';
import { addressFeed, feedWhenReadyIs, manyRanges } from '../support/feeds.js';
import { eventually, ingress, ingressClass, ref, samples, useCluster, usher } from '../support/index.js';

/** Some of these feeds are over a megabyte, and reading them in a tight loop would starve the API server. */
const SLOWLY = { interval: 250, timeout: 60_000 };

let server, dns;
const tunnels = [];

/** A proxy that leads only to the feed server, whatever it is asked for. */
async function startProxy(workspace) {
  const proxy = createServer().on('connect', ({ url, headers }, client) => {
    tunnels.push({ url, login: headers['proxy-authorization'] });
    client.on('error', () => undefined);
    if (url !== `localhost:${server.port}`) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(server.port, '127.0.0.1').on('error', () => client.destroy())).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  workspace.defer(() => proxy.close());
  return `http://usher:p%40ss@127.0.0.1:${proxy.address().port}`;
}

const cluster = useCluster({
  traefik: ['nginx'],
  controllerManager: false,
  async usher({ sandbox: { workspace } }) {
    server = await startFeedServer(workspace);
    dns = await startDnsServer();
    workspace.defer(dns.close);
    const env = {
      FEED_DNS_SERVERS: dns.address,
      NODE_EXTRA_CA_CERTS: server.caFile,
      HTTPS_PROXY: await startProxy(workspace),
      NO_PROXY: '127.0.0.0/8',
    };
    return { env, replicas: 2, args: ['--leader-elect'] };
  },
});

async function fetched(name, answer, spec) {
  await cluster.api.create(addressFeed(name, { url: server.serve(name, answer), ...spec }));
  return (await feedWhenReadyIs(cluster.api, name, 'True', SLOWLY)).addresses;
}

test.skipIf(!inject('binaries').traefik)("a feed's change turns a real 200 into a 403", async () => {
  const { api, traefik } = cluster;
  const namespace = await cluster.namespace();
  await api.apply(ingressClass());
  await api.apply(traefik.backend('web', namespace));
  await fetched('vendor', '{"hooks": ["127.0.0.2"]}', { select: ['$.hooks[*]'], interval: '5s' });
  await api.create(ingress({ namespace, host: 'hooks.test', annotations: { 'kube-usher.io/allow': 'vendor' } }));
  const statuses = () =>
    Promise.all(
      ['127.0.0.2', '127.0.0.3'].map(async (from) => (await traefik.probe({ host: 'hooks.test', from })).status),
    );
  await eventually(async () => expect(await statuses()).toEqual([200, 403]));

  server.serve('vendor', '{"hooks": ["127.0.0.3"]}');
  await eventually(async () => expect(await statuses()).toEqual([403, 200]));

  await api.delete(ref('AddressFeed', 'vendor'));
  await eventually(async () => expect(await statuses()).toEqual([403, 403]));
});

test.skipIf(!inject('binaries').traefik)(
  "a host's record turns a real 200 into a 403, and a failed lookup keeps its address",
  async () => {
    const { api, traefik } = cluster;
    const namespace = await cluster.namespace();
    await api.apply(ingressClass());
    await api.apply(traefik.backend('web', namespace));
    Object.assign(dns.records, { 'ann.test': ['127.0.0.2', '2001:db8::2'], 'bob.test': ['127.0.0.3'] });
    await api.create(addressFeed('homes', { hosts: ['ann.test', 'bob.test.'], interval: '5s' }));
    await feedWhenReadyIs(api, 'homes', 'True');
    await api.create(ingress({ namespace, host: 'homes.test', annotations: { 'kube-usher.io/allow': 'homes' } }));
    const statusFor = async (last) => (await traefik.probe({ host: 'homes.test', from: `127.0.0.${last}` })).status;
    const expectStatuses = (statuses) =>
      eventually(async () => expect(await Promise.all([2, 3, 4].map(statusFor))).toEqual(statuses));
    await expectStatuses([200, 200, 403]);

    Object.assign(dns.records, { 'ann.test': 'SERVFAIL', 'bob.test': ['127.0.0.4'] });
    await expectStatuses([200, 403, 200]);
    expect((await feedWhenReadyIs(api, 'homes', 'False')).message).toMatch(/the lookup of ann.test/);
    const audit = [
      'audit',
      '--kubeconfig',
      cluster.sandbox.kubeconfig,
      '--only-namespace',
      namespace,
      '--ip',
      '127.0.0.2',
    ];
    expect((await usher(audit)).stdout).toContain('AddressFeed homes (127.0.0.2/32)');
    const { stdout: feed } = await cluster.kubectl(['get', 'addressfeed', 'homes', '-o', 'yaml']);
    const others = [ingressClass(), ingress({ annotations: { 'kube-usher.io/allow': 'homes' } })];
    const stdin = [feed, ...others.map((each) => JSON.stringify(each))].join('\n---\n');
    expect((await usher(['render', '-f', '-'], { stdin })).stdout).toContain(
      '127.0.0.2/32,127.0.0.4/32,2001:db8::2/128',
    );

    Object.assign(dns.records, { 'ann.test': 'NXDOMAIN', 'bob.test': [] });
    await api.patch(ref('AddressFeed', 'homes'), { spec: { allowEmpty: true } });
    expect((await feedWhenReadyIs(api, 'homes', 'True')).addresses).toEqual([]);
    await expectStatuses([403, 403, 403]);
  },
);

test('a feed that is deleted and created again keeps its list, also if its first fetch fails', async () => {
  const { api } = cluster;
  const namespace = await cluster.namespace();
  const asking = (name) => ingress({ name, namespace, annotations: { 'kube-usher.io/allow': 'replaced' } });
  await api.apply(ingressClass());
  await fetched('replaced', '192.0.2.1');
  const { object: before } = await api.create(asking('before'));

  const firstFetch = new EventEmitter();
  const url = server.serve('replaced', (_request, response) => firstFetch.emit('request', response));
  const requested = once(firstFetch, 'request');
  await api.delete(ref('AddressFeed', 'replaced'));
  await api.create(addressFeed('replaced', { url }));
  const [response] = await requested;
  const { object: during } = await api.create(asking('during'), { dryRun: true });
  expect(during.metadata.annotations[NGINX]).toBe('192.0.2.1/32');

  response.writeHead(500).end();
  expect((await feedWhenReadyIs(api, 'replaced', 'False')).addresses).toEqual(['192.0.2.1/32']);
  expect((await api.get(before)).metadata.resourceVersion).toBe(before.metadata.resourceVersion);
  await api.delete(before);
  await api.delete(ref('AddressFeed', 'replaced'));
});

test('render takes the feeds as kubectl prints them', async () => {
  await fetched('rendered', '192.0.2.1');
  const { stdout: feeds } = await cluster.kubectl(['get', 'addressfeeds', '-o', 'yaml']);
  const others = [ingressClass(), ingress({ annotations: { 'kube-usher.io/allow': 'rendered' } })];
  const stdin = [feeds, ...others.map((each) => JSON.stringify(each))].join('\n---\n');
  expect(await usher(['render', '-f', '-'], { stdin })).toEqual({
    code: 0,
    stdout: expect.stringContaining('whitelist-source-range: 192.0.2.1/32'),
    stderr: '',
  });
});

test('kubectl get shows Ready, the count and the last change', async () => {
  await fetched('shown', '192.0.2.1\n2001:db8::/32');
  const { stdout } = await cluster.kubectl(['get', 'addressfeed', 'shown']);
  expect(stdout).toMatch(/^NAME +READY +ADDRESSES +CHANGED +AGE\nshown +True +2 +\d+s +\d+s$/m);
});

test.for([
  [{ url: 'http://localhost/list' }, /begins with https/],
  [{ url: 'https://' }, /begins with https/],
  [{ url: undefined }, /either url or hosts/],
  [{ hosts: ['a.test'] }, /either url or hosts/],
  [{ url: undefined, hosts: ['a.test'], select: ['$.a'] }, /select reads the body/],
  [{ url: undefined, hosts: [] }, /at least 1/],
  [{ url: undefined, hosts: ['a.test', 'a.test'] }, /Duplicate/],
  [{ url: undefined, hosts: Array.from({ length: 101 }, (_, i) => `a${i}.test`) }, /at most 100/],
  ...['home', '192.0.2.1', '*.a.test', 'https://a.test', 'a.test:443'].map((host) => [
    { url: undefined, hosts: [host] },
    /a full host name/,
  ]),
  [{ interval: '4s' }, /at least 5s/],
  [{ interval: '1d' }, /at least 5s/],
  [{ select: ['hooks'] }, /begins with \$/],
  [{ select: [] }, /at least 1/],
  [{ minPrefixLength: { ipv4: 33 } }, /less than or equal to 32/],
  [{}, /an address or a keyword/, '192.0.2.1'],
])('the CRD refuses %j', async ([spec, message, name = 'bad']) => {
  const feed = addressFeed(name, { url: 'https://localhost/list', ...spec });
  await expect(cluster.api.create(feed, { dryRun: true })).rejects.toThrow(message);
});

test('a redirect on the same host is followed, and gzip is read', async () => {
  server.serve('moved', (_request, response) =>
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('192.0.2.1')),
  );
  const redirect = (_request, response) => response.writeHead(301, { location: '/moved' }).end();
  expect(await fetched('redirected', redirect)).toEqual(['192.0.2.1/32']);
});

test('HTTPS_PROXY is used with its login, except for NO_PROXY', async () => {
  await fetched('direct', '192.0.2.1');
  expect(tunnels).toEqual([]);
  const url = `https://localhost:${server.port}/direct`;
  expect(await fetched('proxied', '', { url })).toEqual(['192.0.2.1/32']);
  expect(tunnels).toEqual([{ url: `localhost:${server.port}`, login: `Basic ${btoa('usher:p@ss')}` }]);

  const refused = `https://localhost:${await cluster.sandbox.workspace.port()}/`;
  await cluster.api.patch(ref('AddressFeed', 'proxied'), { spec: { url: refused } });
  expect((await feedWhenReadyIs(cluster.api, 'proxied', 'False')).message).toMatch(/^the proxy answered 403/);
  await cluster.api.delete(ref('AddressFeed', 'proxied'));
});

test('the longest feed is stored, and one entry more is not', async () => {
  const longest = Array.from(
    { length: 30_001 },
    (_, i) => `2001:1db8:${'aaaa:'.repeat(5)}${(0x1000 + i).toString(16)}/128`,
  );
  expect(await fetched('longest', longest.slice(1).join('\n'))).toEqual(longest.slice(1));
  await cluster.api.patch(ref('AddressFeed', 'longest'), { spec: { url: server.serve('longer', longest.join('\n')) } });
  const { addresses, message } = await feedWhenReadyIs(cluster.api, 'longest', 'False', SLOWLY);
  expect([addresses.length, message]).toEqual([30_000, expect.stringMatching(/over 30000 entries/)]);
  await cluster.api.delete(ref('AddressFeed', 'longest'));
});

test('another URL is fetched at once, without the old ETag', async () => {
  const tagged = (body) => (request, response) =>
    request.headers['if-none-match'] ? response.writeHead(304).end() : response.setHeader('etag', '"1"').end(body);
  await fetched('edited', tagged('192.0.2.1'));
  await cluster.api.patch(ref('AddressFeed', 'edited'), { spec: { url: server.serve('new', tagged('192.0.2.2')) } });
  expect((await feedWhenReadyIs(cluster.api, 'edited', 'True')).addresses).toEqual(['192.0.2.2/32']);
});

test('a status that someone edited is repaired', async () => {
  const feed = ref('AddressFeed', 'tampered');
  const addresses = await fetched('tampered', '192.0.2.1');
  await cluster.api.status(feed, { addresses: ['0.0.0.0/0'] });
  await eventually(async () => expect((await cluster.api.get(feed)).status.addresses).toEqual(addresses));
});

test('a 304, a shuffled body and a change of leader write nothing', async () => {
  const calls = { full: 0, notModified: 0, shuffled: 0 };
  const ranges = manyRanges(20_000);
  await fetched(
    'tagged',
    ({ headers }, response) => {
      if (headers['if-none-match'] === '"1"') return (calls.notModified++, response.writeHead(304).end());
      calls.full++;
      response.setHeader('etag', '"1"').end('192.0.2.1');
    },
    { interval: '5s' },
  );
  const shuffled = (_request, response) => (calls.shuffled++, response.end(ranges.reverse().join('\n')));
  expect(await fetched('shuffled', shuffled, { interval: '5s' })).toEqual(manyRanges(20_000));

  const successes = () =>
    Promise.all(
      cluster.replicas.map(async (replica) =>
        samples(await replica.metrics(), 'usher_feed_last_success_timestamp_seconds', { feed: 'tagged' }),
      ),
    );
  const writes = await cluster.writesDuring(async () => {
    const first = await successes();
    expect(first.flat()).toHaveLength(1);
    await eventually(async () => expect((await successes()).flat()[0]).toBeGreaterThan(first.flat()[0]));
    await eventually(() => calls.notModified > 0 && calls.shuffled > 1);
    // The standby has fetched nothing.
    expect(calls.full).toBe(1);

    await cluster.replicas[first.findIndex((values) => values.length > 0)].stop();
    const { shuffled: before } = calls;
    await eventually(() => calls.full === 2 && calls.shuffled >= before + 2);
  });
  expect(writes).toEqual([]);
});
