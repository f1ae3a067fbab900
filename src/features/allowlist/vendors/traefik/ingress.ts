import { previousOf, type Context } from '../../../../core/context.ts';
import { annotation, commaList, refOf, withAnnotation } from '../../../../core/metadata.ts';
import { Middleware, type Ingress } from '../../../../kinds/index.ts';
import { accessThrough } from '../../vendor/list-in-force.ts';
import { managedKeysOf, type Dialect, type Output } from '../../vendor/output.ts';
import { endsInPolicyName, policyNameFor } from '../../vendor/policy-object.ts';
import { byReference, namesakes, PROVIDER, providerReference, withUsersPolicies } from './middleware.ts';
import { ownMiddleware } from './own-middleware.ts';
import { INGRESS_KEY } from './references.ts';
import { addedParts, ingressRouting } from './routing.ts';

function ownReference(ingress: Ingress, safeNaming: boolean): string {
  return providerReference({ namespace: refOf(ingress).namespace, name: policyNameFor(ingress) }, safeNaming);
}

/** The references that the user wrote. */
function usersReferences(ingress: Ingress, context: Context): string[] {
  const value = annotation(ingress, INGRESS_KEY);
  const own = [ownReference(ingress, false), ownReference(ingress, true)];
  const previous = previousOf(ingress, context);
  // Usher may have written the first entry for another name, if this Ingress is a copy or had `generateName`.
  const firstIsManaged =
    managedKeysOf(ingress).includes(INGRESS_KEY) && (!previous || annotation(previous, INGRESS_KEY) === value);
  return commaList(value).filter(
    (each, i) => !own.includes(each) && !(i === 0 && firstIsManaged && endsInPolicyName(each.replace(PROVIDER, ''))),
  );
}

const ingressOutput: Output<Ingress> = {
  key: INGRESS_KEY,
  policy: ownMiddleware,
  read(ingress, context) {
    const references = commaList(annotation(ingress, INGRESS_KEY));
    if (!references.includes(ownReference(ingress, context.config.traefikSafeNaming))) return undefined;
    return ownMiddleware.storedList(ingress, context);
  },
  write(ingress, _list, context) {
    const own = ownReference(ingress, context.config.traefikSafeNaming);
    if (commaList(annotation(ingress, INGRESS_KEY))[0] === own) return ingress;
    return withAnnotation(ingress, INGRESS_KEY, [own, ...usersReferences(ingress, context)].join(','));
  },
  remove: (ingress, context) =>
    withAnnotation(ingress, INGRESS_KEY, usersReferences(ingress, context).join(',') || undefined),
};

export const dialect: Dialect = {
  name: 'traefik',
  controller: /^traefik\.io\/ingress-controller$/,
  wellKnownClass: 'traefik',
  outputs: [ingressOutput],
  enforcementOf: (ingress, context) => ({
    outputs: [ingressOutput],
    obstacles: namesakes(Middleware, ingress, context),
  }),
  routingOf: ingressRouting,
  addedParts,
  accessOf(ingress, context) {
    const references = commaList(annotation(ingress, INGRESS_KEY));
    const middlewares = references.flatMap((each) => byReference(Middleware, each, context));
    return [withUsersPolicies(accessThrough(ingressOutput, ingress, context), middlewares, context)];
  },
};
