import { ANNOTATION, RECORD } from '../../core/keys.ts';
import { annotation, refOf } from '../../core/metadata.ts';
import { isDnsName } from '../../core/names.ts';
import type { Strings } from '../../core/objects.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { View } from '../../core/view.ts';
import { defaultClassName } from '../../exposure/ingress-class.ts';
import { Ingress, type AppConfig, type IngressSpec } from '../../kinds/index.ts';
import { askingFor, ownRequest, requestFor, tightensList } from '../allowlist/index.ts';
import { generateRoute, predatesConflicts, RULES_CLAIM, type GeneratedRoute } from '../routes/index.ts';
import type { Entry } from './entry.ts';
import { rulesFor, type Checked } from './ingress-rules.ts';
import { keep, NO_PART, type App, type Part } from './part.ts';

/**
 * The app's one Ingress. `entries` are those that have a Service of the app's own, and `awaitsRule` says that a rule is
 * waiting for its entry's NetworkPolicy.
 */
export function ingressPart(app: App, entries: readonly Entry[], awaitsRule: boolean): Part {
  const part = currentIngress(app, entries);
  if (part.object || part.problems.length > 0 || !awaitsRule) return part;
  // Deleting the Ingress for a moment would cost it its load balancer. It stays, unless it still exposes some entry.
  const kept = keep(app, Ingress, refOf(app.appConfig).name);
  const names = new Set(entries.map(({ serviceName }) => serviceName));
  const paths = (Ingress.is(kept.object) ? kept.object.spec?.rules : [])?.flatMap(({ http }) => http?.paths ?? []);
  return paths?.some(({ backend }) => names.has(backend.service?.name ?? '')) ? part : kept;
}

function currentIngress(app: App, entries: readonly Entry[]): Part {
  const { appConfig, owner, context } = app;
  const { name } = refOf(appConfig);
  const exposed = entries.filter((entry) => entry.source.ingress);
  if (exposed.length === 0) return { ...NO_PART, problems: unusedRequest(appConfig) };

  const stored = context.view.get(Ingress, owner.namespace, name);
  const settings = settingsOf(appConfig, stored?.spec);
  const className = ingressClassOf(appConfig, context.view);
  const rules = rulesFor(app, exposed, className, stored?.spec);
  const problems = [...rules.problems, ...settings.problems];
  if (rules.value.length === 0 || !settings.value) return { ...NO_PART, problems };

  const request = requestFor(appConfig, context);
  const record: Strings = predatesConflicts(stored) ? {} : { [RECORD.claim]: RULES_CLAIM };
  const metadata = { name, annotations: { ...askingFor(request, appConfig), ...record } };
  const generate = (spec: Ingress['spec']): GeneratedRoute => {
    const wanted: Ingress = { ...Ingress.type, metadata, spec };
    return generateRoute(owner, wanted, context);
  };
  const asked = generate({ ...settings.value, rules: rules.value });
  const closed = tightensList(stored, asked.route, context) ? generate(stored?.spec) : undefined;
  const generated = closed?.route ? { ...closed, problems: asked.problems } : asked;
  return { object: generated.route, changes: generated.changes, problems: [...generated.problems, ...problems] };
}

/** The class that the app's Ingress has, or is about to get. */
export function ingressClassOf(appConfig: AppConfig, view: View): string | undefined {
  const { namespace, name } = refOf(appConfig);
  return (
    settingsOf(appConfig, view.get(Ingress, namespace, name)?.spec).value?.ingressClassName ?? defaultClassName(view)
  );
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

function invalidNames(key: string, names: readonly string[]): Problem[] {
  return names
    .filter((name) => !isDnsName(name))
    .map((name) =>
      warning('InvalidRoute', `${key}: ${quote(name)} cannot be used; write an object's name, in lower case`),
    );
}

function unusedRequest(appConfig: AppConfig): Problem[] {
  const request = ownRequest(appConfig);
  if (!request || appConfig.spec?.services?.some(({ ingress }) => ingress)) return [];
  const message = `${request.key}: ${quote(request.text)} has no effect without an Ingress; give an entry an ingress`;
  return [warning('NothingToProtect', message)];
}
