// The Ingresses that Istio serves, under the mesh's default settings.
import { annotation, refOf } from '../../../../core/metadata.ts';
import { EVERYTHING, type Index, type View } from '../../../../core/view.ts';
import type { EntryPoint } from '../../../../exposure/exposure.ts';
import { CLASS_ANNOTATION } from '../../../../exposure/ingress-class.ts';
import { Ingress, IngressClass, IstioGateway } from '../../../../kinds/index.ts';

const CONTROLLER = 'istio.io/ingress-controller';
const ANNOTATED = 'annotation istio';

/** Stands for the Gateway that Istio makes of each Ingress. */
export const INGRESS_GATEWAY: IstioGateway = {
  ...IstioGateway.type,
  metadata: {},
  spec: { selector: { istio: 'ingressgateway' } },
};

/** For Istio the annotation overrules the field. */
function classKeyOf(ingress: Ingress): string {
  const annotated = annotation(ingress, CLASS_ANNOTATION);
  return annotated === undefined ? `class ${ingress.spec?.ingressClassName ?? ''}` : `annotation ${annotated}`;
}

const BY_CLASS: Index<Ingress> = { name: 'istio-class', keysOf: (ingress) => [classKeyOf(ingress)] };

function istiosClassKeys(view: View): string[] {
  const classes = view.list(IngressClass, EVERYTHING, '').filter(({ spec }) => spec?.controller === CONTROLLER);
  return [ANNOTATED, ...classes.map((each) => `class ${refOf(each).name}`)];
}

export function isIstiosIngress(ingress: Ingress, view: View): boolean {
  return istiosClassKeys(view).includes(classKeyOf(ingress));
}

export function istiosIngresses(view: View): Ingress[] {
  return istiosClassKeys(view).flatMap((key) => view.list(Ingress, BY_CLASS, key));
}

/** Istio serves every host of an Ingress on port 80, and those with a certificate on 443 as well. */
export function onIngressGateway({ scheme }: EntryPoint): EntryPoint[] {
  const plain: EntryPoint = { gateway: INGRESS_GATEWAY, scheme: 'http', port: 80 };
  return scheme === 'https' ? [plain, { ...plain, scheme, port: 443 }] : [plain];
}
