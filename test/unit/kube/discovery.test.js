import { Readable } from 'node:stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HTTPProxy, Middleware, OpenShiftRoute, TLSRoute } from '../../../src/kinds/index.ts';
import { ApiError } from '../../../src/kube/api-error.ts';
import { Discovery } from '../../../src/kube/discovery.ts';
import { elapse, FAKE_CLOCK } from '../../support/watched-api.js';

beforeEach(() => void vi.useFakeTimers(FAKE_CLOCK));
afterEach(() => vi.useRealTimers());

const group = (name, version) => ({ metadata: { name }, versions: [version] });
const DOCUMENT = {
  items: [
    group('gateway.networking.k8s.io', { version: 'v1alpha2', resources: [{ resource: 'tlsroutes' }] }),
    group('traefik.io', { version: 'v1alpha1', resources: [{ resource: 'ingressroutes' }] }),
    group('route.openshift.io', { version: 'v1', freshness: 'Stale' }),
  ],
};

function serving(document) {
  return vi.fn(async ({ headers }) => {
    if (headers['if-none-match'] === '"1"') throw new ApiError(304, 'not modified');
    return Object.assign(Readable.from([JSON.stringify(document)]), { headers: { etag: '"1"' } });
  });
}

async function look(discovery, ...kinds) {
  const answers = Promise.all(kinds.map((kind) => discovery.mayServeNext(kind)));
  await elapse(5000);
  return answers;
}

test('one request answers for every kind and version, and is conditional from then on', async () => {
  const open = serving(DOCUMENT);
  const discovery = new Discovery({ open });
  const kinds = [TLSRoute, Middleware, HTTPProxy, OpenShiftRoute];
  expect(await look(discovery, ...kinds)).toEqual([true, false, false, true]);
  expect(await look(discovery, ...kinds)).toEqual([true, false, false, true]);
  expect(open.mock.calls.map(([{ headers }]) => headers['if-none-match'])).toEqual([undefined, '"1"']);
});

test.each([
  ['fails', () => Promise.reject(new ApiError(503, 'down'))],
  ['is not aggregated', serving({ kind: 'APIGroupList', groups: [] })],
])('where discovery %s, each kind is left to ask for itself', async (_, open) => {
  expect(await look(new Discovery({ open }), Middleware)).toEqual([true]);
});
