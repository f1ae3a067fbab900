import { describe, expect, test } from 'vitest';
import { ALLOW, EVERYONE, loadBalancer, NOBODY, PRIVATE } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { providers, service } from '../../../../support/objects.js';

const CLOUD = 'service.beta.kubernetes.io';
const AWS = `${CLOUD}/aws-load-balancer`;
const [V6, NOBODY6] = ['2001:db8:1::/48', '2001:db8::/128'];

const web = (spec, annotations) =>
  loadBalancer({ namespace: 'shop', spec, annotations: { [ALLOW]: 'office, vpn', ...annotations } });
const privateCluster = () =>
  new MemoryCluster([namespaceNamed('shop', { labels: PRIVATE, annotations: { [ALLOW]: 'office' } })]);

test('the list replaces the source ranges', () => {
  const { object, reasons } = new MemoryCluster().write(web({ loadBalancerSourceRanges: ['10.0.0.0/8'] }));
  expect([object.spec.loadBalancerSourceRanges, reasons]).toEqual([[OFFICE, VPN], ['EntriesReplaced']]);
});

test.each([
  ['the type', {}, { type: 'ClusterIP' }, 'NothingToProtect'],
  ['the request', { [ALLOW]: undefined }, {}, 'NowPublic'],
])('the list leaves with %s', (_, annotations, spec, reason) => {
  const cluster = new MemoryCluster();
  const { object, reasons } = cluster.edit(cluster.write(web()).object, annotations, spec);
  expect([object.spec.loadBalancerSourceRanges, reasons]).toEqual([undefined, [reason]]);
});

test("without the pods feature, a game's Service is itself told that its list has no effect", () => {
  const labels = { 'app.kubernetes.io/managed-by': 'kube-usher' };
  const annotations = { [ALLOW]: 'office', 'kube-usher.io/source': 'Pod/synth=m1' };
  expect(new MemoryCluster().write(service({ labels, annotations })).reasons).toEqual(['NothingToProtect']);
});

describe('address families', () => {
  const dual = { ipFamilyPolicy: 'PreferDualStack' };
  const external = { [`${AWS}-type`]: 'external' };
  test.each([
    ['dual stack', dual, {}, OFFICE, [OFFICE, NOBODY6]],
    ['two families', { ipFamilies: ['IPv6', 'IPv4'] }, {}, V6, [V6, NOBODY]],
    ['dual stack, for nobody', dual, {}, '', [NOBODY, NOBODY6]],
    ['IPv4 and an IPv6 list', {}, {}, V6, [V6, NOBODY]],
    ['an IPv6 cluster address', { clusterIP: 'fd00::7' }, {}, OFFICE, [OFFICE, NOBODY6]],
    ['AWS', {}, external, `${OFFICE}, ${V6}`, [OFFICE]],
    ['AWS and an IPv6 list', { loadBalancerClass: 'service.k8s.aws/nlb' }, {}, V6, [NOBODY]],
    ['AWS, public', {}, external, EVERYONE, ['0.0.0.0/0']],
    ['AWS with dualstack', {}, { [`${AWS}-ip-address-type`]: 'dualstack' }, OFFICE, [OFFICE, NOBODY6]],
  ])('%s', (_, spec, annotations, request, ranges) => {
    const { object, refused } = new MemoryCluster().write(web(spec, { ...annotations, [ALLOW]: request }));
    expect([object.spec.loadBalancerSourceRanges, refused]).toEqual([ranges, undefined]);
  });

  test.each([
    [['IPv4'], [OFFICE, VPN], []],
    [['IPv4', 'IPv6'], [OFFICE, VPN, NOBODY6], ['CannotProtect']],
  ])('on AWS, one that prefers two is closed in both until it is seen to have %j', (ipFamilies, ranges, reasons) => {
    const cluster = new MemoryCluster();
    const { object } = cluster.write(web(dual, external));
    expect(object.spec.loadBalancerSourceRanges).toEqual([OFFICE, VPN, NOBODY6]);
    cluster.view.set({ ...object, spec: { ...object.spec, ipFamilies } });
    expect([cluster.reconcile().reasons, cluster.get(object).spec.loadBalancerSourceRanges]).toEqual([reasons, ranges]);
  });

  test("a Service that names none gets the cluster's first", () => {
    const cluster = new MemoryCluster(
      [service({ namespace: 'default', name: 'kubernetes', spec: { ipFamilies: ['IPv6'] } })],
      {
        flags: ['--deny-all-range', '100::1'],
      },
    );
    expect(cluster.write(web()).object.spec.loadBalancerSourceRanges).toEqual([OFFICE, VPN, '100::1/128']);
  });

  test('a replace that leaves them out keeps the stored ones', () => {
    const cluster = new MemoryCluster();
    cluster.write(web({ ipFamilyPolicy: 'RequireDualStack', ipFamilies: ['IPv4', 'IPv6'] }));
    expect(cluster.write(web()).object.spec.loadBalancerSourceRanges).toEqual([OFFICE, VPN, NOBODY6]);
  });

  test("revoking a family's last entry closes it", () => {
    const cluster = new MemoryCluster([providers({ home: `203.0.113.7, ${V6}`, _revoked: '203.0.113.7' })]);
    expect(cluster.write(web({}, { [ALLOW]: 'home' })).object.spec.loadBalancerSourceRanges).toEqual([V6, NOBODY]);
  });

  test('a hand-written list that lacks one is public, and counts as none in a private Namespace', () => {
    const cluster = new MemoryCluster();
    const manifest = loadBalancer({ namespace: 'shop', spec: { ...dual, loadBalancerSourceRanges: [VPN] } });
    expect(privateCluster().write(manifest).object.spec.loadBalancerSourceRanges).toEqual([OFFICE, NOBODY6]);
    cluster.write(manifest);
    expect(cluster.inspect(manifest)).toMatchObject({
      state: 'public',
      notes: expect.arrayContaining(['open to IPv6']),
    });
  });
});

describe('settings that defeat the list', () => {
  const noGroup = { [`${AWS}-disable-nlb-sg`]: 'true' };
  const ATTRIBUTES = `${AWS}-target-group-attributes`;
  const instances = { ...noGroup, [`${AWS}-nlb-target-type`]: 'instance' };
  const ipTargets = { ...noGroup, [`${AWS}-nlb-target-type`]: 'ip' };
  test.each([
    [{ 'service.cilium.io/src-ranges-policy': 'deny' }],
    [{ [`${AWS}-security-groups`]: 'sg-1' }],
    [{ [`${AWS}-security-group-prefix-lists`]: 'pl-1' }],
    [{ [`${AWS}-extra-security-groups`]: 'sg-1' }],
    [{ [`${AWS}-inbound-sg-rules-on-private-link-traffic`]: 'off' }],
    [{ ...instances, [ATTRIBUTES]: 'stickiness.enabled=true, preserve_client_ip.enabled=false' }],
    [
      {
        ...instances,
        [ATTRIBUTES]: 'preserve_client_ip.enabled=true',
        [`${ATTRIBUTES}.80`]: 'preserve_client_ip.enabled=0',
      },
    ],
    [ipTargets],
    [noGroup],
    [{ [`${CLOUD}/load-balancer-source-ranges`]: VPN }],
    [{ ...noGroup, [`${AWS}-type`]: 'nlb-ip' }],
    [{ [`${CLOUD}/azure-allowed-service-tags`]: 'AzureCloud' }],
    [{ [`${CLOUD}/azure-disable-load-balancer-nsg-rule`]: 'true' }],
    [{ [`${CLOUD}/azure-allowed-ip-ranges`]: VPN }],
    [{ [`${CLOUD}/load-balancer-source-ranges`]: VPN, [`${CLOUD}/azure-dns-label-name`]: 'web' }],
  ])('%j is refused', (annotations) => {
    expect(new MemoryCluster().write(web({}, annotations)).refused).toContain(
      `CannotProtect: ${Object.keys(annotations)[0]}`,
    );
  });

  test.each([
    [{ 'service.cilium.io/src-ranges-policy': 'allow' }, {}, []],
    [instances, {}, []],
    [{ ...instances, [`${ATTRIBUTES}.443`]: 'preserve_client_ip.enabled=false' }, {}, []],
    [{ [ATTRIBUTES]: 'preserve_client_ip.enabled=false' }, {}, []],
    [{ [`${AWS}-inbound-sg-rules-on-private-link-traffic`]: 'on' }, {}, []],
    [{ ...ipTargets, [`${AWS}-target-group-attributes`]: 'preserve_client_ip.enabled=true' }, {}, []],
    [ipTargets, { ports: [{ port: 53, protocol: 'UDP' }] }, []],
  ])('%j with %j is accepted, with the warnings %j', (annotations, spec, reasons) => {
    const cluster = new MemoryCluster();
    expect(cluster.write(web(spec, annotations))).toMatchObject({ refused: undefined, reasons });
    expect(cluster.inspect(web()).state).toBe('protected');
  });

  test("AWS's annotations on a Service with IPv6 need dualstack", () => {
    const manifest = web({ ipFamilyPolicy: 'RequireDualStack' }, { [`${AWS}-type`]: 'external' });
    expect(new MemoryCluster().write(manifest).refused).toContain('dualstack');
  });

  test.each(['azure-allowed-ip-ranges', 'load-balancer-source-ranges'])('%s alone is a hand-written list', (key) => {
    const cluster = privateCluster();
    const manifest = loadBalancer({ namespace: 'shop', annotations: { [`${CLOUD}/${key}`]: VPN } });
    expect(cluster.write(manifest)).toMatchObject({ refused: undefined, reasons: [] });
    expect(cluster.get(manifest)).toEqual(manifest);
    expect(cluster.inspect(manifest)).toMatchObject({ state: 'protected', addresses: VPN });
  });
});
