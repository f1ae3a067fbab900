import type { Context } from '../../../core/context.ts';
import { unique } from '../../../core/maps.ts';
import { annotation, describe, refOf } from '../../../core/metadata.ts';
import { Service, type Ingress } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import type { Obstacle, Vendor } from '../vendor/output.ts';
import { addressHeaders, haproxyDialect, haproxyList, listOfValid } from './haproxy.ts';

const OUTPUT = 'haproxy-ingress.github.io/allowlist-source-range';
const OLD_PREFIX_OUTPUT = 'ingress.kubernetes.io/allowlist-source-range';

/** The community's HAProxy Ingress. */
const dialect = haproxyDialect({
  name: 'haproxy-ingress',
  controller: /^haproxy-ingress\.github\.io\/controller(\/|$)/,
  output: OUTPUT,
  fallbacks: [
    /^ingress\.kubernetes\.io\/allowlist-source-range$/,
    /^haproxy-ingress\.github\.io\/whitelist-source-range$/,
    /^ingress\.kubernetes\.io\/whitelist-source-range$/,
  ],
  parse,
  bypasses: listsOnBackends,
  mayBypass: (ingress) =>
    addressHeaders(ingress, /^(haproxy-ingress\.github|ingress\.kubernetes)\.io\/allowlist-source-header$/),
});

export const haproxyIngress: Vendor = {
  clientAddressSetting: "use-proxy-protocol in the controller's ConfigMap",
  dialects: [dialect],
};

/** It skips an invalid entry, and takes `!cidr` for an exception. Exceptions alone admit everyone else. */
function parse(text: string): AddressList | undefined {
  const plain = haproxyList(text);
  if (plain) return plain;
  const entries = text.split(',').map((entry) => entry.trim());
  const allowed = listOfValid(entries);
  const excepted = listOfValid(entries.filter((entry) => entry.startsWith('!')).map((entry) => entry.slice(1)));
  return excepted ? (allowed ?? AddressList.EVERYONE).without(excepted) : allowed;
}

/** It prefers a backend Service's annotations to the Ingress's. */
function listsOnBackends(ingress: Ingress, { view }: Context): (Obstacle | undefined)[] {
  const paths = (ingress.spec?.rules ?? []).flatMap((rule) => rule.http?.paths ?? []);
  const backends = [ingress.spec?.defaultBackend, ...paths.map((path) => path.backend)];
  return unique(backends.flatMap((backend) => backend?.service?.name ?? [])).map((name) => {
    const service = view.get(Service, refOf(ingress).namespace, name);
    const key = [OUTPUT, OLD_PREFIX_OUTPUT].find((each) => annotation(service, each) !== undefined);
    return service && key ? { message: `${key} on ${describe(service)} overrules the list; remove it` } : undefined;
  });
}
