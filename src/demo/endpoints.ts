import { ref } from './sandbox/api.ts';
import type { Narrator } from './narrator.ts';

/** The sandbox's API server does not publish its own endpoints, so the demo writes them. Nothing ever connects to these addresses. */
function apiServers(...addresses: string[]): string {
  return `
    apiVersion: discovery.k8s.io/v1
    kind: EndpointSlice
    metadata: { name: kubernetes, namespace: default, labels: { kubernetes.io/service-name: kubernetes } }
    addressType: IPv4
    ports: [{ name: https, port: 6443 }]
    endpoints: ${JSON.stringify(addresses.map((address) => ({ addresses: [address], conditions: { ready: true } })))}`;
}

export async function endpointCopies(narrator: Narrator): Promise<void> {
  const showCopy = async (count: number): Promise<void> => {
    await narrator.waitForObject(
      ref('Endpoints', 'kubernetes-vip', 'default'),
      ({ subsets }) => (subsets as { addresses?: object[] }[] | undefined)?.[0]?.addresses?.length === count,
    );
    await narrator.kubectl('get', 'endpointslices', '--selector=kubernetes.io/service-name=kubernetes-vip');
  };
  narrator.scene("A Service that follows the API servers' addresses");
  narrator.say('Create kubernetes-vip, with a port that the source lacks.');
  await narrator.apply(apiServers('192.0.2.11'));
  await narrator.apply(`
    apiVersion: v1
    kind: Service
    metadata: { name: kubernetes-vip, namespace: default }
    spec: { ports: [{ name: api, port: 6443 }, { name: join, port: 9345 }] }`);
  await showCopy(1);
  narrator.say('A second API server joins.');
  await narrator.apply(apiServers('192.0.2.11', '192.0.2.12'));
  await showCopy(2);
}
