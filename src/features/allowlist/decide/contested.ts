// A controller that owns a route may take Usher's part of it for drift, and write the route again and again. The list holds,
// since admission puts it back each time, but that controller never gets on: Flagger resets its canary's weights.
import { isManagedByFlagger, sourceOf } from '../../../children/index.ts';
import { controllerOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { warning, type Problem } from '../../../core/problem.ts';
import { Service } from '../../../kinds/index.ts';
import type { Output, Target } from '../vendor/output.ts';

/** Controllers commonly leave others' annotations alone, and compare all of `spec`. */
export function contestedFields<T extends KubeObject>(
  target: Target<T>,
  route: T,
  outputs: readonly Output<T>[],
): Problem[] {
  if (target.fillsInPlace || Service.is(route) || sourceOf(route) !== undefined) return [];
  const controller = controllerOf(route);
  const owner = isManagedByFlagger(route) ? 'Flagger' : controller && `the ${controller.kind} ${controller.name}`;
  if (owner === undefined) return [];
  return outputs
    .filter(({ key }) => key.startsWith('spec.'))
    .map(({ key }) =>
      warning(
        'FieldContested',
        `${key}: Usher must write the list here, and ${owner} owns this ${route.kind}. The list holds, but an owner that resets the field never finishes its work, such as a canary's steps; then put the request on a route in front of this one, or use Envoy Gateway or Istio`,
      ),
    );
}
