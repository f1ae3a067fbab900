import { beforeAll, expect, inject, test } from 'vitest';
import { applyAll } from '../support/sandbox/index.js';
import { ALLOW, gateway, httpRoute, traefikObject } from '../support/allowlist.js';
import { eventually, ingress, ingressClass, useCluster, usher } from '../support/index.js';

const cluster = useCluster({
  crds: ['traefik', 'gateway-api'],
  traefik: ['ingress', 'crd', 'gateway'],
  controllerManager: false,
});
const hasTraefik = Boolean(inject('binaries').traefik);
const OUTSIDE = '198.51.100.0/24';

async function probe(namespace, ...args) {
  const via = args.includes('--probe-via') ? [] : ['--probe-via', `127.0.0.1:${cluster.traefik.port}`];
  const common = ['--kubeconfig', cluster.sandbox.kubeconfig, '--only-namespace', namespace, '-o', 'json'];
  const { code, stdout, stderr } = await usher(['audit', ...common, '--probe', ...via, ...args]);
  const { objects } = JSON.parse(stdout);
  return { code, stderr, ...Object.fromEntries(objects.map((row) => [row.name, row])) };
}

beforeAll(async () => {
  if (!hasTraefik) return;
  const { api, traefik } = cluster;
  const served = (name, namespace, annotations) => ingress({ name, namespace, className: 'traefik', annotations });
  await api.apply(ingressClass({ name: 'traefik', controller: 'traefik.io/ingress-controller' }));
  for (const name of ['sound', 'faulty', 'ours']) {
    await cluster.namespace({ name });
    await api.apply(traefik.backend('web', name));
  }
  await applyAll(api, [
    served('admin', 'sound', { [ALLOW]: OUTSIDE }),
    served('www', 'sound'),
    // The wrong dialect makes Usher store the list in an annotation that this provider of Traefik's does not read.
    ingress({
      name: 'ignored',
      namespace: 'faulty',
      className: null,
      annotations: { [ALLOW]: OUTSIDE, 'kube-usher.io/dialect': 'ingress-nginx' },
    }),
    served('intranet', 'ours', { [ALLOW]: '127.0.0.0/8' }),
  ]);
  const statuses = { 'admin.sound.test': 403, 'ignored.faulty.test': 200, 'intranet.ours.test': 200 };
  for (const [host, status] of Object.entries(statuses))
    await eventually(async () => expect((await traefik.probe({ host })).status, host).toBe(status));
  await cluster.idle();
});

test.skipIf(!hasTraefik)('a list that the proxy enforces is refused, and a public host is left alone', async () => {
  const { code, admin, www } = await probe('sound');
  expect(admin).toMatchObject({ probe: 'refused', probes: [{ url: 'http://admin.sound.test/', detail: '403' }] });
  expect([code, www.probe]).toEqual([0, undefined]);
});

test.skipIf(!hasTraefik)('an HTTPRoute and an IngressRoute with TLS are probed at their own paths', async () => {
  const { api, traefik } = cluster;
  const namespace = await cluster.namespace();
  const metadata = { namespace, annotations: { [ALLOW]: OUTSIDE } };
  const wiki = { hostnames: ['*.wiki.test'], rules: [{ matches: [{ path: { value: '/edit' } }] }] };
  const route = {
    kind: 'Rule',
    match: 'Host(`crm.test`) && PathRegexp(`^/v[0-9]+/`)',
    services: [{ name: 'web', port: 'http' }],
  };
  await applyAll(api, [
    traefik.backend('web', namespace),
    ...gateway({ namespace, port: traefik.port }),
    httpRoute({ ...metadata, name: 'wiki', spec: wiki }),
    traefikObject('IngressRoute', { ...metadata, name: 'crm' }, { routes: [route], tls: {} }),
  ]);
  await eventually(async () =>
    expect(await probe(namespace)).toMatchObject({
      code: 0,
      wiki: { probe: 'refused', probes: [{ url: 'http://usher-probe.wiki.test/edit' }] },
      crm: { probe: 'refused', probes: [{ url: 'https://crm.test/v1/' }] },
    }),
  );
});

test.skipIf(!hasTraefik)('a stored list that the proxy ignores is caught', async () => {
  const { code, stderr, ignored } = await probe('faulty');
  expect(ignored).toMatchObject({ state: 'protected', addresses: [OUTSIDE], probe: 'answered' });
  expect(stderr).toContain('1 answered that should have refused');
  expect(code).toBe(1);
});

test.skipIf(!hasTraefik)('an answer is in order where the list admits --ip', async () => {
  expect(await probe('ours', '--ip', '127.0.0.1')).toMatchObject({ code: 0, intranet: { probe: 'answered' } });
  expect(await probe('faulty', '--ip', '127.0.0.1')).toMatchObject({ code: 1 });
});

test.skipIf(!hasTraefik)('a port that nothing listens on proves nothing', async () => {
  const closed = ['--probe-via', `127.0.0.1:${await cluster.sandbox.workspace.port()}`];
  const { code, stderr, admin } = await probe('sound', ...closed, '--fail-on', 'unreachable');
  expect(admin).toMatchObject({ probe: 'unreachable', probes: [{ detail: 'ECONNREFUSED' }] });
  expect(stderr).toContain('unreachable does not mean protected');
  expect(code).toBe(1);
});
