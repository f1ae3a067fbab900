import { Gateway, GatewayClass, IngressClass, Namespace } from '../kinds/index.ts';
import { CDN } from './cdn.ts';
import { Narrator } from './narrator.ts';
import type { Manifest } from './sandbox/api.ts';
import { startFeedServer } from './sandbox/feed-server.ts';
import { GATEWAY_API_STAND_INS } from './sandbox/gateway-api-stand-ins.ts';
import { runUsher } from './sandbox/install.ts';
import { loopbackService } from './sandbox/loopback-service.ts';
import { applyAll, packagePath, readManifests } from './sandbox/manifests.ts';
import { startSandbox, type Sandbox } from './sandbox/sandbox.ts';
import { ISTIO_STAND_INS, TRAEFIK_STAND_INS } from './sandbox/stand-in.ts';
import { startTraefik, type Traefik } from './sandbox/traefik.ts';

const CLASSES = { nginx: 'k8s.io/ingress-nginx', traefik: 'traefik.io/ingress-controller', other: 'example.com/other' };

export function startControlPlane(): Promise<Sandbox> {
  progress('Starting etcd and the Kubernetes control plane on loopback');
  const crds = [
    ...readManifests(packagePath('webhook-config/crd.yaml')),
    ...GATEWAY_API_STAND_INS,
    ...TRAEFIK_STAND_INS,
    ...ISTIO_STAND_INS,
  ];
  return startSandbox({ manifests: crds });
}

/** Installs Usher and Traefik, and creates the Namespaces, IngressClasses and Services that the scenes use. */
export async function setUpDemo(sandbox: Sandbox): Promise<Narrator> {
  await applyAll(sandbox.api, [
    ...['shop', 'blog'].map((name) => ({ ...Namespace.type, metadata: { name } })),
    ...Object.entries(CLASSES).map(([name, controller]) => ({
      ...IngressClass.type,
      metadata: { name },
      spec: { controller },
    })),
  ]);
  progress('Installing Usher from webhook-config/install.yaml');
  const feedServer = await startFeedServer(sandbox.workspace);
  const env = { NODE_EXTRA_CA_CERTS: feedServer.caFile };
  const [, traefik] = await Promise.all([runUsher(sandbox, env), usableTraefik(sandbox)]);
  const backend = (name: string): Manifest => traefik?.backend(name, 'shop') ?? loopbackService(name, 'shop', 80);
  await applyAll(sandbox.api, [...['web', 'api'].map(backend), ...gateway(traefik?.port ?? 80)]);
  return new Narrator(sandbox, traefik, feedServer);
}

/** Traefik's Gateway provider takes no ExternalName Service as a backend, so a TraefikService wraps the demo's. */
function gateway(port: number): Manifest[] {
  const listeners = [{ name: 'web', protocol: 'HTTP', port, allowedRoutes: { namespaces: { from: 'All' } } }];
  return [
    { ...GatewayClass.type, metadata: { name: 'traefik' }, spec: { controllerName: 'traefik.io/gateway-controller' } },
    {
      ...Gateway.type,
      metadata: { name: 'edge', namespace: 'shop' },
      spec: { gatewayClassName: 'traefik', listeners },
    },
    {
      apiVersion: 'traefik.io/v1alpha1',
      kind: 'TraefikService',
      metadata: { name: 'web', namespace: 'shop' },
      spec: { weighted: { services: [{ name: 'web', port: 'http' }] } },
    },
  ];
}

async function usableTraefik(sandbox: Sandbox): Promise<Traefik | undefined> {
  if (!sandbox.binaries.traefik) return undefined;
  progress('Starting Traefik');
  const trustCdn = `--entrypoints.web.forwardedheaders.trustedips=${CDN}`;
  const traefik = await startTraefik(sandbox, ['nginx', 'ingress', 'crd', 'gateway'], [trustCdn]);
  try {
    await traefik.probe({ from: '127.0.0.2' });
    return traefik;
  } catch {
    progress('This system cannot send from 127.0.0.2, so the real requests are left out');
    return undefined;
  }
}

function progress(step: string): void {
  process.stderr.write(`${step}...\n`);
}
