import type { Context } from '../core/context.ts';
import type { Controller, Outcome } from '../core/controller.ts';
import { same } from '../core/diff.ts';
import type { Kind } from '../core/kind.ts';
import { controllerOf, isDeleting, refOf, type Ref } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { changesFor, type Change, type Plan, type Step } from '../core/plan.ts';
import { childrenOf, prune, recordedOwnerOf } from './index.ts';

interface ObjectController<T extends KubeObject> {
  name: string;
  kind: Kind<T>;
  /** The kinds that it generates. */
  childKinds?: readonly Kind[];
  step: Step<T>;
  /** Chooses which children of a deleted object to delete too. Default: those that were not orphaned on purpose. */
  isGarbage?: (child: KubeObject, context: Context) => boolean;
}

/** A controller whose subjects are the objects of one kind. It deletes their children after them. */
export function controllerFor<T extends KubeObject>(spec: ObjectController<T>): Controller {
  const { name, kind, childKinds = [], step } = spec;
  return {
    name,
    subjectOf(object) {
      if (kind.is(object)) return refOf(object);
      const owner = childKinds.some((childKind) => childKind.is(object)) ? recordedOwnerOf(object) : undefined;
      if (!owner?.source.startsWith(`${kind.kind}/`)) return undefined;
      return { namespace: owner.namespace, name: owner.source.slice(kind.kind.length + 1) };
    },
    plan(subject, context) {
      const object = context.view.get(kind, subject.namespace, subject.name);
      return object ? outcomeOf(object, step(object, context)) : collectGarbage(spec, subject, context);
    },
  };
}

function outcomeOf(object: KubeObject, plan: Plan<KubeObject>): Outcome {
  // While an object is being deleted its lists still follow, but the garbage collector decides on its children.
  const children = isDeleting(object) ? plan.children.filter(keepsOwners) : plan.children;
  return { changes: changesFor(object, { ...plan, children }), eventTargets: [object], problems: plan.problems };
}

function keepsOwners({ action, before, after }: Change): boolean {
  return (
    action === 'delete' ||
    (action === 'update' && same(before.metadata.ownerReferences, after.metadata.ownerReferences))
  );
}

/** Deletes the children of a subject that no longer exists. */
function collectGarbage<T extends KubeObject>(
  { kind, childKinds = [], isGarbage = (child) => controllerOf(child)?.kind === kind.kind }: ObjectController<T>,
  { namespace, name }: Ref,
  context: Context,
): Outcome | undefined {
  const children = childrenOf(context.view, { namespace, source: `${kind.kind}/${name}` }, childKinds);
  const changes = prune(children.filter((child) => isGarbage(child, context)));
  if (changes.length === 0 || context.view.fetch(kind, namespace, name)) return undefined;
  return { changes, eventTargets: [], problems: [] };
}
