// What users write to use every feature. A release is recorded by running it against these objects.
// LoadBalancers have a range for each of their families, so that their lists are right as they stand.
import { applyAll, packagePath, readManifests, ref, waitFor } from '../support/sandbox/index.js';
import * as allowlist from '../support/allowlist.js';
import { copyOf, slice } from '../support/copies.js';
import { ingress, ingressClass, pod, providers, service } from '../support/objects.js';
import { agonesPod, gamePod, gameServer, keys, routed } from '../support/routing.js';
import { ASKED, feeds, handWritten, unavailable, waysInScenario } from './scenario-ways-in.js';
import { within } from './within.js';

const { ALLOW, CLASSES, DIALECT, DMZ, LEGACY, PRIVATE, TRAEFIK, asking, httpRoute, loadBalancer } = allowlist;

export const CRDS = [
  'traefik',
  'gateway-api',
  'istio',
  'agones',
  'envoy-gateway',
  'contour',
  'openshift',
  'kong',
  'f5',
];
export const OFFICE = '198.51.100.0/25';
export const MANUAL_ENTRY = '192.0.2.77/32';
/** The address that the recorded audit asks about. */
export const CLIENT = '198.51.100.7';

const [gatewayClass, gateway] = allowlist.gateway({});
const [shop] = readManifests(packagePath('examples/app-configs/shop.yaml'));
const app = { ...shop, metadata: { name: 'shop', annotations: keys({ 'ingress-class': 'nginx', allow: 'office' }) } };
const nginxRoute = (host, more) => ({ route: 'ingress', 'ingress-class': 'nginx', host, ...more });

const clusterWide = () => [
  providers({
    office: OFFICE,
    office6: '2001:db8:1::/48',
    vpn: '203.0.113.8-203.0.113.11 # the old concentrator',
    _revoked: '203.0.113.11',
  }),
  ...Object.entries(CLASSES).map(([name, [controller]]) => ingressClass({ name, controller })),
  ingressClass({ name: 'own', controller: 'example.com/own', annotations: { [DIALECT]: 'legacy' } }),
  gatewayClass,
];

const lists = () => [
  ...within('lists', {}, [
    providers({ partner: '192.0.2.128/28' }),
    ...[...Object.keys(CLASSES), 'own'].map((name) => asking('office, vpn', { name, className: name })),
    asking('office, office6, partner, 192.0.2.44', { name: 'mixed' }),
    asking('office', { name: 'both-keys', annotations: { [allowlist.NGINX_NEWER]: '192.0.2.1/32' } }),
    asking('office', { name: 'chain', className: 'traefik', annotations: { [TRAEFIK]: 'lists-own@kubernetescrd' } }),
    asking('unheard-of', { name: 'closed' }),
    ingress({ name: 'by-hand', annotations: { [allowlist.NGINX]: '192.0.2.1/32' } }),
    ingress({ name: 'public' }),
    ingress({ name: 'dmz', annotations: { [DMZ]: 'office,partner', [LEGACY]: MANUAL_ENTRY } }),
    ingress({ name: 'dmz-early', annotations: { 'armesto.net/ingress': 'office', [LEGACY]: MANUAL_ENTRY } }),
    gateway,
    httpRoute({
      name: 'wiki',
      annotations: { [ALLOW]: 'office' },
      spec: { rules: [{ backendRefs: [{ name: 'wiki', port: 80 }], filters: [allowlist.middlewareFilter('own')] }] },
    }),
    loadBalancer({ name: 'ipv4', annotations: { [ALLOW]: 'office, vpn' } }),
    loadBalancer({
      name: 'dual',
      annotations: { [ALLOW]: 'office, office6' },
      spec: { ipFamilyPolicy: 'RequireDualStack' },
    }),
  ]),
  ...within('private', { labels: PRIVATE, annotations: { [ALLOW]: 'office' } }, [
    ingress({ name: 'nginx' }),
    ingress({ name: 'traefik', className: 'traefik' }),
    asking('vpn', { name: 'own-request' }),
    loadBalancer({ name: 'balancer' }),
    routed(nginxRoute('private.test'), { name: 'routed' }),
  ]),
];

const routes = () =>
  within('routes', {}, [
    gateway,
    service({ name: 'a-older' }),
    routed(nginxRoute('contested.test'), { name: 'holder' }),
    routed(
      nginxRoute('www.test', {
        path: '/shop',
        allow: 'office',
        'tls-secret': 'www-tls',
        'route-annotations': '{"cert-manager.io/cluster-issuer":"acme"}',
      }),
      { name: 'ingress' },
    ),
    routed(
      {
        route: 'httproute',
        gateway: 'traefik',
        host: 'cart.test',
        path: '/cart',
        'strip-prefix': 'true',
        allow: 'office',
      },
      { name: 'httproute' },
    ),
    routed({ route: 'istio', gateway: 'infra/edge', host: 'search.test', path: '/search' }, { name: 'istio' }),
    routed({ route: 'istio', split: 'istio=90, emissary=10' }, { name: 'mesh' }),
    routed({ route: 'emissary', host: 'docs.test', path: '/docs' }, { name: 'emissary' }),
  ]);

const games = () =>
  within('games', {}, [
    gamePod('m1', {}, { name: 'match' }),
    ...['twin-a', 'twin-b'].map((name) => gamePod('m2', nginxRoute('play.test', { allow: 'office' }), { name })),
    pod({ name: 'arena', labels: keys({ expose: 'true' }), annotations: keys(nginxRoute('{id}.play.test')) }),
  ]);

const copies = () => [
  ...within('storage', {}, [
    service({ name: 'database', annotations: keys({ 'copy-to': 'reports' }) }),
    slice('database', ['10.1.0.1', { addresses: ['10.1.0.2'], conditions: { ready: false } }]),
  ]),
  ...within('reports', {}, [copyOf('storage/database')]),
  slice('kubernetes', ['10.2.0.1'], { namespace: 'default', ports: [{ name: 'https', protocol: 'TCP', port: 6443 }] }),
  service({ name: 'kubernetes-vip', namespace: 'default', spec: { ports: [{ name: 'k8s-api', port: 6443 }] } }),
];

const apps = () => [
  ...within('apps', {}, [app]),
  ...within('mesh', { labels: { 'istio-injection': 'enabled' } }, [app]),
];

/** Stores the objects one at a time. `idle` waits for Usher, whose caches must hold what the next objects rely on. */
export async function playScenario(api, idle, feedServer) {
  const feedIs = (name, ready) =>
    waitFor(`the feed ${name} to have Ready=${ready}`, async () => {
      const { status } = await api.get(ref('AddressFeed', name));
      return status?.conditions[0].status === ready;
    });
  await applyAll(api, [...clusterWide(), ...feeds(feedServer)]);
  for (const name of ['hooks', 'failing']) await feedIs(name, 'True');
  feedServer.serve('failing', unavailable);

  const [adopted, handedOver] = ['adopted', 'handed-over'].map(handWritten);
  const features = [lists(), routes(), games(), apps(), copies(), waysInScenario(), adopted, handedOver];
  for (const manifest of features.flat()) {
    // A refusal lasts only until Usher has seen the class, the Gateway or the Namespace.
    await waitFor(`${manifest.metadata.name} to be admitted`, () => api.create(manifest), { timeout: 10_000 });
    if (['Namespace', 'ConfigMap'].includes(manifest.kind)) await idle();
  }
  const { object: server } = await api.create(gameServer({ name: 'lobby', namespace: 'games' }));
  await api.create(agonesPod(server, { labels: { synth: 'waiting' } }));
  await idle();

  // Agones allocates the server, and an older Service asks for a place that is taken.
  await api.patch(server, { metadata: { labels: { synth: 'm3' } } });
  await api.patch(service({ name: 'a-older', namespace: 'routes' }), {
    metadata: { annotations: keys(nginxRoute('contested.test')) },
  });
  await idle();

  // Hand-written lists are taken over, and some of those changes are rolled back.
  const annotate = async (manifests, annotations) => {
    const waysIn = manifests.filter(({ kind }) => ['Ingress', 'Service'].includes(kind));
    for (const manifest of waysIn) await api.patch(manifest, { metadata: { annotations } });
    await idle();
  };
  await annotate([...adopted, ...handedOver], { [ALLOW]: ASKED, [TRAEFIK]: null });
  await annotate(handedOver, { [ALLOW]: null });
  await feedIs('failing', 'False');
  await idle();
}
