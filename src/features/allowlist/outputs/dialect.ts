import type { Context } from '../../../core/context.ts';
import type { Ingress, IngressClass } from '../../../kinds/index.ts';
import { annotationOutput } from './annotation.ts';
import type { Dialect, Obstacle } from './output.ts';

/** Looks for settings that stand in a list's way. A setting that is absent gives undefined. */
type Check = (ingress: Ingress, context: Context, ingressClass?: IngressClass) => (Obstacle | undefined)[];

export interface AnnotationDialect extends Pick<Dialect, 'name' | 'controller' | 'wellKnownClass'> {
  /** The annotation that Usher writes. */
  output: string;
  /** Matches the keys that the controller prefers to `output`. Usher fills those that are present too. */
  overruledBy?: RegExp;
  /** The keys that the controller reads where `output` is missing, most preferred first. */
  fallbacks?: readonly string[];
  /** The controller treats a bare address as a malformed entry. */
  cidrsOnly?: boolean;
  /** Settings that switch the list off. */
  bypasses?: Check;
  /** Settings under which the list would also shut out the clients of other Ingresses. */
  sharing?: Check;
}

/** A dialect whose controller reads the list from an annotation. */
export function annotationDialect(spec: AnnotationDialect): Dialect {
  const { name, controller, wellKnownClass, output, overruledBy, fallbacks = [], cidrsOnly, bypasses, sharing } = spec;
  const overrules = (key: string): boolean => key !== output && overruledBy?.test(key) === true;
  const ordinary = annotationOutput<Ingress>(output);
  const byPreference = [ordinary, ...fallbacks.map(annotationOutput<Ingress>)];
  return {
    name,
    controller,
    wellKnownClass,
    outputs: byPreference,
    outputFor: (key) => (overrules(key) ? annotationOutput(key) : undefined),
    enforcementOf(ingress, context, ingressClass) {
      const present = Object.keys(ingress.metadata.annotations ?? {});
      const overruling = present.filter(overrules).map(annotationOutput<Ingress>);
      const preferred = byPreference.find(({ key }) => present.includes(key));
      const found = (check?: Check): Obstacle[] =>
        check?.(ingress, context, ingressClass).filter((each) => each !== undefined) ?? [];
      const shared = found(sharing).map((obstacle) => ({ ...obstacle, affectsOtherRoutes: true }));
      return {
        outputs: shared.length > 0 ? [] : [ordinary, ...overruling],
        inForce: overruling.length > 0 || !preferred ? overruling : [preferred],
        cidrsOnly,
        obstacles: [...shared, ...found(bypasses)],
      };
    },
  };
}
