import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createAuthority, issueCertificate } from '../../certs/issue.ts';
import { CERTIFICATE_DAYS } from './control-plane.ts';
import { LOOPBACK } from './ports.ts';
import type { Workspace } from './workspace.ts';

export interface FeedServer {
  port: number;
  /** The value of NODE_EXTRA_CA_CERTS that makes Usher trust this server. */
  caFile: string;
  /** From now on, answers `/NAME` with this body or by this function. Returns the URL. */
  serve(name: string, answer: string | RequestListener): string;
}

/** An HTTPS server on loopback that stands in for a vendor who publishes addresses. Each has an authority of its own. */
export async function startFeedServer(workspace: Workspace, hosts = [LOOPBACK, 'localhost']): Promise<FeedServer> {
  const authority = await createAuthority(CERTIFICATE_DAYS);
  const answers = new Map<string | undefined, string | RequestListener>();
  const server = createServer(await issueCertificate(authority, hosts, CERTIFICATE_DAYS), (request, response) => {
    const answer = answers.get(request.url);
    if (typeof answer === 'function') answer(request, response);
    else if (answer === undefined) response.writeHead(404).end();
    else response.end(answer);
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  workspace.defer(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return {
    port,
    caFile: workspace.write('feed-ca.crt', authority.cert),
    serve(name, answer) {
      answers.set(`/${name}`, answer);
      return `https://${LOOPBACK}:${port}/${name}`;
    },
  };
}
