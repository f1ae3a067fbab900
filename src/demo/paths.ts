import type { Narrator } from './narrator.ts';

function route(prefixes: readonly string[]): string {
  const rules = prefixes.map((value) => ({
    matches: [{ path: { type: 'PathPrefix', value } }],
    backendRefs: [{ group: 'traefik.io', kind: 'TraefikService', name: 'web', weight: 1 }],
  }));
  return `
    apiVersion: gateway.networking.k8s.io/v1
    kind: HTTPRoute
    metadata:
      name: builds
      namespace: shop
      annotations:
        kube-usher.io/allow: office
        kube-usher.io/allow-paths: |
          /hooks: 127.0.0.8
          /status: 0.0.0.0/0, ::/0
    spec:
      parentRefs: [{ group: gateway.networking.k8s.io, kind: Gateway, name: edge }]
      hostnames: [builds.test]
      rules: ${JSON.stringify(rules)}`;
}

export async function paths(narrator: Narrator): Promise<void> {
  narrator.scene('Close a route, and open some of its paths');
  narrator.say('An HTTPRoute allows the office. allow-paths gives /hooks to 127.0.0.8, and /status to everyone.');
  await narrator.apply(route(['/', '/hooks', '/status']));
  await narrator.probe('builds.test', { '127.0.0.2': 200, '127.0.0.8': 403 });
  await narrator.probe('builds.test', { '127.0.0.2': 403, '127.0.0.8': 200 }, '/hooks');
  await narrator.probe('builds.test', { '127.0.0.10': 200 }, '/status');
  narrator.say('Remove the rule for /hooks, so that one rule would need two lists.');
  await narrator.expectRefusal(route(['/', '/status']));
}
