import type { Clock } from './clock.ts';
import type { Config } from './config.ts';
import type { KubeObject } from './objects.ts';
import type { View } from './view.ts';

/** All that a plan may look at besides its object. */
export interface Context {
  view: View;
  config: Config;
  clock: Clock;
  /** Set while the object is being admitted, and so is not stored yet. */
  admission?: Admission;
}

export interface Admission {
  /** For an update or a deletion: the object as it is stored now. It has the kind of the admitted object. */
  previous?: KubeObject;
  /** Text that is unique to the request. It stands in for randomness. */
  nonce: string;
  /** The write will not be stored. */
  dryRun?: boolean;
}

/** The context for planning another object than the one that is being admitted. */
export function withoutAdmission<C extends Context>(context: C): C {
  return context.admission ? { ...context, admission: undefined } : context;
}

/** At admission of an update: the stored version of the object. */
export function previousOf<T extends KubeObject>(object: T, { admission }: Context): T | undefined {
  return admission?.previous?.kind === object.kind ? (admission.previous as T) : undefined;
}
