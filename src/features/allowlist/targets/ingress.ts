import { sourceOf } from '../../../children/index.ts';
import type { Config } from '../../../core/config.ts';
import { previousOf, type Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, refOf } from '../../../core/metadata.ts';
import { quote, warning } from '../../../core/problem.ts';
import { CLASS_ANNOTATION, classNameOf } from '../../../exposure/ingress-class.ts';
import { Ingress, IngressClass } from '../../../kinds/index.ts';
import { beyondLimit, limitOn } from '../request/limit.ts';
import { obstructed, type Access, type Dialect, type Obstacle, type Target } from '../vendor/output.ts';
import { VENDORS } from '../vendors/index.ts';

const DIALECTS = VENDORS.flatMap((vendor) => vendor.dialects ?? []);
export const DIALECT_NAMES = DIALECTS.map((dialect) => dialect.name);

export const ingressTarget: Target<Ingress> = {
  kind: Ingress,
  outputs: DIALECTS.flatMap((dialect) => dialect.outputs),
  enforcementOf(ingress, context) {
    const { dialect, contradicted, className, ingressClass } = choiceFor(ingress, context);
    if (typeof dialect === 'string') return obstructed([{ message: dialect, noDialect: true }]);

    const own = dialect.enforcementOf(ingress, context, ingressClass);
    const chosen = annotation(ingress, ANNOTATION.dialect);
    // The rest is about an Ingress whose controller is in doubt.
    const isPlain = chosen === undefined && !contradicted && annotation(ingress, CLASS_ANNOTATION) === undefined;
    if (isPlain && ingress.spec?.ingressClassName) return own;

    const all = contradicted ? [own, contradicted.enforcementOf(ingress, context, ingressClass)] : [own];
    const isLimited = (): boolean => limitOn(refOf(ingress).namespace, context) !== undefined;
    const forbidden = [
      ...(chosen !== undefined && isLimited()
        ? [`${ANNOTATION.dialect}: ${quote(chosen)} cannot be chosen; remove it`]
        : []),
      ...(dropsItsClass(ingress, className, context) && isLimited()
        ? ['any controller may serve an Ingress that names no class; set spec.ingressClassName']
        : []),
    ].map((cause) => ({ message: beyondLimit(cause).message, keepsStoredList: true }));
    const unread = contradicted ? [mismatch(dialect, contradicted, ingressClass)] : [];
    // Whoever annotates a class may know of a controller that poses as another, so only the Ingress's choice is refused.
    const isOwnChoice = chosen !== undefined && chosen.trim() !== annotation(ingressClass, ANNOTATION.dialect)?.trim();
    const [refused, warned] = isOwnChoice ? [unread, []] : [[], unread];
    return {
      outputs: all.flatMap(({ outputs }) => outputs),
      obstacles: [
        ...forbidden,
        ...all.flatMap(({ obstacles }) => obstacles),
        ...secondClass(ingress, className),
        ...refused,
      ],
      warnings: [
        ...all.flatMap(({ warnings = [] }) => warnings),
        ...warned.map(({ message }) => warning('DialectMismatch', message)),
      ],
    };
  },
  accessOf(ingress, context) {
    const { dialect, contradicted, ingressClass } = choiceFor(ingress, context);
    if (typeof dialect === 'string') return [];
    const accessIn = (each: Dialect): Access<Ingress>[] => each.accessOf(ingress, context, ingressClass);
    if (!contradicted) return accessIn(dialect);
    return [dialect, contradicted]
      .map(accessIn)
      .flatMap((parts) => (parts.length > 0 ? parts : [{ admits: undefined }]));
  },
  routingOf(ingress, context) {
    const { dialect, contradicted } = choiceFor(ingress, context);
    if (typeof dialect === 'string') return undefined;
    return contradicted?.routingOf?.(ingress, context) ?? dialect.routingOf?.(ingress, context);
  },
  addedParts: (ingress, before, context) =>
    namedClassOf(ingress) === namedClassOf(before)
      ? DIALECTS.flatMap((dialect) => dialect.addedParts?.(ingress, before, context) ?? [])
      : [ingress],
  outputFor: (key) => DIALECTS.map((dialect) => dialect.outputFor?.(key)).find(Boolean),
};

interface Choice {
  /** The dialect, or a message that says why there is none. */
  dialect: Dialect | string;
  /** The dialect of the class's controller, where an annotation names another. Either may be right, so both get the list. */
  contradicted?: Dialect;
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
  if (named === undefined || typeof dialect === 'string') return { dialect, className, ingressClass };
  const known = dialectOfController(ingressClass);
  const readsIt = known === dialect || dialect.outputs.some(({ key }) => known?.outputFor?.(key));
  return { dialect, contradicted: readsIt ? undefined : known, className, ingressClass };
}

function dialectOfController(ingressClass: IngressClass | undefined): Dialect | undefined {
  return DIALECTS.find((each) => each.controller?.test(ingressClass?.spec?.controller ?? ''));
}

function namedClassOf(ingress: Ingress): string | undefined {
  return ingress.spec?.ingressClassName ?? annotation(ingress, CLASS_ANNOTATION);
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
  const previous = previousOf(ingress, context);
  return className !== undefined && previous !== undefined && Boolean(namedClassOf(previous)) && !namedClassOf(ingress);
}

/** The API server lets an update name two classes. Some controllers then go by the annotation, and find no list. */
function secondClass(ingress: Ingress, className: string | undefined): Obstacle[] {
  const annotated = annotation(ingress, CLASS_ANNOTATION);
  if (!annotated || annotated === className) return [];
  const message = `${CLASS_ANNOTATION}: ${quote(annotated)} differs from spec.ingressClassName, which alone gets the list; remove it`;
  return [{ message, reason: 'AmbiguousClass', keepsStoredList: true }];
}

function mismatch(named: Dialect, known: Dialect, ingressClass: IngressClass | undefined): Obstacle {
  const controller = quote(ingressClass?.spec?.controller ?? '');
  const message = `${ANNOTATION.dialect}: ${quote(named.name)} is not what the controller ${controller} reads; remove it, or write ${known.name}`;
  return { message, reason: 'DialectMismatch', keepsStoredList: true };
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
    dialectOfController(ingressClass) ??
    `IngressClass ${quote(className)} has the unknown controller ${quote(controller)}; use another class, or set ${ANNOTATION.dialect} on it`
  );
}

/** The user of a generated Ingress writes only its source's annotations. */
function waysToClassify(ingress: Ingress): string {
  return sourceOf(ingress) ? ANNOTATION.ingressClass : `spec.ingressClassName or ${ANNOTATION.dialect}`;
}
