// Which Service asks for a copy of which, and whether it may have one.
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { annotation, byAge, commaList, isTrue, keyOf, refOf, type Ref } from '../../core/metadata.ts';
import { isDnsLabel } from '../../core/names.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { Index, View } from '../../core/view.ts';
import { Service } from '../../kinds/index.ts';

const ENABLED = 'endpoint-copier/enabled';
const NAME = 'endpoint-copier/default-service-name';
const NAMESPACE = 'endpoint-copier/default-service-namespace';

/** Nodes reach the API server through a copy of this Service. */
export function isApiServer(source: Ref): boolean {
  return keyOf(source) === 'default/kubernetes';
}

/** The Service whose endpoints the target asks for, by annotation or by being the flags' target. */
export function requestedSource(target: Service, { endpointPair }: Config): Ref | undefined {
  const byFlags = keyOf(refOf(target)) === keyOf(endpointPair.target) ? endpointPair.source : undefined;
  const name = annotation(target, NAME)?.trim() ?? '';
  // The target that the flags name keeps its copy even if its annotations are incomplete.
  if (!isTrue(annotation(target, ENABLED)) || (byFlags && name === '')) return byFlags;
  const namespace = annotation(target, NAMESPACE)?.trim() ?? '';
  return { namespace: namespace || refOf(target).namespace, name };
}

/** Returns the reason why the target cannot have a copy of the source, if there is one. */
export function copyProblem(target: Service, source: Ref, { view, config }: Context): Problem | undefined {
  const mistake = mistakeIn(target, source);
  if (mistake) return warning('InvalidCopy', mistake);
  if (isOverMaximum(target, view))
    return warning(
      'InvalidCopy',
      `${ENABLED}: a namespace can have ${MAX_COPIES} copies, and this one has as many older ones; remove some`,
    );

  const { namespace } = refOf(target);
  const named = quote(keyOf(source));
  const service = view.get(Service, source.namespace, source.name);
  // Consent is checked first, so that the messages do not reveal which Services another namespace has.
  if (needsConsent(target, source, config) && !consents(service, namespace)) {
    const remedy = `add ${namespace} to its ${ANNOTATION.copyTo}`;
    return warning('CopyNotAllowed', `${NAME}: Service ${named} has not agreed to a copy; ${remedy}`);
  }
  // The API server makes its own Service again at once, and a copy must keep its addresses meanwhile.
  if (isApiServer(source)) return undefined;
  if (!service) return warning('InvalidCopy', `${NAME}: there is no Service ${named}; create it, or correct the name`);
  if (!hasSelector(service) && requestedSource(service, config))
    return warning('InvalidCopy', `${NAME}: Service ${named} is itself a copy; name its source`);
  return undefined;
}

/** Each copy keeps up to three watches open, so one namespace must not be able to ask for any number of them. */
const MAX_COPIES = 500;

const COPIES_BY_NAMESPACE: Index<Service> = {
  name: 'copies',
  keysOf: (service) => (isTrue(annotation(service, ENABLED)) ? [refOf(service).namespace] : []),
};

function isOverMaximum(target: Service, view: View): boolean {
  if (!isTrue(annotation(target, ENABLED))) return false;
  const copies = view.list(Service, COPIES_BY_NAMESPACE, refOf(target).namespace);
  let older = 0;
  return copies.length >= MAX_COPIES && copies.some((other) => byAge(other, target) < 0 && ++older === MAX_COPIES);
}

/** What is wrong with the request, whatever else the cluster holds. */
function mistakeIn(target: Service, source: Ref): string | undefined {
  const named = quote(keyOf(source));
  if (hasSelector(target))
    return `spec.selector: a Service with a selector cannot be a copy of ${named}; remove the selector`;
  if (target.spec?.type === 'ExternalName')
    return `spec.type: an ExternalName Service cannot be a copy of ${named}; use another type`;
  if (isApiServer(refOf(target)))
    return `${ENABLED}: the API server's own Service cannot be a copy of ${named}; make another Service the target`;
  if (source.name === '') return `${NAME} is not set; name the Service to copy`;
  if (!isDnsLabel(source.name) || !isDnsLabel(source.namespace))
    return `${NAME}: ${named} is not a valid Service name; correct it, or ${NAMESPACE}`;
  return undefined;
}

function needsConsent(target: Service, source: Ref, { endpointPair: pair }: Config): boolean {
  const isPair = keyOf(refOf(target)) === keyOf(pair.target) && keyOf(source) === keyOf(pair.source);
  return !isPair && source.namespace !== refOf(target).namespace;
}

function hasSelector(service: Service): boolean {
  return Object.keys(service.spec?.selector ?? {}).length > 0;
}

function consents(source: Service | undefined, namespace: string): boolean {
  return commaList(annotation(source, ANNOTATION.copyTo)).some((each) => each === '*' || each === namespace);
}
