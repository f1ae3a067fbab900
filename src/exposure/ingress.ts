import { annotation, isTrue, refOf } from '../core/metadata.ts';
import { Ingress, type IngressPath, type IngressRule } from '../kinds/index.ts';
import type { Reader, Rule } from './exposure.ts';
import { classNameOf } from './ingress-class.ts';
import { ANY_HOST, searchIn } from './match.ts';

export const ingress: Reader<Ingress> = {
  kind: Ingress,
  // Some controllers send the requests for every unknown host to a default backend.
  hostsOf: ({ spec }) => [...(spec?.rules ?? []).map(hostOf), ...(spec?.defaultBackend ? [ANY_HOST] : [])],
  rulesOf(object) {
    const rules: Rule[] = [];
    for (const { http } of object.spec?.rules ?? [])
      for (const path of http?.paths ?? []) rules.push(ruleOf(path, refOf(object).namespace));
    const last = defaultRuleOf(object);
    return last ? [...rules, last] : rules;
  },
  exposuresOf(object, { view }) {
    const { rules = [], tls = [], defaultBackend } = object.spec ?? {};
    const isAllTls = isTrue(annotation(object, 'traefik.ingress.kubernetes.io/router.tls'));
    const certificatesFor = searchIn(isAllTls ? [ANY_HOST] : tls.flatMap(({ hosts = [ANY_HOST] }) => hosts));
    const ingressClass = classNameOf(object, view);
    return (rules.length > 0 ? rules : [{}]).flatMap((rule: IngressRule) => {
      const host = hostOf(rule);
      const paths = rule.http?.paths;
      if (paths ? paths.length === 0 : !defaultBackend) return [];
      return {
        hosts: [host],
        entryPoints: [{ scheme: certificatesFor(host).length > 0 ? 'https' : 'http', ingressClass }],
        rules: () =>
          paths?.map((path) => ruleOf(path, refOf(object).namespace)) ?? [defaultRuleOf(object) ?? []].flat(),
      };
    });
  },
};

/** The rule for the requests that match no other. */
export function defaultRuleOf(object: Ingress): Rule | undefined {
  const backend = object.spec?.defaultBackend;
  return backend && { ...ruleOf({ backend }, refOf(object).namespace), isDefault: true };
}

function hostOf({ host }: IngressRule): string {
  return host || ANY_HOST;
}

function ruleOf({ path = '/', pathType, backend: { service } }: IngressPath, namespace: string): Rule {
  const backends = service ? [{ namespace, name: service.name, port: service.port?.number ?? service.port?.name }] : [];
  if (pathType === 'Exact') return { path, pathType, backends };
  // ALB and GKE write a prefix as `/shop/*`.
  const plain = (path.endsWith('/*') ? path.slice(0, -1) : path) || '/';
  if (/[$(*+?[\\^{|]/.test(plain)) return { path: plain, pathType: 'RegularExpression', backends };
  return { path: plain, pathType: pathType === 'Prefix' ? pathType : 'StringPrefix', backends };
}
