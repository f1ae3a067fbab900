import { annotation, isTrue } from '../../core/metadata.ts';
import { isUnder } from '../../core/names.ts';
import { Ingress, type IngressPath } from '../../kinds/index.ts';
import { ANY_HOST, type HttpMatch, type HttpReader } from './endpoint.ts';

export const ingressReader: HttpReader<Ingress> = {
  kind: Ingress,
  endpointsOf(ingress) {
    const { rules = [], tls = [], defaultBackend } = ingress.spec ?? {};
    const isAllTls = isTrue(annotation(ingress, 'traefik.ingress.kubernetes.io/router.tls'));
    const hasTls = (host: string): boolean =>
      isAllTls || tls.some(({ hosts = [ANY_HOST] }) => hosts.some((pattern) => isUnder(host, pattern)));
    const served = rules.length === 0 && defaultBackend ? [{}] : rules;
    return served.flatMap(({ host, http }: (typeof rules)[number]) => {
      const matches = http?.paths.map(matchOf) ?? (defaultBackend ? [{ path: '/' }] : []);
      const name = host === undefined || host === '' ? ANY_HOST : host;
      return matches.map((match) => ({ host: name, tls: hasTls(name), ...match }));
    });
  },
};

function matchOf({ path = '/', pathType }: IngressPath): HttpMatch {
  if (pathType === 'Exact') return { path };
  // ALB and GKE write a prefix as `/shop/*`.
  const plain = path.replace(/\/\*$/, '/');
  return { path: plain || '/', isPattern: /[$(*+?[\\^{|]/.test(plain) };
}
