import { beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { applyAll } from '../support/sandbox/index.js';
import { ALLOW, asking, gateway, httpRoute, ingressClasses, NGINX, NGINX_NEWER } from '../support/allowlist.js';
import { TRAEFIK, traefikObject } from '../support/allowlist.js';
import { eventually, providers, useCluster } from '../support/index.js';

const [OFFICE, HOME, STRANGER] = ['127.0.0.2', '127.0.0.3', '127.0.0.4'];

describe.skipIf(!inject('binaries').traefik)('through Traefik', () => {
  const cluster = useCluster({ crds: ['traefik', 'gateway-api'], traefik: ['nginx', 'ingress', 'crd', 'gateway'] });
  beforeAll(() => applyAll(cluster.api, ingressClasses()));

  /** A Namespace with a backend and the provider `office`. */
  async function site(metadata) {
    const namespace = await cluster.namespace(metadata);
    await applyAll(cluster.api, [cluster.traefik.backend('web', namespace), providers({ office: OFFICE }, namespace)]);
    return { namespace, host: `web.${namespace}.test` };
  }

  const statusOf = async (host, from, path) => (await cluster.traefik.probe({ host, from, path })).status;

  /** Waits until each client gets its status. */
  function answers(host, expected, path) {
    return eventually(async () => {
      const pairs = Object.keys(expected).map(async (from) => [from, await statusOf(host, from, path)]);
      expect(Object.fromEntries(await Promise.all(pairs))).toEqual(expected);
    });
  }

  /** Every status that a stranger gets who keeps asking while `action` runs. */
  async function strangerSees(host, action) {
    const seen = new Set();
    let isDone = false;
    const keepAsking = async () => {
      while (!isDone) seen.add(await statusOf(host, STRANGER));
    };
    await Promise.all([keepAsking(), action().finally(() => (isDone = true))]);
    return [...seen];
  }

  function gatewayRoute({ namespace, host }, rules = [{}]) {
    const backendRefs = [{ group: 'traefik.io', kind: 'TraefikService', name: 'web' }];
    const spec = { hostnames: [host], rules: rules.map((rule) => (rule.filters ? rule : { ...rule, backendRefs })) };
    const weighted = { services: [{ name: 'web', port: 'http' }] };
    return [
      ...gateway({ namespace, port: cluster.traefik.port }),
      traefikObject('TraefikService', { name: 'web', namespace }, { weighted }),
      httpRoute({ namespace, annotations: { [ALLOW]: 'office' }, spec }),
    ];
  }

  const WAYS_IN = {
    nginx: (place) => [asking('office', place)],
    Ingress: (place) => [asking('office', { ...place, className: 'traefik' })],
    Gateway: gatewayRoute,
  };

  test.each(Object.keys(WAYS_IN))('its %s provider admits the list, before and after an edit', async (provider) => {
    const place = await site();
    const seen = await strangerSees(place.host, async () => {
      await applyAll(cluster.api, WAYS_IN[provider](place));
      await answers(place.host, { [OFFICE]: 200, [HOME]: 403 });
      await cluster.api.apply(providers({ office: HOME }, place.namespace));
      await answers(place.host, { [OFFICE]: 403, [HOME]: 200 });
      await cluster.api.delete(providers({}, place.namespace));
      await answers(place.host, { [OFFICE]: 403, [HOME]: 403 });
    });
    expect(seen).toContain(403);
    expect(seen).not.toContain(200);
  });

  test('a stranger never gets in while an Ingress moves between nginx and traefik', async () => {
    const { namespace, host } = await site();
    // Only the Ingress provider applies this Middleware, so the path that arrives tells which provider is serving.
    await cluster.api.apply(traefikObject('Middleware', { name: 'mark', namespace }, { addPrefix: { prefix: '/t' } }));
    const annotations = { [TRAEFIK]: `${namespace}-mark@kubernetescrd` };
    const { object } = await cluster.api.create(asking('office', { namespace, annotations }));
    const seen = await strangerSees(host, async () => {
      for (const ingressClassName of ['nginx', 'traefik', 'nginx', 'traefik', 'nginx', 'traefik']) {
        await cluster.api.patch(object, { spec: { ingressClassName } });
        const page = { status: 200, body: ingressClassName === 'traefik' ? '/t/cart' : '/cart' };
        await eventually(async () =>
          expect(await cluster.traefik.probe({ host, path: '/cart', from: OFFICE })).toEqual(page),
        );
      }
    });
    expect(seen).toContain(403);
    expect(seen).not.toContain(200);
    expect((await cluster.api.get(object)).metadata.annotations).not.toHaveProperty([NGINX]);
  });

  test('an empty key that would overrule the list gets the list too', async () => {
    const { namespace, host } = await site();
    await cluster.api.create(asking('office', { namespace, annotations: { [NGINX_NEWER]: '' } }));
    await answers(host, { [OFFICE]: 200, [HOME]: 403 });
  });

  test.each([
    ['a Namespace with -- in its name', { name: 'team--a' }, {}],
    ['an Ingress with dots in a long name', {}, { name: `www.${'x'.repeat(60)}.${'y'.repeat(60)}` }],
    ['an Ingress with generateName', {}, { generateName: 'web-' }],
  ])('the reference finds the Middleware of %s', async (_, namespace, metadata) => {
    const place = await site(namespace);
    const seen = await strangerSees(place.host, async () => {
      await cluster.api.create(asking('office', { ...place, ...metadata, className: 'traefik' }));
      await answers(place.host, { [OFFICE]: 200, [HOME]: 403 });
    });
    expect(seen).not.toContain(200);
  });

  test('names that Traefik folds into one keep their own lists', async () => {
    const [first, second] = [await site({ name: 'a-b' }), await site({ name: 'a' })];
    await cluster.api.create(asking(OFFICE, { ...first, name: 'c', className: 'traefik' }));
    await cluster.api.create(asking(HOME, { ...second, name: 'b-c', className: 'traefik' }));
    await answers(first.host, { [OFFICE]: 200, [HOME]: 403 });
    await answers(second.host, { [OFFICE]: 403, [HOME]: 200 });
  });

  test('every rule of an HTTPRoute is closed, a redirect too', async () => {
    const place = await site();
    const redirect = {
      type: 'RequestRedirect',
      requestRedirect: { path: { type: 'ReplaceFullPath', replaceFullPath: '/' } },
    };
    const rules = [{}, { matches: [{ path: { type: 'PathPrefix', value: '/old' } }], filters: [redirect] }];
    await applyAll(cluster.api, gatewayRoute(place, rules));
    await answers(place.host, { [OFFICE]: 200, [HOME]: 403 });
    await answers(place.host, { [OFFICE]: 302, [HOME]: 403 }, '/old');
  });

  test('one edit of _revoked shuts an address out of a wider range, on every way in', async () => {
    const places = [];
    for (const manifestsFor of Object.values(WAYS_IN)) {
      const place = await site();
      await applyAll(cluster.api, [providers({ office: '127.0.0.0/24' }, place.namespace), ...manifestsFor(place)]);
      await answers(place.host, { [OFFICE]: 200, [HOME]: 200 });
      places.push(place);
    }
    await cluster.api.apply(providers({ _revoked: HOME }));
    for (const { host } of places) await answers(host, { [OFFICE]: 200, [HOME]: 403, [STRANGER]: 200 });
    await cluster.api.delete(providers({}));
  });

  test.each([
    ['nginx', 'alone', undefined],
    ['nginx', 'beside a rule', [{ host: 'bare.test' }]],
    ['traefik', 'alone', undefined],
  ])('with the class %s, spec.defaultBackend %s has the list', async (className, _, rules) => {
    const { namespace } = await site();
    const spec = { defaultBackend: { service: { name: 'web', port: { name: 'http' } } }, rules };
    const { object } = await cluster.api.create(asking('office', { namespace, className, spec }));
    // It answers for every host, so it must be gone before the next test.
    onTestFinished(async () => {
      await cluster.api.delete(object);
      await answers('bare.test', { [OFFICE]: 404 });
    });
    await answers('bare.test', { [OFFICE]: 200, [STRANGER]: 403 });
  });

  test('--traefik-safe-naming, where Traefik does not use it, shuts everyone out and opens nothing', async () => {
    const place = await site();
    const { object } = await cluster.api.create(asking('office', { ...place, className: 'traefik' }));
    await answers(place.host, { [OFFICE]: 200 });
    const seen = await strangerSees(place.host, async () => {
      await cluster.usher.restart({ args: ['--traefik-safe-naming'] });
      await answers(place.host, { [OFFICE]: 404 });
      expect((await cluster.api.get(object)).metadata.annotations[TRAEFIK]).toMatch(
        /^test-\d+_usher-allow-web-\w+@\w+$/,
      );
      await cluster.usher.restart();
      await answers(place.host, { [OFFICE]: 200 });
    });
    expect(seen).not.toContain(200);
  });
});
