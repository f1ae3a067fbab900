// A hand-written list is replaced by a request for the same addresses, and the change is rolled back.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { isolatedEnv } from '../../src/demo/sandbox/daemon.ts';
import { applyAll, mustRun } from '../support/sandbox/index.js';
import { ALLOW, ingressClasses, MANAGED_KEYS, NGINX, TRAEFIK, traefikObject } from '../support/allowlist.js';
import { eventually, scratchFolder, useCluster } from '../support/index.js';
import { answers, createSite, OFFICE, ROUTES, STRANGER, strangerSees } from '../support/sites.js';
import { helm } from '../unit/install/chart.js';

describe.skipIf(!inject('binaries').traefik || !helm)('an adoption that is rolled back', () => {
  const cluster = useCluster({ crds: ['traefik', 'gateway-api'], traefik: ['nginx', 'ingress', 'crd'] });
  beforeAll(() => applyAll(cluster.api, ingressClasses()));

  async function kubectl(args, manifest) {
    const { code, stderr } = await cluster.kubectl([...args, '-f', '-'], JSON.stringify(manifest));
    expect(code, stderr).toBe(0);
    return stderr;
  }

  const withKubectl =
    (...args) =>
    () => ({ deploy: (manifest) => kubectl(args, manifest), rollBack: (first) => kubectl(args, first) });

  const withHelm =
    (...flags) =>
    (namespace) => {
      const folder = scratchFolder();
      mkdirSync(join(folder, 'templates'));
      writeFileSync(join(folder, 'Chart.yaml'), 'apiVersion: v2\nname: site\nversion: 1.0.0\n');
      const env = isolatedEnv({ KUBECONFIG: cluster.sandbox.kubeconfig });
      const run = (...args) => mustRun(helm, [...args, `--namespace=${namespace}`, ...flags], { env });
      return {
        deploy(manifest) {
          writeFileSync(join(folder, 'templates/site.yaml'), JSON.stringify(manifest));
          return run('upgrade', '--install', 'site', folder);
        },
        rollBack: () => run('rollback', 'site', '1'),
      };
    };

  test.each([
    ['Helm', withHelm('--server-side=true')],
    ['Helm, patching as Helm 3 does', withHelm('--server-side=false')],
    ['kubectl apply', withKubectl('apply')],
    ['kubectl apply --server-side', withKubectl('apply', '--server-side')],
  ])('with %s leaves the list', async (_, toolFor) => {
    const place = await createSite(cluster);
    const tool = toolFor(place.namespace);
    const handWritten = ROUTES.nginx({ ...place, annotations: { [NGINX]: `${OFFICE}/32` } });
    await tool.deploy(handWritten);
    await answers(cluster, place, { [OFFICE]: 200, [STRANGER]: 403 });

    const seen = await strangerSees(cluster, place, async () => {
      await tool.deploy(ROUTES.nginx({ ...place, annotations: { [ALLOW]: 'office' } }));
      expect((await cluster.api.get(handWritten)).metadata.annotations[MANAGED_KEYS]).toBe(NGINX);
      await tool.rollBack(handWritten);
      await eventually(async () => expect(await cluster.events(handWritten, 'ListKept')).toHaveLength(1));
      await cluster.idle();
    });
    expect(seen).toEqual([403]);
    const { annotations } = (await cluster.api.get(handWritten)).metadata;
    expect(annotations[NGINX]).toBe(`${OFFICE}/32`);
    expect(Object.keys(annotations).filter((key) => key.startsWith('kube-usher.io/'))).toEqual([]);
  });

  test("on Traefik returns to the user's Middleware, or else leaves Usher's to the user", async () => {
    const place = await createSite(cluster);
    const { namespace } = place;
    await cluster.api.create(
      traefikObject('Middleware', { name: 'own', namespace }, { ipAllowList: { sourceRange: [OFFICE] } }),
    );
    const version = (annotations) => kubectl(['apply'], ROUTES.Ingress({ ...place, annotations }));
    const middlewares = () => cluster.api.list('Middleware', { namespace });
    const [handWritten, adopted] = [{ [TRAEFIK]: `${namespace}-own@kubernetescrd` }, { [ALLOW]: 'office' }];
    await version(handWritten);
    await answers(cluster, place, { [STRANGER]: 403 });

    const seen = await strangerSees(cluster, place, async () => {
      await version(adopted);
      await version(handWritten);
      await eventually(async () => expect((await middlewares()).map(({ metadata }) => metadata.name)).toEqual(['own']));

      await version(adopted);
      expect(await version({})).toContain('ListKept');
      await cluster.idle();
      const left = (await middlewares()).find(({ metadata }) => metadata.name !== 'own');
      await cluster.api.patch(left, { spec: { ipAllowList: { sourceRange: ['127.0.0.9'] } } });
      await answers(cluster, place, { [OFFICE]: 403, '127.0.0.9': 200 });

      await version(adopted);
      await answers(cluster, place, { [OFFICE]: 200, '127.0.0.9': 403 });
    });
    expect(seen).not.toContain(200);
  });
});
