// The API client. The typed APIs of @kubernetes/client-node open a TLS connection for each request, which makes them
// three times slower, so that package only supplies the credentials.
import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as tlsRequest, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { urlToHttpOptions } from 'node:url';
import { ApiError, hasCode } from './api-error.ts';
import type { CredentialSource } from './credentials.ts';

export interface Call {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  body?: object;
  /** Default: JSON, or a JSON merge patch for PATCH. */
  contentType?: string;
  headers?: Readonly<Record<string, string>>;
  /** The request fails if the server sends nothing for this long. Default: 15 s; 0 for no timeout. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export type RequestCounter = (labels: { code: string; method: string; host: string }) => void;

export class Client {
  private readonly server: URL;
  private readonly address: RequestOptions;
  private readonly basePath: string;

  constructor(
    private readonly credentials: CredentialSource,
    private readonly count: RequestCounter = () => undefined,
  ) {
    this.server = credentials.server;
    const { hostname, port } = urlToHttpOptions(this.server);
    this.address = { hostname, port };
    this.basePath = this.server.pathname.replace(/\/$/, '');
  }

  /** Returns the parsed JSON response. Throws an `ApiError` unless the status is 2xx. */
  async call<T>(call: Call): Promise<T> {
    return JSON.parse(await text(await this.open(call))) as T;
  }

  /** Like `call`, but returns undefined for a 404. */
  async find<T>(call: Call): Promise<T | undefined> {
    try {
      return await this.call<T>(call);
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** Like `call`, but returns the response as a stream. A 401 is retried once, with reloaded credentials. */
  async open(call: Call): Promise<IncomingMessage> {
    let response = await this.send(call);
    if (response.statusCode === 401) {
      response.resume();
      this.credentials.reload();
      response = await this.send(call);
    }
    const code = response.statusCode ?? 0;
    if (code >= 300) throw ApiError.from(code, await text(response), response.headers['retry-after']);
    return response;
  }

  private async send(call: Call): Promise<IncomingMessage> {
    const { method = 'GET', path, body, timeoutMs = 15_000, signal } = call;
    const { agent, headers } = await this.credentials.get();
    const type = call.contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json');
    const options: RequestOptions = {
      ...this.address,
      method,
      path: this.basePath + path,
      agent,
      signal,
      timeout: timeoutMs,
      headers: {
        accept: 'application/json',
        'user-agent': 'kube-usher',
        ...call.headers,
        ...headers,
        ...(body && { 'content-type': type }),
      },
    };
    const payload = body && JSON.stringify(body);
    const count = (code: string): void => this.count({ code, method, host: this.server.host });

    return new Promise((resolve, reject) => {
      let response: IncomingMessage | undefined;
      const request = (this.server.protocol === 'http:' ? plainRequest : tlsRequest)(options, (answer) => {
        count(String(answer.statusCode));
        resolve((response = answer));
      });
      request.on('timeout', () => {
        this.credentials.dropIdleConnections();
        (response ?? request).destroy(new Error(`the API server sent nothing for ${timeoutMs / 1000} s`));
      });
      request.on('error', (error: NodeJS.ErrnoException) => {
        if (response) return;
        count('<error>');
        // The server closed an idle connection just as it was reused. Only a read is safe to repeat.
        if (method === 'GET' && request.reusedSocket && error.code === 'ECONNRESET') resolve(this.send(call));
        else reject(error);
      });
      // Node does not set Content-Length on a DELETE.
      if (payload) request.setHeader('content-length', Buffer.byteLength(payload));
      request.end(payload);
    });
  }
}
