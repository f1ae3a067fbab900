import { ConfigMap } from '../kinds/index.ts';
import type { Narrator } from './narrator.ts';
import { ref } from './sandbox/api.ts';
import { packagePath } from './sandbox/manifests.ts';
import { run } from './sandbox/run.ts';

export const NGINX_LIST = 'nginx.ingress.kubernetes.io/whitelist-source-range';

function providers(data: object): string {
  const metadata = { name: 'dmz-controller', namespace: 'kube-usher' };
  return JSON.stringify({ ...ConfigMap.type, metadata, data });
}

export function ingress(namespace: string, className: string, annotations: object = {}): string {
  return `
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: { name: web, namespace: ${namespace}, annotations: ${JSON.stringify(annotations)} }
    spec:
      ingressClassName: ${className}
      rules:
        - host: ${namespace}.test
          http:
            paths: [{ path: /, pathType: Prefix, backend: { service: { name: web, port: { name: http } } } }]`;
}

export async function allowlists(narrator: Narrator): Promise<void> {
  const allow = { 'kube-usher.io/allow': 'office' };
  narrator.scene('An Ingress is protected before it is stored');
  narrator.say('The provider "office" is 127.0.0.2. Create an Ingress with kube-usher.io/allow: office.');
  await narrator.apply(providers({ office: '127.0.0.2' }));
  narrator.showAnnotation(await narrator.apply(ingress('shop', 'nginx', allow)), NGINX_LIST);
  await narrator.probe('shop.test', { '127.0.0.2': 200, '127.0.0.3': 403 });

  narrator.scene('One edit changes every list');
  narrator.say('The office moves to 127.0.0.3. The first try has a typo.');
  await narrator.expectRefusal(providers({ office: '127.0.0.300' }));
  narrator.say('Correct it.');
  await narrator.apply(providers({ office: '127.0.0.3' }));
  await narrator.awaitAnnotation(ref('Ingress', 'web', 'shop'), NGINX_LIST, '127.0.0.3/32');
  await narrator.probe('shop.test', { '127.0.0.2': 403, '127.0.0.3': 200 });

  narrator.scene('Change the class, keep the annotation');
  narrator.say('Move the Ingress from nginx to traefik.');
  narrator.showAnnotation(
    await narrator.apply(ingress('shop', 'traefik', allow)),
    'traefik.ingress.kubernetes.io/router.middlewares',
  );
  await narrator.probe('shop.test', { '127.0.0.2': 403, '127.0.0.3': 200 });
  narrator.say('A controller that would ignore the list is refused.');
  await narrator.expectRefusal(ingress('shop', 'other', allow));

  narrator.scene('The same annotation works on the Gateway API');
  narrator.say('Create an HTTPRoute with kube-usher.io/allow: office. Its Middleware is stored first.');
  await narrator.apply(`
    apiVersion: gateway.networking.k8s.io/v1
    kind: HTTPRoute
    metadata: { name: wiki, namespace: shop, annotations: ${JSON.stringify(allow)} }
    spec:
      parentRefs: [{ name: edge }]
      hostnames: [wiki.test]
      rules: [{ backendRefs: [{ group: traefik.io, kind: TraefikService, name: web }] }]`);
  await narrator.kubectl(
    'get',
    'middlewares',
    '--namespace=shop',
    '--output=custom-columns=NAME:.metadata.name,LIST:.spec.ipAllowList.sourceRange',
  );
  await narrator.probe('wiki.test', { '127.0.0.2': 403, '127.0.0.3': 200 });

  narrator.scene('Revoke an address, even from inside a range');
  narrator.say('The office becomes 127.0.0.0/29, and _revoked names 127.0.0.3.');
  await narrator.apply(providers({ office: '127.0.0.0/29', _revoked: '127.0.0.3' }));
  await narrator.probe('shop.test', { '127.0.0.2': 200, '127.0.0.3': 403 });

  narrator.scene('A private Namespace needs no annotation on its objects');
  narrator.say('Create a private Namespace that allows the office, and a plain Ingress in it.');
  await narrator.apply(`
    apiVersion: v1
    kind: Namespace
    metadata: { name: staff, labels: { kube-usher.io/private: "true" }, annotations: ${JSON.stringify(allow)} }`);
  narrator.showAnnotation(await narrator.apply(ingress('staff', 'nginx')), NGINX_LIST);
}

export async function audit(narrator: Narrator): Promise<void> {
  narrator.scene('Who can get in, and why?');
  narrator.say('usher audit --ip 127.0.0.2');
  const args = ['audit', '--ip', '127.0.0.2', '--kubeconfig', narrator.sandbox.kubeconfig];
  const { stdout, stderr } = await run(process.execPath, [packagePath('dist/usher.js'), ...args]);
  if (!stdout) throw new Error(`the audit failed: ${stderr}`);
  narrator.show(stdout);
}
