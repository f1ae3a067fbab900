// Many creates at once by one ServiceAccount. Unlike an administrator's, they take seats in the API server's Priority
// and Fairness, and hold them while Usher stores their policy objects.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { applyAll, tokenOf, waitFor } from '../../test/support/sandbox/index.js';
import { asking, CLASSES, TRAEFIK } from '../../test/support/allowlist.js';
import { installCrds } from '../../test/support/crds.js';
import { total } from '../../test/support/metrics.js';
import { ingressClass } from '../../test/support/objects.js';
import { listAt, OUTPUT } from '../rig/job.js';
import { inLanes, mapValues, pluck, timed, times } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';
import { ingressesOf, newNamespace } from './tenants/harness.js';

const [WITH, WITHOUT] = ['With a policy object', 'Without'];
const CLASS_NAMES = { [WITH]: 'traefik', [WITHOUT]: 'nginx' };
const WARM_UP = 40;
const BYSTANDER_EVERY_MS = 50;
/** As many as client-go makes. */
const MAX_RETRIES = 10;

export const burst = {
  sizes: { full: { counts: [64, 400] }, quick: { counts: [64] } },

  async run(rig, { rounds, counts }) {
    await installCrds(rig.api, ['traefik']);
    await rig.api.apply(ingressClass({ name: 'traefik', controller: CLASSES.traefik[0] }));
    const usher = new Usher(rig);
    await usher.start();
    const [sender, bystander] = [await newAccount(rig, 'sender'), await newAccount(rig, 'bystander')];

    const scene = { rig, usher, sender, bystander };
    const figures = [];
    for (const count of counts) {
      const results = mapValues(CLASS_NAMES, () => []);
      for (let round = 0; round < rounds; round++) {
        await makeQuiet(scene);
        // A burst may win seats for the next, so the one that is judged goes first.
        for (const name of [WITH, WITHOUT]) results[name].push(await sendBurst(scene, CLASS_NAMES[name], count));
      }
      figures.push(...figuresOf(count, results));
    }
    return figures;
  },
};

let namespaces = 0;

async function newRoutes(rig, className, count) {
  const namespace = await newNamespace(rig, `burst-${++namespaces}`);
  return times(count, (index) => asking('office, vpn', { namespace, name: `web-${index}`, className }));
}

/**
 * A quiet priority level has lent most of its seats, and that is when a burst hurts. After a burst it keeps them for many
 * minutes, unless the API server restarts. The warm-up is an administrator's, who takes no seats.
 */
async function makeQuiet({ rig, usher }) {
  await usher.stop();
  await rig.restartApiServer();
  await usher.start();
  for (const className of Object.values(CLASS_NAMES))
    await inLanes(await newRoutes(rig, className, WARM_UP), (route) => rig.api.create(route), 8);
}

async function sendBurst({ rig, usher, sender, bystander }, className, count) {
  const routes = await newRoutes(rig, className, count);
  const { namespace } = routes[0].metadata;
  // Opening the connections is not part of the burst. Health checks take no seats.
  await Promise.all(times(count, () => sender.call('GET', '/healthz')));
  await usher.idle();
  const seats = await seatsOfServiceAccounts(rig);
  const stopBystander = startBystander(bystander, namespace);
  const result = await createAll(sender, routes);
  const wait = await stopBystander();
  await checkLists(rig, namespace, count - result.failed);
  return { ...result, seats, wait };
}

async function seatsOfServiceAccounts({ api }) {
  const { object: page } = await api.connection.request('/metrics');
  return total(page, 'apiserver_flowcontrol_current_limit_seats', { priority_level: 'workload-low' });
}

function figuresOf(count, results) {
  const figure = (name, unit, field, target) => ({
    measure: `${count} creates at once: ${name}`,
    unit,
    samples: pluck(results, field),
    target,
    publish: 'burst',
  });
  return [
    figure('time until all are answered', 's', 'seconds', { of: WITH, over: WITHOUT, must: ['≤', 4] }),
    figure("another account's slowest write", 'ms', 'wait', { of: WITH, over: WITHOUT }),
    figure("ServiceAccounts' seats at the start", '', 'seats'),
    figure('retries', '', 'retries'),
    figure('creates that failed', '', 'failed', { of: WITH, summary: 'worst', must: ['≤', 0] }),
  ];
}

/** A caller with the token of a new ServiceAccount, which may create Ingresses and ConfigMaps. */
async function newAccount({ api, callerFor }, name) {
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'default' } };
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name } };
  const rules = [{ apiGroups: ['', 'networking.k8s.io'], resources: ['configmaps', 'ingresses'], verbs: ['create'] }];
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name };
  await applyAll(api, [
    account,
    { ...rbac, kind: 'ClusterRole', rules },
    { ...rbac, kind: 'ClusterRoleBinding', roleRef, subjects: [{ kind: 'ServiceAccount', ...account.metadata }] },
  ]);
  const caller = callerFor(await tokenOf(api, account));
  const probe = asking('office, vpn', { namespace: 'default' });
  await waitFor(`the rights of ${name}`, () => caller.call('POST', `${ingressesOf('default')}?dryRun=All`, probe));
  return caller;
}

/** Sends all at once, and repeats a create where client-go would: after an error that has `Retry-After`. */
async function createAll(sender, routes) {
  const errors = [];
  let retries = 0;
  const create = async (route, attempt = 0) => {
    try {
      await sender.call('POST', ingressesOf(route.metadata.namespace), route);
    } catch (error) {
      if (!error.retryAfter || attempt === MAX_RETRIES) return void errors.push(error);
      retries++;
      await sleep(1000 * error.retryAfter);
      await create(route, attempt + 1);
    }
  };
  const milliseconds = await timed(() => Promise.all(routes.map((route) => create(route))));
  if (errors.length > 0) console.error(`${errors.length} creates failed, the first with: ${errors[0].message}`);
  return { seconds: milliseconds / 1000, retries, failed: errors.length };
}

/** Creates ConfigMaps, which Usher never sees, on a schedule. Returns a function that stops it and gives the longest wait. */
function startBystander(caller, namespace) {
  const writes = [];
  const write = () => {
    const sent = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { generateName: 'other-' } };
    writes.push(timed(() => caller.call('POST', `/api/v1/namespaces/${namespace}/configmaps`, sent)));
    // A failure is thrown when the writes are collected.
    writes.at(-1).catch(() => undefined);
  };
  const timer = setInterval(write, BYSTANDER_EVERY_MS);
  write();
  return async () => {
    clearInterval(timer);
    return Math.max(...(await Promise.all(writes)));
  };
}

async function checkLists({ api }, namespace, count) {
  const [routes, policies] = [await api.list('Ingress', { namespace }), await api.list('Middleware', { namespace })];
  const lists = new Map(
    policies.map(({ metadata, spec }) => [`${namespace}-${metadata.name}@kubernetescrd`, spec.ipAllowList.sourceRange]),
  );
  assert.ok(routes.length >= count, `only ${routes.length} of ${count} routes are stored`);
  for (const { metadata } of routes)
    assert.equal(metadata.annotations[OUTPUT] ?? lists.get(metadata.annotations[TRAEFIK])?.join(), listAt(0));
}
