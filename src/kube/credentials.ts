import type { Agent, AgentOptions, RequestOptions } from 'node:https';
import type { OutgoingHttpHeaders } from 'node:http';
import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';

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

/** The library reads its certificate files and builds an agent on each call, too much to do for every request. */
const FRESH_FOR_MS = 10_000;

/** Authenticates through @kubernetes/client-node, but over one keep-alive agent where it would make one a request. */
export class Credentials implements CredentialSource {
  private config: KubeConfig;
  private current?: { transport: Promise<Transport>; until: number };
  private shared?: { agent: Agent; identity: unknown };

  constructor(private readonly load: () => KubeConfig) {
    this.config = load();
  }

  get server(): URL {
    return new URL(this.config.getCurrentCluster()?.server ?? '');
  }

  get(): Promise<Transport> {
    if (!this.current || performance.now() > this.current.until) {
      const transport = this.authenticate();
      this.current = { transport, until: performance.now() + FRESH_FOR_MS };
      transport.catch(() => (this.current = undefined));
    }
    return this.current.transport;
  }

  /** After a 401: reads everything again, since the library would keep a rotated token for up to a minute. */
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
      this.shared = { agent: keptAlive(options.agent as Agent), identity };
    }
    const basic = options.auth ? { Authorization: `Basic ${Buffer.from(options.auth).toString('base64')}` } : {};
    return { agent: this.shared.agent, headers: { ...basic, ...(options.headers as OutgoingHttpHeaders) } };
  }
}

/** The library's agent knows of TLS and proxies, but takes no option for keep-alive. */
function keptAlive(agent: Agent): Agent {
  const settings: AgentOptions = {
    keepAlive: true,
    timeout: 60_000,
    // Given as text, the certificates are parsed for each connection and copied into the pool's key for each request.
    secureContext: createSecureContext(agent.options),
    ca: undefined,
    cert: undefined,
    key: undefined,
  };
  Object.assign(agent.options, settings);
  return Object.assign(agent, { keepAlive: true });
}
