import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Manifest } from './api.ts';
import { visit, type Page, type Visit } from './http.ts';
import { loopbackService } from './loopback-service.ts';
import { LOOPBACK } from './ports.ts';
import type { Sandbox } from './sandbox.ts';
import type { Workspace } from './workspace.ts';

const PROVIDER_FLAGS = {
  nginx: ['--providers.kubernetesingressnginx'],
  ingress: ['--providers.kubernetesingress.allowexternalnameservices'],
  crd: ['--providers.kubernetescrd.allowexternalnameservices'],
  gateway: ['--providers.kubernetesgateway'],
};

/** `crd` needs Traefik's CRDs and `gateway` those of the Gateway API, installed before Traefik starts. */
export type TraefikProvider = keyof typeof PROVIDER_FLAGS;

export interface Traefik {
  /** The entry point `web`. A Gateway's listener must name this port. */
  port: number;
  /** Sends a request through Traefik, from the loopback address of your choice. */
  probe: (request: Visit) => Promise<Page>;
  /** Returns a Service to apply. Its port `http` reaches a local server that responds with 200 and the request's path. */
  backend: (name: string, namespace: string) => Manifest;
  logs: () => string;
}

export async function startTraefik(
  { workspace, binaries, kubeconfig }: Sandbox,
  providers: TraefikProvider[],
  extraArgs: string[] = [],
): Promise<Traefik> {
  if (!binaries.traefik) throw new Error('Traefik 3.7 or later was not found: put it on PATH, or install micromamba');
  const port = await workspace.port();
  const args = [
    '--global.checknewversion=false',
    '--global.sendanonymoususage=false',
    `--entrypoints.web.address=${LOOPBACK}:${port}`,
    '--providers.providersthrottleduration=20ms',
    '--log.level=INFO',
    '--log.nocolor',
    ...providers.flatMap((provider) => PROVIDER_FLAGS[provider]),
    ...extraArgs,
  ];
  // Traefik would prefer a traefik.yml in the user's home folder to its flags.
  const env = { KUBECONFIG: kubeconfig, HOME: workspace.folder, XDG_CONFIG_HOME: workspace.folder };
  const daemon = workspace.spawn('traefik', { program: binaries.traefik, args, env });
  const backendPort = await startBackend(workspace);
  await daemon.until('Traefik to listen', () => visit(port));
  return {
    port,
    probe: (request) => visit(port, request),
    backend: (name, namespace) => loopbackService(name, namespace, backendPort),
    logs: () => daemon.logs(),
  };
}

async function startBackend(workspace: Workspace): Promise<number> {
  const port = await workspace.port();
  const server = createServer((request, response) => response.end(request.url));
  await once(server.listen(port, LOOPBACK), 'listening');
  workspace.defer(() => server.close().closeAllConnections());
  return port;
}
