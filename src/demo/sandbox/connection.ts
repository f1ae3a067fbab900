import type { IncomingMessage } from 'node:http';
import { Agent } from 'node:https';
import { text } from 'node:stream/consumers';
import { Client, type Call } from '../../kube/client.ts';

/** The address of an API server, and a bearer token for it. */
export interface Credentials {
  server: string;
  /** The CA certificate, as PEM. */
  ca: string;
  token: string;
}

export interface RequestOptions extends Omit<Call, 'path'> {
  /** Parameters whose value is undefined are left out. */
  query?: Record<string, string | undefined>;
}

export interface Reply<T> {
  object: T;
  /** The texts of the Warning headers, as kubectl would print them. */
  warnings: string[];
}

/** Usher's own `Client` with a fixed token. It adds what a test wants to see: the warnings, and bodies that are not JSON. */
export class Connection {
  readonly #agent: Agent;
  readonly #client: Client;

  constructor({ server, ca, token }: Credentials) {
    const agent = new Agent({ keepAlive: true, ca, maxSockets: 64, timeout: 30_000 });
    // The API server derives the default field manager from the user agent, so it must differ from Usher's.
    const headers = { authorization: `Bearer ${token}`, 'user-agent': 'sandbox' };
    this.#agent = agent;
    this.#client = new Client({
      server: new URL(server),
      get: () => Promise.resolve({ agent, headers }),
      reload: () => undefined,
      dropIdleConnections: () => undefined,
    });
  }

  /** Sends one request, and parses the response if it is JSON. Throws an `ApiError` unless the status is 2xx. */
  async request<T>(path: string, options: RequestOptions = {}): Promise<Reply<T>> {
    // The API server gives up on a request after 60 s, and its own error says more than a timeout here would.
    const response = await this.open(path, { timeoutMs: 70_000, ...options });
    return { object: (await bodyOf(response)) as T, warnings: warningsOf(response) };
  }

  /** Like `request`, but returns the response as a stream, with no time limit. */
  open(path: string, { query = {}, ...call }: RequestOptions): Promise<IncomingMessage> {
    const parameters = new URLSearchParams();
    for (const [key, value] of Object.entries(query)) if (value !== undefined) parameters.set(key, value);
    const search = parameters.size > 0 ? `${path.includes('?') ? '&' : '?'}${parameters.toString()}` : '';
    return this.#client.open({ timeoutMs: 0, ...call, path: path + search });
  }

  close(): void {
    this.#agent.destroy();
  }
}

async function bodyOf(response: IncomingMessage): Promise<unknown> {
  const body = await text(response);
  return response.headers['content-type']?.includes('json') ? JSON.parse(body) : body;
}

/** A header reads `299 - "text"`, in UTF-8, which Node decodes as Latin-1. */
function warningsOf(response: IncomingMessage): string[] {
  return (response.headersDistinct.warning ?? []).map((header) =>
    Buffer.from(header, 'latin1')
      .toString()
      .replace(/^299 \S+ "(.*)"$/s, '$1')
      .replace(/\\(.)/g, '$1'),
  );
}

/** Returns the text of a kubeconfig file, in JSON. */
export function kubeconfigFor({ server, ca, token }: Credentials): string {
  const name = 'sandbox';
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': btoa(ca) } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  };
  return JSON.stringify(config, null, 2);
}
