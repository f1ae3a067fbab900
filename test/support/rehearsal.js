import { MemoryView } from '../../src/core/memory-view.ts';
import { withAnnotations, withLabels } from '../../src/core/metadata.ts';
import { planService } from '../../src/features/service.ts';
import { simulate } from '../../src/render/simulate.ts';
import { contextOf, plannerOf, sharedConfigWith } from './config.js';
import { keys, routed } from './routing.js';

/** A cluster in memory that settles after every step. Each object is older than the next one that is added. */
export class Rehearsal {
  objects = [];
  findings = [];
  #added = 0;

  constructor(...flags) {
    this.config = sharedConfigWith(...flags);
  }

  add(...objects) {
    return this.put(...objects.map((object) => ({ ...object, metadata: { ...this.#birth(), ...object.metadata } })));
  }

  /** Stores the objects in place of their namesakes. */
  put(...objects) {
    Object.assign(this, simulate([...this.objects, ...objects], plannerOf(this.config)));
    return this;
  }

  remove(...objects) {
    this.objects = this.objects.filter((each) => !objects.includes(each));
    return this.put();
  }

  annotate(object, asks) {
    return this.put(withAnnotations(object, keys(asks)));
  }

  label(object, labels) {
    return this.put(withLabels(object, labels));
  }

  all(kind) {
    return this.objects.filter((each) => each.kind === kind);
  }

  get(kind, name) {
    return this.all(kind).find(({ metadata }) => metadata.name === name);
  }

  /** The problems that last, as `Reason name`. */
  get problems() {
    return [...new Set(this.findings.map(({ subject, problem }) => `${problem.reason} ${subject.split('/')[1]}`))];
  }

  /** For one plan on the settled cluster, with these objects in place of their namesakes. */
  context(...objects) {
    return contextOf(new MemoryView([...this.objects, ...objects]), this.config);
  }

  #birth() {
    const n = ++this.#added;
    return { uid: `uid-${n}`, creationTimestamp: new Date(Date.UTC(2026, 0, 1, 0, 0, n)).toISOString() };
  }
}

/** The plan for the Service `shop/web` with these annotations, in an empty cluster. `route` is the object it makes. */
export function planFor(asks, ...flags) {
  const plan = planService(
    routed(asks, { namespace: 'shop' }),
    contextOf(new MemoryView(), sharedConfigWith(...flags)),
  );
  return { ...plan, route: plan.children[0]?.after };
}
