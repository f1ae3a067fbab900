import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { OutgoingHttpHeaders } from 'node:http';
import type { Agent, AgentOptions, RequestOptions } from 'node:https';
import { checkServerIdentity, createSecureContext } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { isDeepStrictEqual } from 'node:util';

export interface Transport {
  agent: Agent;
  headers: OutgoingHttpHeaders;
}

/** What a `Client` needs to reach an API server. */
export interface CredentialSource {
  readonly server: URL;
  /** Returns the agent and the headers for the next request. */
  get(): Promise<Transport>;
  /** Called after a 401, which may mean that a token was rotated. */
  reload(): void;
  /** Called after a timeout, because the idle connections are then probably dead too. */
  dropIdleConnections(): void;
}

/** The library reads certificate files and builds an agent on each call, which is too slow to do for every request. */
const REFRESH_INTERVAL_MS = 10_000;

/** Authenticates through @kubernetes/client-node, but shares one keep-alive agent between all requests. */
export class Credentials implements CredentialSource {
  private config: KubeConfig;
  private current?: { transport: Promise<Transport>; expiresAt: number };
  private shared?: { agent: Agent; identity: unknown };

  constructor(private readonly load: () => KubeConfig) {
    this.config = load();
  }

  get server(): URL {
    return new URL(this.config.getCurrentCluster()?.server ?? '');
  }

  get(): Promise<Transport> {
    if (!this.current || performance.now() > this.current.expiresAt) {
      const transport = this.authenticate();
      this.current = { transport, expiresAt: performance.now() + REFRESH_INTERVAL_MS };
      transport.catch(() => (this.current = undefined));
    }
    return this.current.transport;
  }

  /** Reads the configuration again, because the library would keep a rotated token for up to a minute. */
  reload(): void {
    this.config = this.load();
    this.current = undefined;
  }

  dropIdleConnections(): void {
    for (const sockets of Object.values(this.shared?.agent.freeSockets ?? {}))
      sockets?.slice().forEach((socket) => socket.destroy());
  }

  private async authenticate(): Promise<Transport> {
    const options: RequestOptions = {};
    await this.config.applyToHTTPSOptions(options);
    const identity = [options.ca, options.cert, options.key];
    if (!this.shared || !isDeepStrictEqual(this.shared.identity, identity)) {
      this.dropIdleConnections();
      this.shared = { agent: configureAgent(options.agent as Agent, this.server), identity };
    }
    const basic = options.auth ? { Authorization: `Basic ${Buffer.from(options.auth).toString('base64')}` } : {};
    return { agent: this.shared.agent, headers: { ...basic, ...(options.headers as OutgoingHttpHeaders) } };
  }
}

/** The library's agent handles TLS and proxies. This adds the settings for which the library has no option. */
function configureAgent(agent: Agent, server: URL): Agent {
  const serverName = agent.options.servername ?? urlToHttpOptions(server).hostname ?? '';
  const settings: AgentOptions = {
    keepAlive: true,
    timeout: 60_000,
    // Certificates that are given as text are parsed for each connection.
    // Like Go, trust every certificate in the CA file, even an intermediate without its root.
    secureContext: createSecureContext({ ...agent.options, allowPartialTrustChain: true }),
    ca: undefined,
    cert: undefined,
    key: undefined,
    // The SOCKS agent does not pass an IP address on to TLS, which would then check the certificate against "localhost".
    checkServerIdentity: (_, certificate) => checkServerIdentity(serverName, certificate),
  };
  Object.assign(agent.options, settings);
  // It connects to one server, so the pool needs no key that is put together from all these settings for each request.
  return Object.assign(agent, { keepAlive: true, getName: () => server.host });
}
