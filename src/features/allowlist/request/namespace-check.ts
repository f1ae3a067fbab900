import type { Context } from '../../../core/context.ts';
import { ANNOTATION, LABEL } from '../../../core/keys.ts';
import { annotation, label, refOf } from '../../../core/metadata.ts';
import { unchanged, type Plan } from '../../../core/plan.ts';
import { quote, warning } from '../../../core/problem.ts';
import type { Namespace } from '../../../kinds/index.ts';
import { resolve } from '../sources/providers.ts';
import { requestOf } from './request.ts';

/** Tells whoever edits a Namespace what is wrong with its request, or that it does not close what they think it does. */
export function checkNamespace(namespace: Namespace, context: Context): Plan<Namespace> {
  const request = requestOf(namespace);
  if (request) return unchanged(namespace, ...resolve(request, refOf(namespace).name, context).problems);

  const [allow, privacy] = [annotation(namespace, ANNOTATION.allow), label(namespace, LABEL.private)];
  const remedy = `so its objects stay open; label it ${LABEL.private}=true`;
  if (privacy !== undefined && privacy.toLowerCase() !== 'false') {
    return unchanged(
      namespace,
      warning('NothingToProtect', `${LABEL.private}: ${quote(privacy)} does not make the Namespace private, ${remedy}`),
    );
  }
  if (allow === undefined) return unchanged(namespace);
  return unchanged(
    namespace,
    warning(
      'NothingToProtect',
      `${ANNOTATION.allow}: ${quote(allow)} is on a Namespace that is not private, ${remedy}`,
    ),
  );
}
