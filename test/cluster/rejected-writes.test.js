// Only stored writes count. Random writes to a route are stored, rejected after admission, or only posted as reviews.
import fc from 'fast-check';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { applyAll } from '../support/sandbox/index.js';
import { ALLOW, ingressClasses, TRAEFIK, traefikObject } from '../support/allowlist.js';
import { allowing, ENVOY, gatewayClass, gatewayNamed, ISTIO, istioGateway } from '../support/gateways.js';
import { routeOn, securityPolicy, targeting, virtualService } from '../support/gateways.js';
import { eventually, useCluster } from '../support/index.js';
import { addLaterWebhook, REJECTIONS, withFullQuota, withLabels } from '../support/rejections.js';
import { post, reviewOf } from '../support/reviews.js';
import { answers, createSite, HOME, OFFICE, ROUTES, statusOf, STRANGER } from '../support/sites.js';

const SEED = Number(process.env.USHER_TEST_SEED ?? 1);
const CLIENTS = [OFFICE, HOME, STRANGER];
const [envoy, istio] = [gatewayNamed('envoy'), gatewayNamed('istio')];
const listed = gatewayNamed('listed', { spec: { gatewayClassName: 'envoy' } });
const rules = [{ backendRefs: [{ name: 'web', port: 80 }] }];

const cluster = useCluster({
  crds: ['traefik', 'gateway-api', 'envoy-gateway', 'istio'],
  traefik: ['ingress', 'crd', 'gateway'],
  usher: { replicas: 2, args: ['--leader-elect'] },
});
beforeAll(async () => {
  await cluster.namespace({ name: 'edge' });
  await cluster.namespace({ name: 'istio-system' });
  const classes = [...ingressClasses(), gatewayClass('envoy', ENVOY), gatewayClass('istio', ISTIO)];
  const list = securityPolicy({ ...targeting(listed), ...allowing(`${HOME}/32`) }, { namespace: 'edge' });
  await applyAll(cluster.api, [...classes, envoy, listed, list, istio, istioGateway()]);
  await addLaterWebhook(cluster);
});

/** A version of the route: its list (none for a public one), and which of two hosts it serves. */
const version = fc.record({
  list: fc.option(fc.subarray([OFFICE, HOME], { minLength: 1 }), { freq: 3, nil: undefined }),
  hosts: fc.subarray(['a', 'b'], { minLength: 1 }),
});
const FATES = [
  'stored',
  'stored',
  'stored',
  'deleted',
  'validation',
  'webhook',
  'create',
  'create',
  'forged',
  'forged',
];
const STEPS = fc.sample(fc.record({ fate: fc.constantFrom(...FATES), next: version, claimed: version }), {
  seed: SEED,
  numRuns: 60,
});

const admits = (route, client) => route !== undefined && (route.list?.includes(client) ?? true);
const asking = ({ list }) => ({ annotations: list && { [ALLOW]: list.join(', ') } });

/**
 * Plays the steps. `inForce` waits until a version applies. `onWrite` is told before each write that will be stored, and
 * `onSettled` once it applies. Every other write is followed by no wait at all.
 */
async function play(manifestFor, { onWrite, inForce, onSettled }) {
  const { api } = cluster;
  let current;
  const send = async (manifest) => {
    const resourceVersion = (await api.get(manifest))?.metadata.resourceVersion;
    if (!resourceVersion) return api.create(manifest);
    return api.replace({ ...manifest, metadata: { ...manifest.metadata, resourceVersion } });
  };
  for (const [i, { fate, next, claimed }] of STEPS.entries()) {
    const manifest = withLabels(manifestFor(next), { step: String(i) });
    if (fate in REJECTIONS) {
      const [spoil, message] = REJECTIONS[fate];
      await eventually(() => expect(send(spoil(manifest))).rejects.toThrow(message));
    } else if (fate === 'create' && current) {
      await expect(api.create(manifest)).rejects.toMatchObject({ code: 409 });
    } else if (fate === 'create') {
      await withFullQuota(cluster, manifest, () => expect(api.create(manifest)).rejects.toThrow('exceeded quota'));
    } else if (fate === 'forged') {
      const oldObject = manifestFor(claimed);
      Object.assign(oldObject.metadata, { uid: 'made-up', resourceVersion: '1' });
      const replica = { ...cluster, usher: cluster.replicas[i % 2] };
      for (const old of [oldObject, null])
        expect((await post(replica, '/guard', reviewOf(manifest, old))).status).toBe(200);
    } else if (fate === 'stored' || current) {
      const after = fate === 'stored' ? next : undefined;
      await onWrite(current, after);
      // Traefik writes an HTTPRoute's status, and a replace that races with that fails.
      await (after ? eventually(() => send(manifest)) : api.delete(manifest));
      await inForce((current = after));
      await onSettled(current);
    }
  }
  await cluster.idle();
}

describe.skipIf(!inject('binaries').traefik)('through Traefik', () => {
  test.each(['Ingress', 'Gateway'])('the %s provider follows only the stored versions', async (provider) => {
    const site = await createSite(cluster);
    let possible = [undefined];
    let isDone = false;
    const [wrong, seen] = [[], new Set()];
    const keepAsking = async (client) => {
      while (!isDone) {
        const versions = possible;
        const status = await statusOf(cluster, site, client);
        const expected = [...versions, ...possible].map((each) => (!each ? 404 : admits(each, client) ? 200 : 403));
        // Traefik learns of a route and its Middleware through two watches, and drops a route that comes first.
        const isDropped = status === 404;
        // A new route starts with what the rejected writes before it admit too, until the reconciler applies its list.
        const isNotYetAdmitted = status === 403 && expected[0] === 404;
        const isInBetween = expected.length > 2 && (isDropped || isNotYetAdmitted);
        if (!expected.includes(status) && !isInBetween) wrong.push({ client, status, versions });
        seen.add(status);
        await new Promise((resolve) => setTimeout(resolve, 5));
      }
    };
    const played = play((each) => ROUTES[provider]({ ...site, ...asking(each) }), {
      // The array grows in place, for the requests that are under way.
      onWrite: (_before, after) => possible.push(after),
      async inForce(route) {
        const statuses = CLIENTS.map((client) => [client, !route ? 404 : admits(route, client) ? 200 : 403]);
        await eventually(async () => {
          const ranges = (await cluster.api.list('Middleware', site)).map(({ spec }) => spec.ipAllowList.sourceRange);
          expect(ranges).toEqual(route?.list ? [route.list.map((client) => `${client}/32`)] : []);
        });
        await answers(cluster, site, Object.fromEntries(statuses));
      },
      onSettled: (route) => (possible = [route]),
    });
    await Promise.all([...CLIENTS.map(keepAsking), played.finally(() => (isDone = true))]);
    expect(wrong).toEqual([]);
    expect([...seen].sort()).toEqual([200, 403, 404]);
  });

  test('a Middleware that was handed to the user outlasts a request that is rejected', async () => {
    const site = await createSite(cluster);
    const [admin, { namespace }] = [{ ...site, path: '/admin' }, site];
    const route = (annotations) => ROUTES.Ingress({ ...admin, name: 'admin', annotations });
    const mine = traefikObject('Middleware', { namespace, name: 'mine' }, { ipAllowList: { sourceRange: [OFFICE] } });
    await applyAll(cluster.api, [ROUTES.Ingress({ ...site, name: 'public' }), mine]);
    const { object } = await cluster.api.create(route({ [TRAEFIK]: `${namespace}-mine@kubernetescrd` }));
    for (const annotations of [{ [ALLOW]: 'office' }, { [TRAEFIK]: null }, { [ALLOW]: null }]) {
      await cluster.idle();
      await cluster.api.patch(object, { metadata: { annotations } });
    }
    await cluster.idle();
    const rejected = { metadata: { annotations: { [ALLOW]: HOME }, labels: { rejected: 'true' } } };
    const writes = await cluster.writesDuring(() =>
      expect(cluster.api.patch(object, rejected)).rejects.toThrow(REJECTIONS.webhook[1]),
    );
    expect(writes).toEqual([]);
    await answers(cluster, admin, { [OFFICE]: 200, [HOME]: 403, [STRANGER]: 403 });
  });
});

// These two read the policies as their vendors' documents say, and share no code with Usher.
const envoyAdmits = (policies, _host, client) =>
  policies.every(({ spec }) => spec.authorization.rules[0].principal.clientCIDRs.includes(`${client}/32`));
const istioAdmits = (policies, host, client) =>
  policies.every(({ spec: { rules } }) =>
    rules.every(
      ({ from, to }) =>
        !to[0].operation.hosts.includes(host) || from[0].source.notRemoteIpBlocks.includes(`${client}/32`),
    ),
  );
const onGateway = (gateway) => (hostnames, metadata) => routeOn(gateway, { ...metadata, spec: { hostnames, rules } });

describe('on the stored objects', () => {
  test.each([
    ['Envoy Gateway', onGateway(envoy), 'SecurityPolicy', undefined, envoyAdmits],
    ["Istio's Gateway API", onGateway(istio), 'AuthorizationPolicy', 'edge', istioAdmits],
    [
      "Istio's own API",
      (hosts, metadata) => virtualService({ ...metadata, spec: { hosts } }),
      'AuthorizationPolicy',
      'istio-system',
      istioAdmits,
    ],
  ])('%s follows only the stored versions', async (_, routeFor, policyKind, policyNamespace, policiesAdmit) => {
    const namespace = await cluster.namespace();
    const hostsOf = (route) => route?.hosts.map((host) => `${host}.${namespace}.test`) ?? [];
    const manifestFor = (each) => routeFor(hostsOf(each), { namespace, ...asking(each) });
    const { kind, apiVersion } = manifestFor(STEPS[0].next);
    const selection = { namespace: policyNamespace ?? namespace };
    const recorders = [
      await cluster.record(kind, { namespace, apiVersion }),
      await cluster.record(policyKind, selection),
    ];
    const whoGetsIn = (route, isAdmitted) =>
      hostsOf(route).map((host) => CLIENTS.filter((client) => isAdmitted(host, client)));
    await play(manifestFor, {
      onWrite: () => undefined,
      inForce: (route) =>
        eventually(async () => {
          const policies = await cluster.api.list(policyKind, selection);
          expect(policies).toHaveLength(route?.list ? 1 : 0);
          expect(policies[0]?.metadata.annotations ?? {}).not.toHaveProperty(['kube-usher.io/pending-write']);
          expect(whoGetsIn(route, (host, client) => policiesAdmit(policies, host, client))).toEqual(
            whoGetsIn(route, (_host, client) => admits(route, client)),
          );
        }),
      onSettled: () => undefined,
    });

    // Both kinds are in one etcd, so their versions are in one order.
    const changes = (await Promise.all(recorders.map((each) => each.changes()))).flat();
    changes.sort((a, b) => a.object.metadata.resourceVersion - b.object.metadata.resourceVersion);
    const [policies, wrong] = [new Map(), []];
    let [before, last, isApplied] = [undefined, undefined, true];
    for (const { type, object } of changes) {
      const { name, annotations, resourceVersion } = object.metadata;
      if (object.kind === kind) {
        const stored = { list: annotations?.[ALLOW]?.split(', '), hosts: object.spec.hostnames ?? object.spec.hosts };
        [before, last, isApplied] = [last, type === 'DELETED' ? undefined : stored, false];
      } else if (type === 'DELETED') policies.delete(name);
      else policies.set(name, object);
      const differing = (last?.hosts ?? [])
        .flatMap((host) => CLIENTS.map((client) => ({ host, client })))
        .filter(({ host, client }) => policiesAdmit([...policies.values()], host, client) !== admits(last, client));
      const isAsBefore = ({ host, client }) =>
        admits(before, client) !== admits(last, client) || (admits(last, client) && !before.hosts.includes(host));
      // Once the last version applies, nothing may change any more until the next is stored.
      const unexplained = differing.filter((each) => isApplied || !isAsBefore(each));
      if (unexplained.length > 0) wrong.push({ resourceVersion, unexplained, before, last });
      isApplied ||= differing.length === 0;
    }
    expect(wrong).toEqual([]);
    expect(changes.length).toBeGreaterThan(25);
  });

  test("an edit that would leave a Gateway's list is refused, and prepares nothing", async () => {
    const namespace = await cluster.namespace();
    await cluster.api.create(routeOn(listed, { namespace, spec: { rules } }));
    const moved = routeOn(envoy, { namespace, allow: OFFICE, spec: { rules } });
    const writes = await cluster.writesDuring(() =>
      expect(cluster.api.patch(moved, moved)).rejects.toThrow(/two steps: first change only kube-usher.io.allow/),
    );
    expect(writes).toEqual([]);
  });

  test('reviews for routes that never come leave a bounded number of policy objects, and then none', async () => {
    const namespace = await cluster.namespace();
    const reviews = Array.from({ length: 260 }, (_, i) =>
      reviewOf(ROUTES.Ingress({ namespace, name: `web-${i}`, ...asking({ list: [OFFICE] }) })),
    );
    const codes = new Set();
    while (reviews.length > 0) {
      const answered = await Promise.all(reviews.splice(0, 65).map((review) => post(cluster, '/guard', review)));
      for (const { body } of answered) codes.add(body.response.status?.code ?? 200);
    }
    expect([...codes].sort()).toEqual([200, 429]);
    expect((await cluster.api.list('Middleware', { namespace })).length).toBeLessThanOrEqual(216);
    await eventually(async () => expect(await cluster.api.list('Middleware', { namespace })).toEqual([]), {
      timeout: 70_000,
    });
  });
});
