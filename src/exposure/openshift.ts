import { refOf } from '../core/metadata.ts';
import { OpenShiftRoute } from '../kinds/index.ts';
import type { Reader, Rule } from './exposure.ts';
import { ANY_HOST } from './match.ts';

export const openShiftRoute: Reader<OpenShiftRoute> = {
  kind: OpenShiftRoute,
  hostsOf,
  rulesOf,
  exposuresOf: (route) => [
    {
      hosts: hostsOf(route),
      entryPoints: [{ scheme: route.spec?.tls ? 'https' : 'http' }],
      rules: () => rulesOf(route),
    },
  ],
};

function rulesOf(route: OpenShiftRoute): Rule[] {
  const { host, path = '/', to, alternateBackends = [] } = route.spec ?? {};
  const backends = [to ?? [], alternateBackends].flat().map(({ name = '' }) => ({ ...refOf(route), name }));
  return [{ path, pathType: 'Prefix', needs: host ? undefined : 'the host that its router gives it', backends }];
}

function hostsOf({ spec }: OpenShiftRoute): string[] {
  const host = spec?.host ? spec.host.toLowerCase() : ANY_HOST;
  return [spec?.wildcardPolicy === 'Subdomain' ? host.replace(/^[^.]*/, '*') : host];
}
