// cert-manager's objects for one HTTP-01 challenge, which the certificate authority must reach from anywhere.
import type { Context } from '../../../core/context.ts';
import { isTrue, label, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { quote, warning, type Problem } from '../../../core/problem.ts';
import type { Rule } from '../../../exposure/exposure.ts';
import { exposuresOf } from '../../../exposure/index.ts';
import { HTTPRoute, Ingress, OpenShiftRoute, Service } from '../../../kinds/index.ts';
import { beyondLimit, limitOn } from './limit.ts';

/** The chart's webhook conditions are made from this too. They let a solver pass only if it would under a limit. */
export const SOLVER = {
  label: 'acme.cert-manager.io/http01-solver',
  path: '^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$',
  servicePrefix: 'cm-acme-http-solver-',
  port: 8089,
  /** Annotations that can lead a request to another path. */
  rewrites: 'rewrite|snippet|middleware|plugin',
  /** Annotations that a proxy may read. Under a limit, only the harmless ones are accepted. */
  settings: 'ingress|nginx|haproxy|konghq|apisix|contour',
  /** What cert-manager writes, and what an issuer's template needs to pick a listener or to stay on plain HTTP. */
  harmless:
    '/(ingress[.](class|allow-http)|(white|allow)list-source-range|mergeable-ingress-type|(force-)?ssl-redirect|enable-global-auth|router[.](entrypoints|priority|tls))$',
} as const;

export function isSolver(object: KubeObject, context: Context): boolean {
  if (Service.is(object)) return isSolversService(object) && !limitOn(refOf(object).namespace, context);
  const rules = challengeRules(object, context);
  return rules.length > 0 && differenceFromSolver(object, rules, context) === undefined;
}

/** Says why a route with the solver's label and path is not exempt. */
export function falseSolver(object: KubeObject, context: Context): Problem[] {
  const rules = challengeRules(object, context);
  const difference = rules.length > 0 ? differenceFromSolver(object, rules, context) : undefined;
  if (difference === undefined) return [];
  const message = `${SOLVER.label}: cert-manager's solver does not have ${difference}; remove that, or the label`;
  return [
    limitOn(refOf(object).namespace, context)
      ? beyondLimit(message)
      : warning('CheckAllowedClients', `the route gets the Namespace's list: ${message}`),
  ];
}

/** Anyone can label a pod as a solver and serve anything from it, so a limit does not accept even this Service. */
function isSolversService(service: Service): boolean {
  const { selector, ports = [], externalIPs, type } = service.spec ?? {};
  const isLabelled = isTrue(label(service, SOLVER.label)) && isTrue(selector?.[SOLVER.label]);
  return isLabelled && type === 'NodePort' && !externalIPs?.length && ports.every(({ port }) => port === SOLVER.port);
}

/** Returns none unless the object has the solver's label, and serves nothing but challenges. */
function challengeRules(object: KubeObject, context: Context): Rule[] {
  if (!isTrue(label(object, SOLVER.label))) return [];
  const mayBeSolver = Ingress.is(object)
    ? !object.spec?.defaultBackend
    : HTTPRoute.is(object) || OpenShiftRoute.is(object);
  const rules = mayBeSolver ? exposuresOf(object, context).flatMap((exposure) => exposure.rules()) : [];
  const isChallenge = ({ path, pathType }: Rule): boolean =>
    pathType !== 'RegularExpression' && matches(path, SOLVER.path);
  return rules.every(isChallenge) ? rules : [];
}

function differenceFromSolver(object: KubeObject, rules: readonly Rule[], context: Context): string | undefined {
  const isLimited = limitOn(refOf(object).namespace, context) !== undefined;
  const setting = Object.keys(object.metadata.annotations ?? {}).find((written) => {
    const key = written.toLowerCase();
    if (matches(key, SOLVER.harmless)) return false;
    return matches(key, SOLVER.rewrites) || (isLimited && matches(key, SOLVER.settings));
  });
  if (setting !== undefined) return `the annotation ${quote(setting)}`;
  const parts = HTTPRoute.is(object) ? object.spec?.rules?.flatMap((rule) => [rule, ...(rule.backendRefs ?? [])]) : [];
  if (parts?.some(({ filters }) => filters?.length)) return 'filters';
  const other = rules.flatMap(({ backends }) => backends).find(({ name }) => !name.startsWith(SOLVER.servicePrefix));
  return isLimited && other ? `the backend ${quote(other.name)}` : undefined;
}

function matches(text: string, pattern: string): boolean {
  return new RegExp(pattern).test(text);
}
