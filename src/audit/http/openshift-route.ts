import { object, text } from '../../core/fields.ts';
import { OpenShiftRoute } from '../../kinds/index.ts';
import { ANY_HOST, partOf, type HttpReader } from './endpoint.ts';

const fields = object({
  spec: object({ host: text, path: text, wildcardPolicy: text, tls: object({ termination: text }) }),
});

export const openShiftRouteReader: HttpReader<OpenShiftRoute> = {
  kind: OpenShiftRoute,
  extraFields: new Map([[OpenShiftRoute, fields]]),
  endpointsOf(route) {
    const { host, path = '/', wildcardPolicy, tls } = partOf(fields, route).spec ?? {};
    const served = { path, tls: tls !== undefined };
    if (!host) return [{ ...served, host: ANY_HOST, needs: 'the host that its router gives it' }];
    return [{ ...served, host: wildcardPolicy === 'Subdomain' ? host.replace(/^[^.]*/, '*') : host }];
  },
};
