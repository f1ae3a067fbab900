import { anything, boolean, integer, list, object, readOnlyList, text } from '../../core/fields.ts';
import { refOf } from '../../core/metadata.ts';
import { isUnder } from '../../core/names.ts';
import type { View } from '../../core/view.ts';
import { IstioGateway, VirtualService } from '../../kinds/index.ts';
import { ANY_HOST, partOf, type HttpEndpoint, type HttpMatch, type HttpReader } from './endpoint.ts';

const stringMatch = object({ exact: text, prefix: text, regex: text });
const httpRoute = object({ match: list(anything) });
const requestMatch = object({ uri: stringMatch });
const server = object({
  hosts: list(text),
  port: object({ number: integer, protocol: text }),
  tls: object({ httpsRedirect: boolean }),
});
const gatewayFields = object({ spec: object({ servers: readOnlyList(server) }) });

/** The fields of a match that a plain request to a gateway does not have to mind. */
const HARMLESS = new Set(['uri', 'name', 'ignoreUriCase', 'statPrefix', 'gateways', 'withoutHeaders']);

export const virtualServiceReader: HttpReader<VirtualService> = {
  kind: VirtualService,
  extraFields: new Map([[IstioGateway, gatewayFields]]),
  endpointsOf(service, view) {
    const { hosts = [], http = [] } = service.spec ?? {};
    const matches = http
      .map((route) => partOf(httpRoute, route).match)
      .flatMap((match) => (match?.length ? match : [{}]))
      .map(matchOf);
    return hosts.flatMap((host) =>
      portsFor(host, service, view).flatMap((port) => matches.map((match) => ({ host, ...port, ...match }))),
    );
  },
};

function matchOf(match: unknown): HttpMatch {
  const { exact, prefix, regex } = partOf(requestMatch, match).uri ?? {};
  const other = Object.keys(match ?? {}).find((key) => !HARMLESS.has(key));
  return {
    path: exact ?? prefix ?? regex ?? '/',
    isPattern: regex !== undefined,
    needs: other && `a match on ${other}`,
  };
}

/** The servers of its Gateways that serve the host, or plain HTTP if none is found. */
function portsFor(host: string, service: VirtualService, view: View): Pick<HttpEndpoint, 'tls' | 'port'>[] {
  const servers = (service.spec?.gateways ?? []).flatMap((reference) => {
    const [name = '', namespace = refOf(service).namespace] = reference.split('/').reverse();
    return partOf(gatewayFields, view.get(IstioGateway, namespace, name)).spec?.servers ?? [];
  });
  const serving = servers.filter(
    ({ hosts = [ANY_HOST], port, tls }) =>
      /^(https?|http2|grpc)$/i.test(port?.protocol ?? '') &&
      !tls?.httpsRedirect &&
      hosts.some((pattern) => isUnder(host, pattern.replace(/^.*\//, ''))),
  );
  if (serving.length === 0) return [{ tls: false }];
  return serving.map(({ port }) => ({ tls: port?.protocol?.toUpperCase() === 'HTTPS', port: port?.number }));
}
