import { refOf } from '../core/metadata.ts';
import { OpenShiftRoute } from '../kinds/index.ts';
import type { Reader } from './exposure.ts';
import { ANY_HOST } from './match.ts';

export const openShiftRoute: Reader<OpenShiftRoute> = {
  kind: OpenShiftRoute,
  hostsOf,
  exposuresOf(route) {
    const { host, path = '/', tls, to, alternateBackends = [] } = route.spec ?? {};
    const backends = [to ?? [], alternateBackends].flat().map(({ name = '' }) => ({ ...refOf(route), name }));
    const needs = host ? undefined : 'the host that its router gives it';
    return [
      {
        hosts: hostsOf(route),
        entryPoints: [{ scheme: tls ? 'https' : 'http' }],
        rules: () => [{ path, pathType: 'Prefix', needs, backends }],
      },
    ];
  },
};

function hostsOf({ spec }: OpenShiftRoute): string[] {
  const host = spec?.host ? spec.host.toLowerCase() : ANY_HOST;
  return [spec?.wildcardPolicy === 'Subdomain' ? host.replace(/^[^.]*/, '*') : host];
}
