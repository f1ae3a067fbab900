// A Service of type LoadBalancer, whose source ranges kube-proxy or the cloud enforces. They count for each address family
// by itself, and a family with no range is open.
import { previousOf, withoutAdmission, type Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { annotation, commaList } from '../../../core/metadata.ts';
import type { View } from '../../../core/view.ts';
import { Service } from '../../../kinds/index.ts';
import { hasUsersMappings, MAPPINGS } from '../../shared/mapping-documents.ts';
import { isTcp } from '../../shared/service-spec.ts';
import { AddressList } from '../addresses/address-list.ts';
import { FAMILIES, type Family } from '../addresses/cidr.ts';
import { storedList } from '../addresses/stored-list.ts';
import { annotationObstacle, annotationOutput, isOn } from '../vendor/annotation.ts';
import { accessThrough, strictList } from '../vendor/list-in-force.ts';
import type { Obstacle, Output, Target, Vendor } from '../vendor/output.ts';

const CLOUD = 'service.beta.kubernetes.io';
const AWS = `${CLOUD}/aws-load-balancer`;
const AWS_CLASSES = ['service.k8s.aws/nlb', 'eks.amazonaws.com/nlb'];
const AZURE_RANGES = `${CLOUD}/azure-allowed-ip-ranges`;
const SOURCE_RANGES = `${CLOUD}/load-balancer-source-ranges`;

const field: Output<Service> = {
  key: 'spec.loadBalancerSourceRanges',
  read: ({ spec }) => (spec?.loadBalancerSourceRanges?.length ? spec.loadBalancerSourceRanges.join(',') : undefined),
  parse,
  adapt,
  write: (service, list) => withRanges(service, list.texts),
  remove: (service) => withRanges(service, undefined),
};

/** Clouds read these only while the field is empty. */
const ANNOTATION_FORMS = [AZURE_RANGES, SOURCE_RANGES].map((key): Output<Service> => ({
  ...annotationOutput(key),
  parse,
  adapt,
}));

export const loadBalancerTarget: Target<Service> = {
  kind: Service,
  outputs: [field],
  takesList: (service) => service.spec?.type === 'LoadBalancer',
  openWay(service) {
    if (service.spec?.type === 'NodePort')
      return 'spec.type: no list closes a NodePort; use type LoadBalancer or ClusterIP';
    if (service.spec?.externalIPs?.length) return 'spec.externalIPs: no list closes these addresses; remove them';
    return hasUsersMappings(service)
      ? `${MAPPINGS}: no list closes an Emissary Mapping; use an Ingress or an HTTPRoute`
      : undefined;
  },
  accessOf(service, context) {
    const annotated = ANNOTATION_FORMS.filter((form) => form.read(service, context) !== undefined);
    const read = field.read(service, context) !== undefined || annotated.length === 0 ? [field] : annotated;
    return read.map((output) => accessThrough(output, service, context));
  },
  enforcementOf(service, context) {
    const hasField = field.read(service, context) !== undefined;
    const harmful = [ciliumDenyList(service), ...azureOwnLists(service, hasField)].filter((each) => each !== undefined);
    const bypasses = [...awsBypasses(service, context), ...azureBypasses(service)].filter((each) => each !== undefined);
    const uncertain = [awsHidesClients(service, 'possibly'), sourceRangesObstacle(service)].filter(
      (each) => each !== undefined,
    );
    return {
      outputs: harmful.length > 0 ? [] : [field],
      obstacles: [...harmful, ...bypasses, ...uncertain.map((each) => ({ ...each, keepsStoredList: true }))],
    };
  },
};

export const loadBalancer: Vendor = { targets: [loadBalancerTarget] };

function withRanges(service: Service, ranges: readonly string[] | undefined): Service {
  if (same(service.spec?.loadBalancerSourceRanges, ranges)) return service;
  return { ...service, spec: { ...service.spec, loadBalancerSourceRanges: ranges } };
}

// Address families

/** Closes each family that the list lacks. */
function adapt(list: AddressList, service: Service, context: Context): AddressList {
  const families = familiesOf(service, context);
  // AWS's controller stops updating an IPv4 load balancer that is given an IPv6 range.
  const accepted = isAws(service) && !families.includes('IPv6') ? list.ofFamily('IPv4') : list;
  const missing = families.filter((family) => !hasFamily(accepted, family));
  const denyAll = missing.map((family) => storedList(context.config.denyAllRanges[family]).list);
  return AddressList.union([accepted, ...denyAll]);
}

function parse(text: string, service: Service, context: Context): AddressList | undefined {
  const list = strictList(text);
  const open = familiesOf(service, context).filter((family) => list && !hasFamily(list, family));
  return list && AddressList.union([list, ...open.map((family) => AddressList.EVERYONE.ofFamily(family))]);
}

function hasFamily(list: AddressList, name: Family): boolean {
  return FAMILIES.some((family) => family.name === name && list.overlaps(family));
}

/** The families in which the load balancer takes traffic, or may come to. */
function familiesOf(service: Service, context: Context): Family[] {
  if (isAwsDualStack(service)) return ['IPv4', 'IPv6'];
  if (AWS_CLASSES.includes(service.spec?.loadBalancerClass ?? '')) return ['IPv4'];
  // The API server fills the families in after admission: from the stored Service, else from the cluster's first.
  const stored = previousOf(service, context)?.spec;
  const { ipFamilies = stored?.ipFamilies } = service.spec ?? {};
  if (mayBeDualStack(service, ipFamilies, context)) return ['IPv4', 'IPv6'];
  return [(ipFamilies?.[0] ?? defaultFamily(service, context.view)) === 'IPv6' ? 'IPv6' : 'IPv4'];
}

function mayBeDualStack(service: Service, ipFamilies: readonly string[] | undefined, context: Context): boolean {
  const storedPolicy = previousOf(service, context)?.spec?.ipFamilyPolicy;
  const policy = service.spec?.ipFamilyPolicy ?? storedPolicy;
  if (policy === 'SingleStack') return false;
  if (policy === 'RequireDualStack' || ipFamilies?.length === 2) return true;
  // Clusters on AWS have one family. Whether this one does shows only once the Service is stored, so until then it has both.
  const isUndecided = context.admission !== undefined && policy !== storedPolicy;
  return policy === 'PreferDualStack' && (!isAws(service) || isUndecided);
}

function defaultFamily({ spec }: Service, view: View): string | undefined {
  const address = spec?.clusterIPs?.[0] ?? spec?.clusterIP;
  if (address) return address.includes(':') ? 'IPv6' : 'IPv4';
  return view.get(Service, 'default', 'kubernetes')?.spec?.ipFamilies?.[0];
}

// Settings of clouds and networks

function hasKeyStarting(service: Service, prefix: string): boolean {
  return Object.keys(service.metadata.annotations ?? {}).some((key) => key.startsWith(prefix));
}

function isAws(service: Service): boolean {
  return AWS_CLASSES.includes(service.spec?.loadBalancerClass ?? '') || hasKeyStarting(service, AWS);
}

function isAwsDualStack(service: Service): boolean {
  return annotation(service, `${AWS}-ip-address-type`)?.startsWith('dualstack') ?? false;
}

function awsBypasses(service: Service, context: Context): (Obstacle | undefined)[] {
  const needsDualStack =
    isAws(service) && !isAwsDualStack(service) && familiesOf(service, withoutAdmission(context)).includes('IPv6');
  const message = `the Service has IPv6, whose ranges AWS rejects; set ${AWS}-ip-address-type to dualstack, or remove the ${AWS} annotations`;
  const privateLink = `${AWS}-inbound-sg-rules-on-private-link-traffic`;
  return [
    annotationObstacle(service, `${AWS}-security-groups`, 'switches the list off'),
    annotationObstacle(service, `${AWS}-security-group-prefix-lists`, 'admits more than the list'),
    annotationObstacle(service, `${AWS}-extra-security-groups`, 'admits more than the list'),
    annotationObstacle(service, privateLink, 'lets clients of PrivateLink past the list', (value) => value === 'off'),
    awsHidesClients(service, 'certainly'),
    needsDualStack ? { message } : undefined,
  ];
}

/** Without a security group, the ranges are checked at the targets, and only where those see the client's address. */
function awsHidesClients(service: Service, certainty: 'certainly' | 'possibly'): Obstacle | undefined {
  const targetType =
    annotation(service, `${AWS}-type`) === 'nlb-ip' ? 'ip' : annotation(service, `${AWS}-nlb-target-type`);
  // By default an instance sees it, and an IP target does not. Where the Service names neither, a flag of the controller decides.
  const byDefault = targetType === undefined ? undefined : targetType !== 'ip';
  const preserved = (service.spec?.ports ?? [])
    .filter(isTcp)
    .map(({ port }) => preservesClients(service, port) ?? byDefault);
  if (!preserved.includes(certainty === 'certainly' ? false : undefined)) return undefined;
  const effect = 'leaves the list unused unless each target group has preserve_client_ip.enabled=true';
  return annotationObstacle(service, `${AWS}-disable-nlb-sg`, effect, isOn);
}

/** A port's own attributes come before the Service's. Returns undefined if neither says. */
function preservesClients(service: Service, port: number | undefined): boolean | undefined {
  const values = [`${AWS}-target-group-attributes`, `${AWS}-target-group-attributes.${port}`]
    .flatMap((key) => commaList(annotation(service, key)))
    .flatMap((attribute) => /^preserve_client_ip\.enabled\s*=(.+)/.exec(attribute)?.[1] ?? []);
  return values.length > 0 ? isOn(values.at(-1)) : undefined;
}

function azureBypasses(service: Service): (Obstacle | undefined)[] {
  return [
    annotationObstacle(service, `${CLOUD}/azure-allowed-service-tags`, 'admits more than the list'),
    annotationObstacle(service, `${CLOUD}/azure-disable-load-balancer-nsg-rule`, 'switches the list off', isOn),
  ];
}

const BESIDE_THE_FIELD = 'beside spec.loadBalancerSourceRanges stops Azure from updating the load balancer';

/** On its own, such an annotation is a list that holds. */
function azureOwnLists(service: Service, hasField: boolean): (Obstacle | undefined)[] {
  const keys = hasKeyStarting(service, `${CLOUD}/azure-`) ? [AZURE_RANGES, SOURCE_RANGES] : [];
  return keys
    .map((key) => annotationObstacle(service, key, BESIDE_THE_FIELD))
    .map((each) => each && { ...each, keepsStoredList: !hasField });
}

/** Other clouds ignore the annotation, and a Service without Azure's keys may be on either. */
function sourceRangesObstacle(service: Service): Obstacle | undefined {
  if (isAws(service) || hasKeyStarting(service, `${CLOUD}/azure-`)) return undefined;
  return annotationObstacle(service, SOURCE_RANGES, BESIDE_THE_FIELD);
}

function ciliumDenyList(service: Service): Obstacle | undefined {
  const isDeny = (value: string): boolean => value.toLowerCase() === 'deny';
  return annotationObstacle(service, 'service.cilium.io/src-ranges-policy', 'turns the list into a deny list', isDeny);
}
