import { describe, expect, test } from 'vitest';
import { Scheme } from '../../../src/core/kind.ts';
import { withAnnotations } from '../../../src/core/metadata.ts';
import { AppConfig, Ingress, Service } from '../../../src/kinds/index.ts';
import { ApiError } from '../../../src/kube/api-error.ts';
import { Client } from '../../../src/kube/client.ts';
import { PatchNotApplied, Writer } from '../../../src/kube/writer.ts';
import { quietTelemetry } from '../../support/fake-api.js';
import { ingress, pod, service } from '../../support/objects.js';

const web = ingress({ namespace: 'shop', uid: 'u', resourceVersion: '7', annotations: { old: '1', kept: '2' } });
const edited = withAnnotations(web, { old: undefined, added: '3' });
const PATH = '/apis/networking.k8s.io/v1/namespaces/shop/ingresses';

/** A writer whose requests get these answers in turn. */
function writerWith(answers, options) {
  const [calls, cached] = [[], []];
  const client = new Client({ server: new URL('https://127.0.0.1') });
  client.call = async (call) => {
    const answer = answers[calls.push(call) - 1];
    if (answer instanceof Error) throw answer;
    return answer;
  };
  const caches = { served: (kind) => kind, written: (_kind, object) => (cached.push(object), object) };
  return {
    calls,
    cached,
    writer: new Writer(client, caches, new Scheme([Ingress, Service, AppConfig]), quietTelemetry().log, options),
  };
}

test('a create is a POST, and its result goes into the caches', async () => {
  const { writer, calls, cached } = writerWith([web]);
  await writer.write({ action: 'create', after: edited });
  expect([calls, cached]).toEqual([[{ method: 'POST', path: `${PATH}?fieldManager=kube-usher`, body: edited }], [web]]);
});

test('an update sends only what changed, on condition of the version', async () => {
  const { writer, calls } = writerWith([edited]);
  await writer.write({ action: 'update', before: web, after: edited });
  expect(calls[0].body).toEqual({ metadata: { resourceVersion: '7', annotations: { old: null, added: '3' } } });
});

test('an update that another webhook undoes is an error', async () => {
  await expect(writerWith([web]).writer.write({ action: 'update', before: web, after: edited })).rejects.toThrow(
    PatchNotApplied,
  );
});

test('a delete holds for that very version, and an object that has gone is no error', async () => {
  const { writer, calls } = writerWith([new ApiError(404, 'not found')]);
  await writer.write({ action: 'delete', before: web });
  expect(calls).toMatchObject([
    { method: 'DELETE', path: `${PATH}/web`, body: { preconditions: { uid: 'u', resourceVersion: '7' } } },
  ]);
});

test('a new condition gets its time, and an old one keeps it', async () => {
  const before = { ...AppConfig.type, metadata: { name: 'a', namespace: 'shop' } };
  const after = { ...before, status: { conditions: [{ type: 'New' }, { type: 'Old', lastTransitionTime: 'then' }] } };
  const { writer, calls } = writerWith([new ApiError(409, 'conflict')]);
  await expect(writer.write({ action: 'status', before, after })).rejects.toThrow('conflict');
  expect(calls[0].path).toContain('/a/status?');
  expect(calls[0].body.status.conditions.map((each) => each.lastTransitionTime)).toEqual([
    expect.stringMatching(/^\d{4}-.*\dZ$/),
    'then',
  ]);
});

test('a dry run says so, and leaves the caches alone', async () => {
  const { writer, calls, cached } = writerWith([web], { dryRun: true });
  await writer.write({ action: 'create', after: web });
  expect([calls[0].path.endsWith('&dryRun=All'), cached]).toEqual([true, []]);
});

test('nothing is sent past the guard, or for a kind that no feature declares', async () => {
  const guarded = writerWith([], { guard: { pass: () => Promise.reject(new Error('not the leader')) } });
  await expect(guarded.writer.write({ action: 'create', after: web })).rejects.toThrow('not the leader');
  const plain = writerWith([]);
  await expect(plain.writer.write({ action: 'create', after: pod() })).rejects.toThrow('no feature declares');
  expect([...guarded.calls, ...plain.calls]).toEqual([]);
});

describe('a field that someone applies', () => {
  const managedFields = [
    { manager: 'helm', operation: 'Apply', fieldsV1: { 'f:spec': { 'f:loadBalancerSourceRanges': {} } } },
  ];
  const version = (resourceVersion, range, managers) =>
    service({
      namespace: 'shop',
      resourceVersion,
      managedFields: managers,
      spec: { loadBalancerSourceRanges: [range] },
    });
  const change = {
    action: 'update',
    before: version('1', 'a', managedFields),
    after: version('1', 'b', managedFields),
  };

  test('is given back if the patch took it', async () => {
    const { writer, calls } = writerWith([version('2', 'b', []), version('3', 'b', managedFields)]);
    await writer.write(change);
    expect(calls[1].body).toEqual({ metadata: { managedFields, resourceVersion: '2' } });
  });

  test('costs no second write otherwise', async () => {
    const { writer, calls } = writerWith([version('2', 'b', managedFields)]);
    await writer.write(change);
    expect(calls).toHaveLength(1);
  });
});
