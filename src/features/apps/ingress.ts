import { ANNOTATION } from '../../core/keys.ts';
import { annotation, refOf } from '../../core/metadata.ts';
import { isDnsName } from '../../core/names.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import { Ingress, type AppConfig, type IngressRule, type IngressSpec } from '../../kinds/index.ts';
import { askingFor, needsEnforcing, ownRequest, requestForRoute, tightensList } from '../allowlist/index.ts';
import { generateRoute, HOST_REMEDY, PATH_REMEDY, readHost, readPath, type GeneratedRoute } from '../routes/index.ts';
import { isTcp } from '../service-spec.ts';
import type { Backend, Entry } from './entry.ts';
import { NO_PART, type App, type Part } from './part.ts';

/** The app's one Ingress. `entries` are those that have a Service of the app's own. */
export function ingressPart({ appConfig, owner, context }: App, entries: readonly Entry[]): Part {
  const { name } = refOf(appConfig);
  const exposed = entries.filter((entry) => entry.source.ingress);
  if (exposed.length === 0) return { ...NO_PART, problems: unusedRequest(appConfig) };

  const stored = context.view.get(Ingress, owner.namespace, name);
  const [rules, settings] = [rulesFor(exposed, stored?.spec), settingsOf(appConfig, stored?.spec)];
  const problems = [...rules.problems, ...settings.problems];
  if (rules.value.length === 0 || !settings.value) return { ...NO_PART, problems };

  const request = requestForRoute(appConfig, context);
  const metadata = { name, annotations: askingFor(request) };
  const generate = (spec: Ingress['spec']): GeneratedRoute => {
    const wanted: Ingress = { ...Ingress.type, metadata, spec };
    return generateRoute(owner, wanted, context);
  };
  const asked = generate({ ...settings.value, rules: rules.value });
  const closed = tightensList(stored, asked.route, context) ? generate(stored?.spec) : undefined;
  const generated = closed?.route ? { ...closed, problems: asked.problems } : asked;
  if (generated.route && request && needsEnforcing(request, owner.namespace, context)) {
    const message = `${request.key} protects the Ingress, but the Services' node ports go around it; firewall them`;
    problems.push(warning('NodePortBypass', message));
  }
  return { object: generated.route, changes: generated.changes, problems: [...generated.problems, ...problems] };
}

/** A part of the Ingress. Where the config is invalid, `value` is taken from the stored Ingress. */
interface Checked<T> {
  value: T;
  problems: Problem[];
}

function rulesFor(entries: readonly Entry[], stored: IngressSpec | undefined): Checked<IngressRule[]> {
  const problems: Problem[] = [];
  const value = entries.flatMap((entry) => {
    const rule = entry.backend && ruleFor(entry, entry.backend);
    if (typeof rule === 'object') return [rule];
    if (rule) problems.push(warning('InvalidRoute', `${entry.fieldPath}.ingress${rule}`));
    const leadsToEntry = ({ http }: IngressRule): boolean =>
      http?.paths.some(({ backend }) => backend.service?.name === entry.serviceName) ?? false;
    return stored?.rules?.filter(leadsToEntry) ?? [];
  });
  return { value, problems };
}

/** The class and the certificates. */
function settingsOf(appConfig: AppConfig, stored: IngressSpec | undefined): Checked<IngressSpec | undefined> {
  const classes = [annotation(appConfig, ANNOTATION.ingressClass)?.trim() ?? ''].filter(Boolean);
  const secrets = appConfig.spec?.ingress?.tls?.certSecrets ?? [];
  const problems = [
    ...invalidNames(ANNOTATION.ingressClass, classes),
    ...invalidNames('spec.ingress.tls.certSecrets', secrets),
  ];
  if (problems.length > 0)
    return { value: stored && { ingressClassName: stored.ingressClassName, tls: stored.tls }, problems };
  const tls = secrets.length > 0 ? secrets.map((secretName) => ({ secretName })) : undefined;
  return { value: { ingressClassName: classes[0], tls }, problems };
}

/** Returns the rule, or a message that says what is wrong with it. */
function ruleFor({ serviceName, source: { ingress } }: Entry, backend: Backend): IngressRule | string {
  const { host: writtenHost = '', path: writtenPath = '' } = ingress ?? {};
  const host = readHost(writtenHost);
  const path = readPath(writtenPath || '/');
  if (writtenHost !== '' && host === undefined) return `.host: ${quote(writtenHost)} cannot be used; ${HOST_REMEDY}`;
  if (path === undefined) return `.path: ${quote(writtenPath)} cannot be used; ${PATH_REMEDY}`;
  if (!isTcp(backend)) return `: an Ingress cannot reach a ${backend.protocol} port; use TCP`;
  const service = { name: serviceName, port: { number: backend.port } };
  return { host, http: { paths: [{ path, pathType: 'Prefix', backend: { service } }] } };
}

function invalidNames(key: string, names: readonly string[]): Problem[] {
  return names
    .filter((name) => !isDnsName(name))
    .map((name) =>
      warning('InvalidRoute', `${key}: ${quote(name)} cannot be used; write an object's name, in lower case`),
    );
}

function unusedRequest(appConfig: AppConfig): Problem[] {
  const request = ownRequest(appConfig);
  if (!request) return [];
  return [
    warning(
      'NothingToProtect',
      `${request.key}: ${quote(request.text)} has no effect without an Ingress; give an entry an ingress`,
    ),
  ];
}
