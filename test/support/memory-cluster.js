// A cluster in memory that takes one write at a time, for tests of what an order of events does to a list.
import { expect } from 'vitest';
import { Clock } from '../../src/core/clock.ts';
import { MemoryView } from '../../src/core/memory-view.ts';
import { withAnnotations } from '../../src/core/metadata.ts';
import { contextFor } from '../../src/core/planner.ts';
import { inWriteOrder } from '../../src/core/write-order.ts';
import { inspect } from '../../src/features/allowlist/index.ts';
import { Middleware } from '../../src/kinds/index.ts';
import { ingressClasses } from './allowlist.js';
import { providers } from './objects.js';
import { NOW, plannerOf, sharedConfigWith } from './config.js';

export const OFFICE = '198.51.100.0/24';
export const VPN = '203.0.113.0/24';

export function namespaceNamed(name, metadata) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, ...metadata } };
}

/** Stores each object through admission, and lets the reconciler finish. */
export function settle(cluster, ...objects) {
  for (const object of objects) {
    expect(cluster.write(object).refused).toBeUndefined();
    cluster.now += 60_000;
    cluster.reconcile();
  }
  return cluster;
}

/** It starts with a class for each dialect and the providers `office` and `vpn`. `objects` come on top, unadmitted. */
export class MemoryCluster {
  now = NOW;
  #waits = new Map();

  constructor(objects = [], { flags = [], unserved = [] } = {}) {
    const given = [...ingressClasses(), providers({ office: OFFICE, vpn: VPN }), ...objects];
    this.planner = plannerOf(sharedConfigWith('--features', 'allowlist', ...flags));
    const { scheme, watches } = this.planner.features;
    this.view = new MemoryView(given, {
      unserved: new Set(scheme.kinds.filter(({ kind }) => unserved.includes(kind))),
      watched: watches.map(({ kind }) => kind),
    });
  }

  get context() {
    const elapsed = (wait) => this.now - (this.#waits.get(wait) ?? this.#waits.set(wait, this.now).get(wait));
    return { ...contextFor(this.planner, this.view, this.now), clock: new Clock(this.now, elapsed) };
  }

  get(object) {
    return this.view.current(object);
  }

  /** A create or a replace, through admission. `reasons` are those of the warnings, and `refused` is a message. */
  write(object) {
    const { features } = this.planner;
    const context = { ...this.context, admission: { previous: this.get(object), nonce: 'request' } };
    const verdict = features.admit(object, context);
    const warnings = [...features.preview(object, context), ...verdict.warnings];
    const refused = verdict.refusals.map(({ reason, message }) => `${reason}: ${message}`).join('; ') || undefined;
    if (!refused) {
      expect(features.admit(verdict.object, context).object, 'a second call of the webhook').toEqual(verdict.object);
      for (const { after } of verdict.prerequisites) this.view.set(after);
      this.view.set(verdict.object);
    }
    return {
      object: verdict.object,
      annotations: verdict.object.metadata.annotations ?? {},
      reasons: warnings.map(({ reason }) => reason),
      said: warnings.map(({ message }) => message).join('\n'),
      refused,
    };
  }

  /** A deletion through admission. Returns the message if it is refused. */
  delete(object) {
    const [refusal] = this.planner.features.deletionRefusals(this.get(object), this.context);
    if (!refusal) this.view.delete(object);
    return refusal?.message;
  }

  /** Edits the stored object through admission. `undefined` removes an annotation. */
  edit(object, annotations, spec) {
    const stored = withAnnotations(this.get(object), annotations);
    return this.write(spec ? { ...stored, spec: { ...stored.spec, ...spec } } : stored);
  }

  /** Runs each controller once, and checks that another pass would write nothing. */
  reconcile() {
    const result = this.pass();
    expect(this.pass().changes, 'a second pass').toEqual([]);
    return result;
  }

  /** Replaces the providers as if Usher were down, then reconciles. */
  provide(data, namespace) {
    this.view.set(providers(data, namespace));
    return this.reconcile();
  }

  /** What an audit says of the stored object. `addresses` is the list in force. */
  inspect(object) {
    const inspection = inspect(this.get(object), this.context);
    return inspection && { ...inspection, addresses: inspection.enforced?.text };
  }

  annotation(object, key) {
    return this.get(object).metadata.annotations?.[key];
  }

  middlewares() {
    return this.view.select(Middleware, {});
  }

  /** Runs each controller once, and calls `afterWrite` after each write. */
  pass(afterWrite) {
    const [changes, reasons] = [[], []];
    let objects;
    for (const controller of this.planner.features.controllers) {
      objects ??= this.view.all();
      for (const subject of objects.flatMap((object) => controller.subjectOf(object) ?? [])) {
        const outcome = controller.plan(subject, this.context);
        for (const change of inWriteOrder(outcome?.changes ?? [])) {
          if (change.action === 'delete') this.view.delete(change.before);
          else this.view.set(change.after);
          objects = undefined;
          changes.push(change);
          afterWrite?.();
        }
        reasons.push(...(outcome?.problems ?? []).map(({ reason }) => reason));
      }
    }
    return { changes, reasons: [...new Set(reasons)] };
  }
}
