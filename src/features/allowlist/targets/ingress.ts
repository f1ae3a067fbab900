import { sourceOf } from '../../../children/index.ts';
import type { Config } from '../../../core/config.ts';
import { previousOf, type Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, refOf } from '../../../core/metadata.ts';
import { quote, warning } from '../../../core/problem.ts';
import { CLASS_ANNOTATION, classNameOf } from '../../../exposure/ingress-class.ts';
import { Ingress, IngressClass } from '../../../kinds/index.ts';
import { beyondLimit, limitOn } from '../request/limit.ts';
import { obstructed, type Dialect, type Obstacle, type Target } from '../vendor/output.ts';
import { VENDORS } from '../vendors/index.ts';

const DIALECTS = VENDORS.flatMap((vendor) => vendor.dialects ?? []);
export const DIALECT_NAMES = DIALECTS.map((dialect) => dialect.name);

export const ingressTarget: Target<Ingress> = {
  kind: Ingress,
  outputs: DIALECTS.flatMap((dialect) => dialect.outputs),
  enforcementOf(ingress, context) {
    const { dialect, className, ingressClass, isNamed } = choiceFor(ingress, context);
    if (typeof dialect === 'string') return obstructed([{ message: dialect, noDialect: true }]);

    const { obstacles, warnings = [], ...enforcement } = dialect.enforcementOf(ingress, context, ingressClass);
    const chosen = annotation(ingress, ANNOTATION.dialect);
    const isLimited = (): boolean => limitOn(refOf(ingress).namespace, context) !== undefined;
    const forbidden = [
      ...(chosen !== undefined && isLimited()
        ? [`${ANNOTATION.dialect}: ${quote(chosen)} cannot be chosen; remove it`]
        : []),
      ...(dropsItsClass(ingress, className, context) && isLimited()
        ? ['any controller may serve an Ingress that names no class; set spec.ingressClassName']
        : []),
    ].map((cause) => ({ message: beyondLimit(cause).message, keepsStoredList: true }));
    const unread = isNamed ? mismatch(dialect, ingressClass) : [];
    const isOwnChoice = chosen !== undefined && chosen.trim() !== annotation(ingressClass, ANNOTATION.dialect)?.trim();
    return {
      ...enforcement,
      obstacles: [...forbidden, ...obstacles, ...secondClass(ingress, className), ...(isOwnChoice ? unread : [])],
      // Whoever annotates a class may know of a controller that poses as another.
      warnings: [...warnings, ...(isOwnChoice ? [] : unread.map(({ message }) => warning('DialectMismatch', message)))],
    };
  },
  accessOf(ingress, context) {
    const { dialect, ingressClass } = choiceFor(ingress, context);
    return typeof dialect === 'string' ? [] : dialect.accessOf(ingress, context, ingressClass);
  },
  routingOf(ingress, context) {
    const { dialect } = choiceFor(ingress, context);
    return typeof dialect === 'string' ? undefined : dialect.routingOf?.(ingress, context);
  },
  outputFor: (key) => DIALECTS.map((dialect) => dialect.outputFor?.(key)).find(Boolean),
};

interface Choice {
  /** The dialect, or a message that says why there is none. */
  dialect: Dialect | string;
  /** An annotation on the Ingress or on its class names the dialect. */
  isNamed: boolean;
  className?: string;
  ingressClass?: IngressClass;
}

function choiceFor(ingress: Ingress, context: Context): Choice {
  const className = classNameOf(ingress, context.view);
  const ingressClass = className === undefined ? undefined : readClass(ingress, className, context);
  // Under a limit the class alone decides, since a tenant could choose a dialect that nothing reads.
  const chosen = annotation(ingress, ANNOTATION.dialect);
  const isForbidden = chosen !== undefined && limitOn(refOf(ingress).namespace, context) !== undefined;
  const named = (isForbidden ? undefined : chosen) ?? annotation(ingressClass, ANNOTATION.dialect);
  const dialect =
    named === undefined ? dialectOf(ingress, className, ingressClass, context.config) : dialectNamed(named);
  return { dialect, isNamed: named !== undefined, className, ingressClass };
}

/**
 * A class that was created a moment ago may have a well-known name and another controller, and a guess by its name
 * would store the Ingress open. So admission makes sure that it is absent, unless the Ingress had that class before.
 */
function readClass(ingress: Ingress, name: string, context: Context): IngressClass | undefined {
  const { view, admission } = context;
  const previous = previousOf(ingress, context);
  const isNew = admission && (!previous || classNameOf(previous, view) !== name);
  return isNew ? view.fetch(IngressClass, '', name) : view.get(IngressClass, '', name);
}

/** The API server names the default class on a create, so only an update can leave an Ingress to rely on it. */
function dropsItsClass(ingress: Ingress, className: string | undefined, context: Context): boolean {
  const namesOne = (version: Ingress): boolean =>
    Boolean(version.spec?.ingressClassName ?? annotation(version, CLASS_ANNOTATION));
  const previous = previousOf(ingress, context);
  return className !== undefined && previous !== undefined && namesOne(previous) && !namesOne(ingress);
}

/** The API server lets an update name two classes. Some controllers then go by the annotation, and find no list. */
function secondClass(ingress: Ingress, className: string | undefined): Obstacle[] {
  const annotated = annotation(ingress, CLASS_ANNOTATION);
  if (!annotated || annotated === className) return [];
  const message = `${CLASS_ANNOTATION}: ${quote(annotated)} differs from spec.ingressClassName, which alone gets the list; remove it`;
  return [{ message, reason: 'AmbiguousClass', keepsStoredList: true }];
}

/** Returns an obstacle if the class's controller is a known one, and does not read the dialect's output. */
function mismatch(dialect: Dialect, ingressClass: IngressClass | undefined): Obstacle[] {
  const controller = ingressClass?.spec?.controller ?? '';
  const known = DIALECTS.find((each) => each.controller?.test(controller));
  if (!known || known === dialect || dialect.outputs.some(({ key }) => known.outputFor?.(key))) return [];
  const message = `${ANNOTATION.dialect}: ${quote(dialect.name)} is not what the controller ${quote(controller)} reads, so the list may be ignored; remove it, or write ${known.name}`;
  return [{ message, reason: 'DialectMismatch' }];
}

/** Returns the dialect, or a message that says why there is none. */
function dialectNamed(name: string): Dialect | string {
  const dialect = DIALECTS.find((each) => each.name === name.trim());
  return (
    dialect ?? `${ANNOTATION.dialect}: ${quote(name)} is not a known dialect; use one of ${DIALECT_NAMES.join(', ')}`
  );
}

/** Returns the dialect that follows from the class, or a message that says why there is none. */
function dialectOf(
  ingress: Ingress,
  className: string | undefined,
  ingressClass: IngressClass | undefined,
  config: Config,
): Dialect | string {
  if (className === undefined) {
    const dialect = DIALECTS.find((each) => each.name === config.defaultDialect);
    return dialect ?? `the Ingress has no class; set ${waysToClassify(ingress)}, or run Usher with --default-dialect`;
  }
  if (!ingressClass) {
    const dialect = DIALECTS.find((each) => each.wellKnownClass === className);
    return dialect ?? `there is no IngressClass ${quote(className)}; create it, or set ${ANNOTATION.dialect}`;
  }
  const controller = ingressClass.spec?.controller ?? '';
  return (
    DIALECTS.find((each) => each.controller?.test(controller)) ??
    `IngressClass ${quote(className)} has the unknown controller ${quote(controller)}; use another class, or set ${ANNOTATION.dialect} on it`
  );
}

/** The user of a generated Ingress writes only its source's annotations. */
function waysToClassify(ingress: Ingress): string {
  return sourceOf(ingress) ? ANNOTATION.ingressClass : `spec.ingressClassName or ${ANNOTATION.dialect}`;
}
