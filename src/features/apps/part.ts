import { belongsTo, draft, nameConflict, type Owner } from '../../children/index.ts';
import type { Context } from '../../core/context.ts';
import type { Kind } from '../../core/kind.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo, type Change } from '../../core/plan.ts';
import type { Problem } from '../../core/problem.ts';
import type { AppConfig } from '../../kinds/index.ts';

/** An app config, with what all its parts need to know. */
export interface App {
  appConfig: AppConfig;
  owner: Owner;
  /** Its Namespace has Istio's sidecars injected. */
  inMesh: boolean;
  /** The Services behind its Ingress are of type NodePort. */
  hasNodePorts: boolean;
  context: Context;
}

/** One generated object's share of an app's plan. */
export interface Part {
  /** The desired object. A child of the app that no part names is deleted. */
  object?: KubeObject;
  changes: readonly Change[];
  problems: readonly Problem[];
  /** The route that the object asks for by annotation is not stored yet. */
  waiting?: boolean;
}

export const NO_PART: Part = { changes: [], problems: [] };

export function partFor<T extends KubeObject>(
  { owner, context }: App,
  wanted: T,
  existing: T | undefined,
): Part & { object?: T } {
  if (existing && !belongsTo(existing, owner)) return { changes: [], problems: [nameConflict(existing)] };
  const object = draft(owner, wanted, existing, context.config);
  return { object, changes: changeTo(existing, object), problems: [] };
}

/** Leaves the app's object of this name as it is. */
export function keep({ owner, context }: App, kind: Kind, name: string): Part {
  const existing = context.view.get(kind, owner.namespace, name);
  return existing && belongsTo(existing, owner) ? { ...NO_PART, object: existing } : NO_PART;
}
