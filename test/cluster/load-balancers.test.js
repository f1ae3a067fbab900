import { describe, expect, test } from 'vitest';
import { ALLOW, loadBalancer } from '../support/allowlist.js';
import { eventually, providers, useCluster } from '../support/index.js';
import { useNode } from '../support/node/index.js';

const cluster = useCluster();

const [HOME4, OTHER4, HOME6, OTHER6] = ['198.51.100.7', '203.0.113.9', '2001:db8:1::7', '2001:db8:2::9'];
const rangesOf = async (service) => (await cluster.api.get(service)).spec.loadBalancerSourceRanges;

describe('through kube-proxy', () => {
  const node = useNode(cluster);

  /** Which of the four clients get an answer, in the families that the Service has. */
  async function whoGetsIn(service) {
    await cluster.idle();
    await node.setEndpoints(service, [await node.backend('web')]);
    const to = await node.assignAddresses(service);
    await node.synced();
    const clients = [...(to.IPv4 ? [HOME4, OTHER4] : []), ...(to.IPv6 ? [HOME6, OTHER6] : [])];
    const outcomes = await node.probeFrom(clients, { to });
    return clients.filter((client) => outcomes[client] === 'web');
  }

  const DUAL = { ipFamilyPolicy: 'RequireDualStack' };
  test.each([
    ['IPv4', {}, [HOME4], [HOME4]],
    ['IPv6', { ipFamilies: ['IPv6'] }, [HOME6], [HOME6]],
    ['IPv4, with a mixed list', {}, [HOME4, HOME6], [HOME4]],
    ['IPv6, with an IPv4 list', { ipFamilies: ['IPv6'] }, [HOME4], []],
    ['dual stack, with an IPv4 list', DUAL, [HOME4], [HOME4]],
    ['dual stack, with an IPv6 list', { ipFamilyPolicy: 'PreferDualStack' }, [HOME6], [HOME6]],
    ['dual stack, with a mixed list', DUAL, [HOME4, HOME6], [HOME4, HOME6]],
  ])('%s: only the list gets in, before and after each revocation', async (_, spec, list, admitted) => {
    const namespace = await cluster.namespace();
    await cluster.api.apply(providers({ home: list.join() }));
    // Until the edit has reached Usher, admission gives the list of the case before.
    await cluster.idle();
    const { object } = await cluster.api.create(loadBalancer({ namespace, spec, annotations: { [ALLOW]: 'home' } }));
    expect(await whoGetsIn(object)).toEqual(admitted);
    expect(await rangesOf(object), 'its first stored version was right').toEqual(object.spec.loadBalancerSourceRanges);

    for (const revoked of list) {
      await cluster.api.apply(providers({ home: list.join(), _revoked: revoked }));
      await eventually(async () => expect((await rangesOf(object)).join()).not.toContain(revoked));
      expect(await whoGetsIn(object)).toEqual(admitted.filter((client) => client !== revoked));
    }
    await cluster.api.delete(object);
  });

  test('the write that adds a family closes it', async () => {
    const namespace = await cluster.namespace();
    const { object } = await cluster.api.create(loadBalancer({ namespace, annotations: { [ALLOW]: HOME4 } }));
    const { object: dual } = await cluster.api.patch(object, { spec: DUAL });
    expect(dual.spec.loadBalancerSourceRanges).toEqual([`${HOME4}/32`, '2001:db8::/128']);
    expect(await whoGetsIn(dual)).toEqual([HOME4]);
  });
});

test('a manifest with empty source ranges can be applied again after its provider has changed', async () => {
  const namespace = await cluster.namespace();
  const manifest = loadBalancer({ namespace, annotations: { [ALLOW]: 'lab' }, spec: { loadBalancerSourceRanges: [] } });
  await cluster.api.apply(providers({ lab: '10.0.0.1' }, namespace));
  await cluster.api.apply(manifest, { fieldManager: 'helm' });
  for (const address of ['10.0.0.2', '10.0.0.3']) {
    await cluster.api.apply(providers({ lab: address }, namespace));
    await eventually(async () => expect(await rangesOf(manifest)).toEqual([`${address}/32`]));
    await cluster.idle();
  }
  const { object } = await cluster.api.apply(manifest, { fieldManager: 'helm' });
  expect(object.spec.loadBalancerSourceRanges).toEqual(['10.0.0.3/32']);
});
