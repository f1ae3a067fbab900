import { annotation, compareText, isTrue, refOf } from '../core/metadata.ts';
import { EVERYTHING, type View } from '../core/view.ts';
import { IngressClass, type Ingress } from '../kinds/index.ts';

export const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

/** Matches `spec.controller` of the classes that follow ingress-nginx's rules. */
export const INGRESS_NGINX = new RegExp(
  [
    /^k8s\.io\/ingress-nginx$/,
    // The application routing add-on of AKS: its default controller, and those that a NginxIngressController adds.
    /^webapprouting\.kubernetes\.azure\.com\/nginx$/,
    /^approuting\.kubernetes\.azure\.com\/.+$/,
    // Traefik's provider, as RKE2 sets it up.
    /^rke2\.cattle\.io\/ingress-nginx-migration$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** Of several defaults the API server takes the newest, and then the first by name. */
export function defaultClassName(view: View): string | undefined {
  const created = (each: IngressClass): string => each.metadata.creationTimestamp ?? '';
  return view
    .list(IngressClass, EVERYTHING, '')
    .filter((each) => isTrue(annotation(each, 'ingressclass.kubernetes.io/is-default-class')))
    .sort((a, b) => compareText(created(b), created(a)) || compareText(refOf(a).name, refOf(b).name))[0]?.metadata.name;
}

export function classNameOf(ingress: Ingress, view: View): string | undefined {
  return (
    [ingress.spec?.ingressClassName, annotation(ingress, CLASS_ANNOTATION)].find(Boolean) ?? defaultClassName(view)
  );
}
