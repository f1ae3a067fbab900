// The rules of an app's Ingress: one for each entry that has `ingress`.
import { grouped } from '../../core/maps.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { IngressRule, IngressSpec } from '../../kinds/index.ts';
import {
  appClaimProblem,
  claimOfRule,
  HOST_REMEDY,
  ingressPathRemedy,
  PATH_REMEDY,
  readHost,
  readPath,
} from '../routes/index.ts';
import { isTcp } from '../shared/service-spec.ts';
import type { Backend, Entry } from './entry.ts';
import type { App } from './part.ts';

/** A part of the Ingress. Where the config is invalid, `value` is taken from the stored Ingress. */
export interface Checked<T> {
  value: T;
  problems: Problem[];
}

export function rulesFor(
  app: App,
  entries: readonly Entry[],
  className: string | undefined,
  stored: IngressSpec | undefined,
): Checked<IngressRule[]> {
  const storedRules = byServiceName(stored?.rules ?? []);
  const problems: Problem[] = [];
  const value = entries.flatMap((entry) => {
    const check = (rule: IngressRule): IngressRule | Problem =>
      appClaimProblem(app.appConfig, claimOfRule(rule, className), `${entry.fieldPath}.ingress`, app.context) ?? rule;
    const requested = entry.backend && ruleFor(app, entry, entry.backend, className);
    const result = requested && !isProblem(requested) ? check(requested) : requested;
    if (result && !isProblem(result)) return [result];
    // An entry whose new rule is invalid keeps its stored rule. If the new rule conflicts with another route, the entry
    // gets none. A Service's route behaves the same.
    const kept = result?.reason === 'RouteConflict' ? [] : (storedRules.get(entry.serviceName) ?? []).map(check);
    problems.push(...(result ? [result] : []), ...kept.filter(isProblem));
    return kept.flatMap((each) => (isProblem(each) ? [] : [each]));
  });
  return { value, problems };
}

function ruleFor(
  { context }: App,
  { serviceName, fieldPath, source }: Entry,
  backend: Backend,
  className: string | undefined,
): IngressRule | Problem {
  const invalid = (message: string): Problem => warning('InvalidRoute', `${fieldPath}.ingress${message}`);
  const { host: writtenHost = '', path: writtenPath = '' } = source.ingress ?? {};
  const host = readHost(writtenHost);
  const path = readPath(writtenPath || '/');
  if (writtenHost !== '' && host === undefined)
    return invalid(`.host: ${quote(writtenHost)} cannot be used; ${HOST_REMEDY}`);
  const pathRemedy = path === undefined ? PATH_REMEDY : ingressPathRemedy(path, className, context.view);
  if (pathRemedy !== undefined) return invalid(`.path: ${quote(writtenPath)} cannot be used; ${pathRemedy}`);
  if (!isTcp(backend)) return invalid(`: an Ingress cannot reach a ${backend.protocol} port; use TCP`);
  const service = { name: serviceName, port: { number: backend.port } };
  return { host, http: { paths: [{ path, pathType: 'Prefix', backend: { service } }] } };
}

function byServiceName(rules: readonly IngressRule[]): Map<string | undefined, IngressRule[]> {
  const namesIn = ({ http }: IngressRule): Set<string | undefined> =>
    new Set(http?.paths.map(({ backend }) => backend.service?.name));
  return grouped(rules.flatMap((rule) => [...namesIn(rule)].map((name) => [name, rule])));
}

function isProblem(value: IngressRule | Problem): value is Problem {
  return 'reason' in value;
}
