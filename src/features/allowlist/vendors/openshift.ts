// OpenShift's router takes its list from an annotation of a Route. It copies those of an Ingress to the Routes that it
// generates, and compares them whole.
import type { Context } from '../../../core/context.ts';
import { annotation, controllerOf, refOf, withAnnotation } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { CLASS_ANNOTATION } from '../../../exposure/ingress-class.ts';
import { Ingress, IngressClass, OpenShiftRoute } from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { accessThrough } from '../vendor/list-in-force.ts';
import type { Output, Target, Vendor } from '../vendor/output.ts';
import { haproxyList, listOfValid, withoutMapped } from './haproxy.ts';

const CONTROLLER = /^openshift\.io\/ingress-to-route$/;
/** The router reads the first that is not empty. One from before September 2024 knows only the second. */
const KEYS = ['haproxy.router.openshift.io/ip_allowlist', 'haproxy.router.openshift.io/ip_whitelist'];

function outputAt<T extends KubeObject>(key: string): Output<T> {
  return {
    key,
    read: (object) => annotation(object, key)?.trim().replace(/\s+/g, ','),
    parse: (_text, object) => parse(annotation(object, key) ?? ''),
    adapt: withoutMapped,
    write: (object, list) => withAnnotation(object, key, list.texts.join(' ')),
    remove: (object) => withAnnotation(object, key, undefined),
  };
}

/** A space at either end leaves the Route open. An entry that is not valid is skipped, and a comma makes one so. */
function parse(text: string): AddressList | undefined {
  if (text !== text.trim()) return undefined;
  const entries = text.split(/\s+/).filter((entry) => !entry.includes(','));
  return haproxyList(entries.join(',')) ?? listOfValid(entries);
}

/** The part that is the same for a Route and an Ingress. */
function inAnnotations<T extends KubeObject>(): Pick<Target<T>, 'outputs' | 'enforcementOf' | 'accessOf'> {
  const outputs = KEYS.map(outputAt<T>);
  return {
    outputs,
    enforcementOf: () => ({ outputs, obstacles: [] }),
    accessOf(object, context) {
      const output = outputs.find(({ key }) => annotation(object, key));
      return output ? [accessThrough(output, object, context)] : [];
    },
  };
}

/** Anyone can name an owner, so it counts only if it exists and OpenShift generates its Routes. */
function ingressOf(route: OpenShiftRoute, context: Context): Ingress | undefined {
  const owner = controllerOf(route);
  if (owner?.kind !== Ingress.kind || !Ingress.is(owner)) return undefined;
  const { view, admission } = context;
  const { namespace } = refOf(route);
  const cached = view.get(Ingress, namespace, owner.name);
  // A Route follows its Ingress within moments, and may arrive before the cache has that change.
  const mayBeBehind = !cached || (admission && KEYS.some((key) => annotation(cached, key) !== annotation(route, key)));
  const ingress = mayBeBehind ? view.getLatest(Ingress, namespace, owner.name) : cached;
  const className = annotation(ingress, CLASS_ANNOTATION) ?? ingress?.spec?.ingressClassName;
  if (className === undefined) return ingress;
  return CONTROLLER.test(view.fetch(IngressClass, '', className)?.spec?.controller ?? '') ? ingress : undefined;
}

const routeTarget: Target<OpenShiftRoute> = {
  kind: OpenShiftRoute,
  ...inAnnotations<OpenShiftRoute>(),
  copiedFrom: ingressOf,
  routingOf: ({ spec }) => ({
    listenersAt({ scheme }) {
      const plain = { Allow: ['http' as const], Redirect: [] }[spec?.tls?.insecureEdgeTerminationPolicy ?? ''];
      return [{ name: scheme, schemes: [scheme] }, ...(plain ? [{ name: 'http', schemes: plain }] : [])];
    },
  }),
};

export const openShift: Vendor = {
  dialects: [{ name: 'openshift', controller: CONTROLLER, wellKnownClass: 'openshift-default', ...inAnnotations() }],
  targets: [routeTarget],
};
