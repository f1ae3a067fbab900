// For unit tests that run on a fake clock, which rules out a real API server.
import { ApiError } from '../../src/kube/api-error.ts';
import { Client } from '../../src/kube/client.ts';
import { createLogger } from '../../src/telemetry/log.ts';
import { Metrics } from '../../src/telemetry/metrics.ts';

export const quietTelemetry = () => ({ log: createLogger('silent'), metrics: new Metrics() });

/** A client whose calls go to a map of objects by path. While `fault` is set, every call throws it. */
export class FakeApi extends Client {
  calls = 0;
  fault;

  constructor(objects = new Map()) {
    super({ server: new URL('https://127.0.0.1') });
    this.objects = objects;
  }

  async call({ method = 'GET', path, body }) {
    this.calls++;
    if (this.fault) throw this.fault;
    const key = method === 'POST' ? `${path}/${body.metadata.name}` : path;
    const old = this.objects.get(key);
    const version = old?.metadata.resourceVersion ?? 0;
    if (method !== 'POST' && !old) throw new ApiError(404, 'not found');
    if (method === 'GET') return old;
    if (method === 'POST' && old) throw new ApiError(409, 'already exists');
    if (method === 'PUT' && body.metadata.resourceVersion !== version) throw new ApiError(409, 'conflict');
    const stored = { ...(method === 'PATCH' && old), ...body };
    this.objects.set(key, { ...stored, metadata: { ...stored.metadata, resourceVersion: version + 1 } });
    return this.objects.get(key);
  }
}
