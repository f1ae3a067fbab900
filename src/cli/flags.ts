// The flags that several commands share, and the policy that they make.
import { Option } from 'commander';
import { FEATURE_NAMES, type Config } from '../core/config.ts';
import { commaList } from '../core/metadata.ts';
import type { Strings } from '../core/objects.ts';
import { DIALECT_NAMES } from '../features/allowlist/index.ts';
import { ROUTE_KIND_NAMES } from '../features/routes/index.ts';
import { extraFields } from './extra-fields.ts';
import { UsageError } from './usage-error.ts';
import * as value from './values.ts';

const DENY_ALL_RANGES = { IPv4: '192.0.2.0/32', IPv6: '2001:db8::/128' };

/** A flag that is also read from the environment: `--log-level` from `USHER_LOG_LEVEL`. */
export function flag(
  syntax: string,
  description: string,
  read: (text: string) => unknown = String,
  initial?: string,
): Option {
  const option = new Option(syntax, description);
  option.env(`USHER_${option.name().toUpperCase().replaceAll('-', '_')}`);
  if (initial !== undefined) return option.argParser(read).default(read(initial), initial);
  // Templates often render a setting that is not set as an empty one. Commander turns `undefined` into '' here.
  return option.argParser((text) => (text === '' ? '' : read(text)));
}

/** A flag that takes `=false` too, as Go's do. */
export function toggle(name: string, description: string): Option {
  return flag(`${name} [boolean]`, description, value.boolean, 'false').preset('true');
}

export function clusterFlags(): Option[] {
  return [
    flag('--kubeconfig <file>', "the kubeconfig (default: KUBECONFIG, then the home folder's, then in-cluster)"),
    flag('--context <name>', "the kubeconfig's context (default: its current one)"),
  ];
}

export function configFlags(): Option[] {
  const routeAnnotations = 'cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout';
  return [
    flag('--namespace <name>', "Usher's own namespace (default: the pod's own, else kube-usher)", value.dnsLabel),
    flag('--features <list>', 'the features to run', value.features, FEATURE_NAMES.join(',')),
    flag(
      '--providers-configmap <name>',
      'the name of the ConfigMaps that hold providers',
      value.dnsName,
      'dmz-controller',
    ),
    // An empty value is an error here, since to take it for none would leave every Namespace open.
    flag('--private-by-default <request>', 'make every Namespace private, with this request').argParser(value.request),
    flag(
      '--private-except <names>',
      "the Namespaces to leave out, besides kube-system and Usher's own",
      value.dnsLabels,
    ),
    flag('--default-dialect <name>', 'the dialect of an Ingress without a class', value.oneOf(DIALECT_NAMES)),
    flag(
      '--deny-all-range <cidrs>',
      `the range that admits nobody, one for each address family; IPv6's is ${DENY_ALL_RANGES.IPv6} unless given`,
      value.denyAllRanges,
      DENY_ALL_RANGES.IPv4,
    ),
    flag('--generated-labels <labels>', 'labels for every generated object, as key=value,key=value', value.labels),
    flag(
      '--extra-fields <json>',
      'the lists to fill in other kinds: [{group, version, kind, plural, path}]',
      extraFields,
      '[]',
    ),
    flag('--default-route <kind>', "the kind of a pod's route", value.oneOf([...ROUTE_KIND_NAMES, 'none']), 'emissary'),
    flag('--default-gateway <name>', 'the gateway of istio and httproute routes', value.gateways),
    flag('--allowed-route-annotations <keys>', 'the keys that route-annotations may set', commaList, routeAnnotations),
    flag('--allowed-service-types <list>', "the types that a pod's Service may have", value.serviceTypes, 'ClusterIP'),
    flag('--cluster-domain <domain>', "the cluster's DNS domain", value.dnsName, 'cluster.local'),
    flag('--ambassador-id <id>', 'the ambassador_id of Emissary Mappings'),
    toggle('--traefik-safe-naming', 'refer to Middlewares as Traefik does with safeNaming'),
    flag('--istio-root-namespace <name>', "the namespace of VirtualServices' policies", value.dnsLabel, 'istio-system'),
    flag('--default-endpoint-name <name>', 'the source of the endpoint pair', value.dnsLabel, 'kubernetes'),
    flag('--default-endpoint-namespace <name>', "that source's namespace", value.dnsLabel, 'default'),
    flag('--managed-endpoint-name <name>', 'the target of the endpoint pair', value.dnsLabel, 'kubernetes-vip'),
    flag('--managed-endpoint-namespace <name>', "that target's namespace", value.dnsLabel, 'default'),
    flag('--apiserver-port <port>', "ignored; accepted for endpoint-copier-operator's manifests"),
    flag('--apiserver-protocol <name>', 'ignored, likewise'),
  ].map((option) => option.helpGroup('Policy flags:'));
}

/** The logging flags of controller-runtime, which endpoint-copier-operator's manifests may pass. */
export function ignoredZapFlags(): Option[] {
  const names = [
    'devel [boolean]',
    'encoder <name>',
    'log-level <level>',
    'stacktrace-level <level>',
    'time-encoding <name>',
  ];
  return names.map((name) => flag(`--zap-${name}`, 'ignored; use --log-level').hideHelp());
}

export interface ConfigFlags extends Omit<
  Config,
  | 'namespace'
  | 'providersConfigMap'
  | 'endpointPair'
  | 'denyAllRange'
  | 'denyAllRanges'
  | 'generatedLabels'
  | 'privateExcept'
> {
  privateExcept?: string[];
  denyAllRange: Partial<Config['denyAllRanges']>;
  generatedLabels?: Strings;
  namespace?: string;
  providersConfigmap: string;
  defaultEndpointName: string;
  defaultEndpointNamespace: string;
  managedEndpointName: string;
  managedEndpointNamespace: string;
}

export function configFrom(flags: ConfigFlags, ownNamespace = 'kube-usher'): Config {
  if (flags.privateExcept && flags.privateByDefault === undefined)
    throw new UsageError('--private-except needs --private-by-default');
  if (flags.privateByDefault !== undefined && !flags.features.has('allowlist'))
    throw new UsageError('--private-by-default needs allowlist among --features');
  return {
    features: flags.features,
    namespace: flags.namespace ?? ownNamespace,
    providersConfigMap: flags.providersConfigmap,
    privateByDefault: flags.privateByDefault,
    privateExcept: flags.privateExcept ?? [],
    defaultDialect: flags.defaultDialect,
    denyAllRange: Object.values(flags.denyAllRange)[0] ?? DENY_ALL_RANGES.IPv4,
    denyAllRanges: { ...DENY_ALL_RANGES, ...flags.denyAllRange },
    generatedLabels: flags.generatedLabels ?? {},
    extraFields: flags.extraFields,
    defaultRoute: flags.defaultRoute,
    defaultGateway: flags.defaultGateway,
    allowedRouteAnnotations: flags.allowedRouteAnnotations,
    allowedServiceTypes: flags.allowedServiceTypes,
    clusterDomain: flags.clusterDomain,
    ambassadorId: flags.ambassadorId,
    traefikSafeNaming: flags.traefikSafeNaming,
    istioRootNamespace: flags.istioRootNamespace,
    endpointPair: {
      source: { namespace: flags.defaultEndpointNamespace, name: flags.defaultEndpointName },
      target: { namespace: flags.managedEndpointNamespace, name: flags.managedEndpointName },
    },
  };
}
