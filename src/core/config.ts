import type { ExtraField } from './extra-field.ts';
import type { Ref } from './metadata.ts';
import type { Strings } from './objects.ts';

export const FEATURE_NAMES = ['allowlist', 'pods', 'routes', 'apps', 'endpoints'] as const;
export type FeatureName = (typeof FEATURE_NAMES)[number];

/** The settings that decide what Usher writes. Every command that plans takes the same ones. */
export interface Config {
  features: ReadonlySet<FeatureName>;
  /** Usher's own namespace, whose providers serve the whole cluster. */
  namespace: string;
  providersConfigMap: string;
  /** The request of every Namespace that has no label of its own, and is not one of `privateExcept`. */
  privateByDefault?: string;
  privateExcept: readonly string[];
  /** The view has Usher's webhook configuration, as it does in `usher run`. */
  seesInstall?: boolean;
  defaultDialect?: string;
  /** Written in place of an empty list. It is the first of `denyAllRanges` that was given. */
  denyAllRange: string;
  /** For each address family, a range that no client has. */
  denyAllRanges: Readonly<Record<'IPv4' | 'IPv6', string>>;
  /** Added to every object that Usher generates. */
  generatedLabels: Strings;
  /** The lists that Usher fills in other kinds than those it knows. */
  extraFields: readonly ExtraField[];
  defaultRoute: string;
  defaultGateway?: string;
  /** Annotation keys, in which `*` stands for any text. */
  allowedRouteAnnotations: readonly string[];
  /** The types that `kube-usher.io/service-type` may give a pod's Service. */
  allowedServiceTypes: readonly string[];
  clusterDomain: string;
  ambassadorId?: string;
  traefikSafeNaming: boolean;
  /** A policy there applies to the pods that it selects in every namespace. */
  istioRootNamespace: string;
  /** The one endpoint copy that needs neither annotations nor consent. */
  endpointPair: { source: Ref; target: Ref };
}

/** Pods and apps get routes for their own Services, also where `routes` is off for all others. */
export function makesRoutes({ features }: Config): boolean {
  return features.has('routes') || features.has('pods') || features.has('apps');
}
