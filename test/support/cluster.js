import { afterAll, beforeAll, beforeEach, inject } from 'vitest';
import { Api, Connection, installUsher, startSandbox, startTraefik } from './sandbox/index.js';
import { lastLines } from '../../src/demo/sandbox/run.ts';
import { crdsOf, installCrds, removeCrds } from './crds.js';
import { untilIdle, writesIn } from './idle.js';
import { startRecorder } from './recorder.js';

/** One control plane for the tests of this file, with Usher running. See README.md for the options and members. */
export function useCluster(options = {}) {
  const cluster = new Cluster();
  beforeAll(() => cluster.start(options));
  afterAll(() => cluster.sandbox?.stop());
  beforeEach(({ onTestFailed }) => {
    onTestFailed(() => {
      for (const replica of cluster.replicas) console.error(`Usher's log ends:\n${lastLines(replica.logs(), 30)}`);
    });
  });
  return cluster;
}

class Cluster {
  replicas = [];
  #namespaces = 0;

  async start({ crds = [], traefik, traefikArgs, usher = {}, ...sandboxOptions }) {
    const binaries = inject('binaries');
    this.sandbox = await startSandbox({ binaries, audit: true, manifests: crds.flatMap(crdsOf), ...sandboxOptions });
    this.api = this.sandbox.api;
    this.kubectl = this.sandbox.kubectl;
    if (traefik && binaries.traefik) this.traefik = await startTraefik(this.sandbox, traefik, traefikArgs);
    if (usher) await this.installUsher(typeof usher === 'function' ? await usher(this) : usher);
  }

  async installUsher(options) {
    this.installation = await installUsher(this.sandbox, options);
    this.asUsher = this.apiFor(this.installation.credentials);
    this.usher = this.installation.usher;
    this.replicas = this.installation.replicas;
  }

  /** A client that acts as someone else, and is closed with the sandbox. */
  apiFor(credentials) {
    const api = new Api(new Connection(credentials));
    this.sandbox.workspace.defer(() => api.connection.close());
    return api;
  }

  /** Creates a Namespace that no other test uses, and returns its name. */
  async namespace(metadata = {}) {
    const name = metadata.name ?? `test-${++this.#namespaces}`;
    await this.api.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { ...metadata, name } });
    return name;
  }

  /** The Events about an object: all, or those with this reason. */
  events({ kind, metadata: { name, namespace } }, reason) {
    const fields = [`involvedObject.kind=${kind}`, `involvedObject.name=${name}`, reason && `reason=${reason}`];
    return this.api.list('Event', { namespace, fieldSelector: fields.filter(Boolean).join() });
  }

  async record(kind, selection) {
    const recorder = await startRecorder(this.api, kind, selection);
    this.sandbox.workspace.defer(recorder.stop);
    return recorder;
  }

  /** Every request that Usher has made, as the API server saw it. */
  requests() {
    return this.sandbox.audit.requests();
  }

  /** Usher's writes so far, failed ones too, other than to its Lease and to Events. */
  writes() {
    return writesIn(this.requests());
  }

  idle(options) {
    return untilIdle(this.replicas, () => this.writes().length, options);
  }

  /** What Usher writes from one idle moment, through `action`, to the next. */
  async writesDuring(action) {
    await this.idle();
    const before = this.writes().length;
    await action();
    await this.idle();
    return this.writes().slice(before);
  }

  /** Starts Usher again even if `action` fails, so that the file's other tests still have it. */
  async whileUsherIsDown(action) {
    await this.usher.stop();
    try {
      await action();
    } finally {
      await this.usher.start();
    }
  }

  installCrds(...names) {
    return installCrds(this.api, names);
  }

  removeCrds(...names) {
    return removeCrds(this.api, names);
  }
}
