import { printYaml } from '../yaml/print.ts';
import { NGINX_LIST } from './allowlists.ts';
import type { Narrator } from './narrator.ts';
import { ref } from './sandbox/api.ts';
import { waitFor } from './sandbox/wait.ts';

export async function gameServers(narrator: Narrator): Promise<void> {
  narrator.scene('A game-server pod gets a Service and a route');
  narrator.say('Create a pod with the annotation synth: m42.');
  const pod = await narrator.apply(`
    apiVersion: v1
    kind: Pod
    metadata: { name: match, namespace: shop, annotations: { synth: m42 } }
    spec: { containers: [{ name: server, image: game, ports: [{ containerPort: 7654 }] }] }`);
  const ready = await narrator.waitForObject(pod, (each) =>
    each.metadata.labels?.['kube-usher.io/route-ready'] ? each : undefined,
  );
  await narrator.kubectl('get', 'service', '--namespace=shop', '--selector=synth=m42', '--output=wide');
  narrator.say('Its Emissary route is stored, and the pod is annotated with its URL.');
  narrator.showAnnotation(ready, 'kube-usher.io/url');

  narrator.say('Delete the pod.');
  const { api } = narrator.sandbox;
  await api.delete(pod);
  await waitFor('the Service to be deleted', async () => !(await api.get(ref('Service', 'game-m42', 'shop'))));
  narrator.show('Service game-m42 is deleted, along with its route.');
}

export async function routes(narrator: Narrator): Promise<void> {
  narrator.scene('Any Service can ask for a route');
  narrator.say('Ask for an Ingress on /api that only the office may use.');
  const annotations = {
    'kube-usher.io/route': 'ingress',
    'kube-usher.io/ingress-class': 'nginx',
    'kube-usher.io/host': 'api.test',
    'kube-usher.io/path': '/api',
    'kube-usher.io/allow': 'office',
  };
  await narrator.sandbox.api.patch(ref('Service', 'api', 'shop'), { metadata: { annotations } });
  narrator.showAnnotation(await narrator.waitForObject(ref('Ingress', 'api', 'shop'), (each) => each), NGINX_LIST);
  await narrator.probe('api.test', { '127.0.0.2': 200, '127.0.0.3': 403 }, '/api');

  narrator.say('Ask for a weighted split inside an Istio mesh.');
  await narrator.apply(`
    apiVersion: v1
    kind: Service
    metadata:
      name: cart
      namespace: shop
      annotations: { kube-usher.io/route: istio, kube-usher.io/split: "cart-v1=90, cart-v2=10" }
    spec: { ports: [{ port: 80 }] }`);
  const spec = await narrator.waitForObject(
    ref('VirtualService', 'cart', 'shop'),
    (each) => each.spec as { http: { route: object[] }[] },
  );
  narrator.show(printYaml(spec.http[0]?.route));
}
