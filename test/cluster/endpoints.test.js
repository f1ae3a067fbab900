import { describe, expect, inject, test } from 'vitest';
import { applyAll, packagePath, readManifests } from '../support/sandbox/index.js';
import { addressesOf, copyOf, endpoints, everywhere, listedIn, readyIn } from '../support/copies.js';
import { SERVICE_NAME, slice, SLICE_MANAGER, slicesOf } from '../support/copies.js';
import { eventually, pod, ref, service, useCluster } from '../support/index.js';

const cluster = useCluster();
const withControllers = test.skipIf(!inject('binaries').controllerManager);
const [A, B, C] = ['10.1.0.1', '10.1.0.2', '10.1.0.3'];

const create = async (manifest) => (await cluster.api.create(manifest)).object;
const endpointsOf = ({ metadata }) => cluster.api.get({ kind: 'Endpoints', metadata });
const serves = (target, ...ips) =>
  eventually(async () => expect(await addressesOf(cluster.api, target)).toEqual(everywhere(...ips)));
const isTold = (target, reason) =>
  eventually(async () => expect(await cluster.events(target, reason)).toMatchObject([{ type: 'Warning' }]));
const hasNoCopy = (target) =>
  eventually(async () =>
    expect([await slicesOf(cluster.api, target), await endpointsOf(target)]).toEqual([[], undefined]),
  );

/** A source `web` with the addresses A and B, in a fresh namespace. */
async function newSource(metadata) {
  const namespace = await cluster.namespace();
  const source = await create(service({ namespace, ...metadata }));
  return { namespace, source, original: await create(slice('web', [A, B], { namespace })) };
}

async function newCopy(fields) {
  const made = await newSource();
  const target = await create(copyOf('web', { namespace: made.namespace, ...fields }));
  await serves(target, A, B);
  return { ...made, target };
}

describe('following the source', () => {
  test('an address joins, turns unready and leaves', async () => {
    const { api } = cluster;
    const { namespace, target } = await newCopy();

    await api.replace(slice('web', [A, B, C], { namespace }));
    await serves(target, A, B, C);

    const unready = { addresses: [B], conditions: { ready: false, serving: false, terminating: false }, zone: 'z' };
    const draining = { addresses: [C], conditions: { ready: false, serving: true, terminating: true }, nodeName: 'n' };
    const { object: original } = await api.replace(slice('web', [A, unready, draining], { namespace }));
    await serves(target, A);
    expect((await slicesOf(api, target)).map((each) => each.endpoints)).toEqual([original.endpoints]);
    expect(listedIn(await endpointsOf(target), 'notReadyAddresses')).toEqual([B]);

    await api.replace(slice('web', [], { namespace }));
    await serves(target);
  });

  test('the copy is marked as generated, and Kubernetes does not mirror it', async () => {
    const { target } = await newCopy();
    await cluster.idle();
    const marked = (labels) => ({
      metadata: {
        labels: { 'app.kubernetes.io/managed-by': 'kube-usher', ...labels },
        annotations: { 'kube-usher.io/source': 'Service/copy' },
        ownerReferences: [{ kind: 'Service', name: 'copy', uid: target.metadata.uid, controller: true }],
      },
    });
    expect(await slicesOf(cluster.api, target)).toMatchObject([marked({ [SLICE_MANAGER]: 'kube-usher' })]);
    expect(await endpointsOf(target)).toMatchObject(marked({ 'endpointslice.kubernetes.io/skip-mirror': 'true' }));
  });

  test('a target that is older than its source is filled when the source comes', async () => {
    const namespace = await cluster.namespace();
    const target = await create(copyOf('web', { namespace }));
    await isTold(target, 'InvalidCopy');
    await create(service({ namespace }));
    await create(slice('web', [A], { namespace }));
    await serves(target, A);
  });

  test.for([
    [['IPv4'], [A, B], [A, B]],
    [['IPv6'], ['fd00::1'], ['fd00::1']],
    [
      ['IPv4', 'IPv6'],
      [A, B, 'fd00::1'],
      [A, B],
    ],
    [['IPv6', 'IPv4'], [A, B, 'fd00::1'], ['fd00::1']],
  ])('a target of the families %j gets those of a dual-stack source', async ([ipFamilies, slices, listed]) => {
    const { namespace } = await newSource();
    await create(slice('web', ['fd00::1'], { namespace, name: 'web-6', addressType: 'IPv6' }));
    const ipFamilyPolicy = ipFamilies.length > 1 ? 'RequireDualStack' : 'SingleStack';
    const target = await create(copyOf('web', { namespace, spec: { ipFamilies, ipFamilyPolicy } }));
    await eventually(async () => expect(await addressesOf(cluster.api, target)).toEqual({ slices, endpoints: listed }));
  });

  test('1,200 addresses in 12 slices are all copied, and the Endpoints object says that it holds 1,000', async () => {
    const { api } = cluster;
    const namespace = await cluster.namespace();
    const block = (i) => Array.from({ length: 100 }, (_, j) => `10.2.${i}.${j + 1}`);
    const originals = Array.from({ length: 12 }, (_, i) => slice('web', block(i), { namespace, name: `web-${i}` }));
    await applyAll(api, [service({ namespace }), ...originals]);
    const target = await create(copyOf('web', { namespace }));

    await eventually(async () => expect(listedIn(await endpointsOf(target))).toHaveLength(1000));
    expect(readyIn(await slicesOf(api, target))).toEqual(readyIn(originals));
    const capacity = async () =>
      (await endpointsOf(target)).metadata.annotations['endpoints.kubernetes.io/over-capacity'];
    expect(await capacity()).toBe('truncated');

    for (const original of originals.splice(10)) await api.delete(original);
    await serves(target, ...readyIn(originals));
    await eventually(async () => expect(await capacity()).toBeUndefined());
  });

  test("ports are the target's, and follow an edit", async () => {
    const ports = [
      { name: 'number', port: 80, targetPort: 9000 },
      { name: 'named', port: 81, targetPort: 'http', appProtocol: 'http' },
      { name: 'unknown', port: 82, targetPort: 'other' },
      { name: 'plain', port: 53, protocol: 'UDP' },
    ];
    const { target } = await newCopy({ spec: { ports } });
    const stored = async () => [
      (await slicesOf(cluster.api, target))[0].ports,
      (await endpointsOf(target)).subsets[0].ports,
    ];
    const expected = [
      { name: 'number', protocol: 'TCP', port: 9000 },
      { name: 'named', protocol: 'TCP', port: 8080, appProtocol: 'http' },
      { name: 'unknown', protocol: 'TCP', port: 82 },
      { name: 'plain', protocol: 'UDP', port: 53 },
    ];
    expect(await stored()).toEqual([expected, expected]);

    await cluster.api.patch(target, { spec: { ports: [{ port: 443, targetPort: 8443 }] } });
    const port = { protocol: 'TCP', port: 8443 };
    await eventually(async () => expect(await stored()).toEqual([[{ name: '', ...port }], [port]]));
  });

  test('a headless target with no ports gets the addresses', async () => {
    const { target } = await newCopy({ spec: { clusterIP: 'None', ports: undefined } });
    expect((await endpointsOf(target)).subsets).toEqual([{ addresses: [{ ip: A }, { ip: B }] }]);
  });

  withControllers("the example follows another namespace's pods", async () => {
    await applyAll(cluster.api, readManifests(packagePath('examples/endpoint-copies/across-namespaces.yaml')));
    // Kubernetes lists only pods whose Node exists.
    await create({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'node' } });
    const database = await create(
      pod({ namespace: 'storage', labels: { app: 'postgres' }, spec: { nodeName: 'node' } }),
    );
    const conditions = [{ type: 'Ready', status: 'True' }];
    await cluster.api.status(database, { phase: 'Running', podIP: A, podIPs: [{ ip: A }], conditions });
    const target = ref('Service', 'database', 'reports');
    await serves(target, A);
    expect((await endpointsOf(target)).subsets[0].ports).toEqual([{ port: 5432, protocol: 'TCP' }]);

    await cluster.api.delete(database);
    await serves(target);
  });
});

describe('a copy edited by hand', () => {
  const meta = (metadata) => ({ metadata });
  test.for([
    ['EndpointSlice', 'other addresses', { endpoints: [{ addresses: [C] }], ports: [{ name: 'x', port: 1 }] }],
    ['EndpointSlice', 'no labels', meta({ labels: null })],
    ['EndpointSlice', "another Service's name", meta({ labels: { [SERVICE_NAME]: 'other' } })],
    ['EndpointSlice', 'no annotations and no owner', meta({ annotations: null, ownerReferences: null })],
    ['Endpoints', 'other addresses', { subsets: endpoints('copy', [C]).subsets }],
    ['Endpoints', 'no labels', meta({ labels: null })],
    ['Endpoints', 'no annotations and no owner', meta({ annotations: null, ownerReferences: null })],
  ])('is restored: %s with %s', async ([kind, , edit]) => {
    const { api } = cluster;
    const { target } = await newCopy();
    const before = kind === 'Endpoints' ? await endpointsOf(target) : (await slicesOf(api, target))[0];
    const essence = (object) => ({
      ...object,
      metadata: { ...object.metadata, managedFields: 0, resourceVersion: 0, generation: 0 },
    });

    await api.patch(before, edit);

    await eventually(async () => expect(essence(await api.get(before))).toEqual(essence(before)));
    await eventually(async () => expect(await slicesOf(api, target)).toHaveLength(1));
  });

  test('comes back when it is deleted, and keeps a label that someone adds', async () => {
    const { api } = cluster;
    const { namespace, target } = await newCopy();
    await api.delete((await slicesOf(api, target))[0]);
    await api.delete(await endpointsOf(target));
    await serves(target, A, B);

    await api.patch((await slicesOf(api, target))[0], meta({ labels: { team: 'edge' } }));
    await api.replace(slice('web', [C], { namespace }));
    await serves(target, C);
    expect(await slicesOf(api, target)).toMatchObject([meta({ labels: { team: 'edge' } })]);
  });
});

describe('what may be copied', () => {
  test('consent across namespaces is given and withdrawn', async () => {
    const { api } = cluster;
    const { namespace, source } = await newSource();
    const elsewhere = await cluster.namespace();
    const consent = (value) => api.patch(source, { metadata: { annotations: { 'kube-usher.io/copy-to': value } } });

    const { object: target, warnings } = await api.create(copyOf(`${namespace}/web`, { namespace: elsewhere }));
    expect(warnings).toEqual([expect.stringMatching(`CopyNotAllowed.*${elsewhere}.*kube-usher.io/copy-to`)]);
    await isTold(target, 'CopyNotAllowed');
    await hasNoCopy(target);

    for (const [given, withdrawn] of [
      [`team-a, ${elsewhere}`, 'team-a'],
      ['*', null],
    ]) {
      await consent(given);
      await serves(target, A, B);
      await consent(withdrawn);
      await hasNoCopy(target);
    }
  });

  test('a copy of a copy is refused', async () => {
    const { namespace } = await newCopy();
    const { object: second, warnings } = await cluster.api.create(copyOf('copy', { namespace, name: 'second' }));
    expect(warnings).toEqual([expect.stringMatching(/InvalidCopy.*itself a copy/)]);
    await isTold(second, 'InvalidCopy');
    await hasNoCopy(second);
  });

  test('a target that gets a selector loses its copy', async () => {
    const { target } = await newCopy();
    await cluster.api.patch(target, { spec: { selector: { app: 'other' } } });
    await isTold(target, 'InvalidCopy');
    await serves(target);
  });

  test("someone else's Endpoints object and slice are left alone", async () => {
    const { api } = cluster;
    const { namespace } = await newSource();
    const strangers = [
      await create(endpoints('copy', [C], { namespace })),
      await create(slice('copy', [C], { namespace })),
    ];
    const target = await create(copyOf('web', { namespace }));
    await isTold(target, 'NameConflict');
    expect(readyIn(await slicesOf(api, target))).toEqual([A, B, C]);
    expect(await Promise.all(strangers.map((each) => api.get(each)))).toEqual(strangers);

    for (const each of strangers) await api.delete(each);
    await serves(target, A, B);
  });
});

test.for([
  ['the source', ({ source }) => cluster.api.delete(source)],
  ['the target', ({ target }) => cluster.api.delete(target)],
  ['the request', ({ target }) => cluster.api.patch(target, { metadata: { annotations: null } })],
])('the copy goes with %s', async ([, remove]) => {
  const made = await newCopy();
  await remove(made);
  await hasNoCopy(made.target);
});

test('what changed while Usher was down is made up for', async () => {
  const [moved, withdrawn] = [await newCopy(), await newCopy()];
  await cluster.usher.stop();
  await cluster.api.delete(moved.original);
  await create(slice('web', [C], { namespace: moved.namespace, name: 'web-new' }));
  await cluster.api.patch(withdrawn.target, { metadata: { annotations: null } });
  await cluster.usher.start();
  await serves(moved.target, C);
  await hasNoCopy(withdrawn.target);
});

test('a second pass and a restart write nothing, for any copy in this file', async () => {
  const { target, original } = await newCopy();
  const touch = (object) => cluster.api.patch(object, { metadata: { labels: { touched: 'yes' } } });
  expect(await cluster.writesDuring(() => Promise.all([target, original].map(touch)))).toEqual([]);
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
});

withControllers('a Service that loses its selector and becomes a copy loses its old pods', async () => {
  const { namespace } = await newSource();
  const selector = { app: 'old' };
  const target = await create(service({ name: 'copy', namespace, spec: { selector } }));
  await cluster.api.apply({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'node' } });
  const old = await create(pod({ namespace, labels: selector, spec: { nodeName: 'node' } }));
  await cluster.api.status(old, {
    phase: 'Running',
    podIP: C,
    podIPs: [{ ip: C }],
    conditions: [{ type: 'Ready', status: 'True' }],
  });
  await eventually(async () => expect(readyIn(await slicesOf(cluster.api, target))).toEqual([C]));
  // The endpoints controller does not run here.
  await create(
    endpoints('copy', [C], { namespace, labels: { 'endpoints.kubernetes.io/managed-by': 'endpoint-controller' } }),
  );

  await cluster.api.patch(target, { metadata: copyOf('web').metadata, spec: { selector: null } });
  await serves(target, A, B);
  expect(await cluster.events(target, 'NameConflict')).toEqual([]);
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
});
