import { previousOf, type Context } from '../../../core/context.ts';
import { ANNOTATION, LABEL } from '../../../core/keys.ts';
import { annotation, label, refOf } from '../../../core/metadata.ts';
import { unchanged, type Plan } from '../../../core/plan.ts';
import { blocker, quote, warning, type Problem } from '../../../core/problem.ts';
import { nearMisses } from '../../../core/unknown-keys.ts';
import type { Namespace } from '../../../kinds/index.ts';
import { resolve } from '../sources/providers.ts';
import { limitRequestOf, resolveLimit } from './limit.ts';
import { DEFAULT_KEY, requestOf } from './request.ts';

/** Tells whoever edits a Namespace what is wrong with its request, or that it does not close what they think it does. */
export function checkNamespace(namespace: Namespace, context: Context): Plan<Namespace> {
  if (annotation(namespace, ANNOTATION.allowPaths) !== undefined) {
    const message = `${ANNOTATION.allowPaths}: a Namespace holds one list; write ${ANNOTATION.allow} here, and put the paths on its routes`;
    return unchanged(namespace, blocker('CannotProtect', message));
  }
  const unclear = unclearPrivacy(namespace);
  if (unclear.length > 0) return unchanged(namespace, ...unclear);
  const [request, limit] = [requestOf(namespace, context), limitRequestOf(namespace, context)];
  return unchanged(
    namespace,
    ...ignoredKeys(namespace, context),
    ...(request && request.key !== DEFAULT_KEY ? resolve(request, refOf(namespace).name, context).problems : []),
    ...(limit ? resolveLimit(limit, context).problems : []),
  );
}

/** A request or a limit that closes nothing. It is refused, unless the label says false or has just been removed. */
export function ignoredKeys(namespace: Namespace, context: Context): Problem[] {
  const isLabelled = label(namespace, LABEL.private) !== undefined;
  const remedy = `so its objects stay open; label it ${LABEL.private}=true to close them${isLabelled ? '' : ', or =false until you do'}`;
  return [ANNOTATION.allow, ANNOTATION.allowAtMost].flatMap((key) => {
    const text = annotation(namespace, key);
    if (text === undefined || requestOf(namespace, context)) return [];
    const isKept = annotation(previousOf(namespace, context), key) !== undefined;
    const report = isKept || isLabelled ? warning : blocker;
    return report('NothingToProtect', `${key}: ${quote(text)} is on a Namespace that is not private, ${remedy}`);
  });
}

/** The mistakes that leave it unclear what a Namespace asks for on behalf of its objects. */
export function mistakesOf(namespace: Namespace | undefined): Problem[] {
  return namespace ? [...unclearPrivacy(namespace), ...nearMisses(namespace)] : [];
}

function unclearPrivacy(namespace: Namespace): Problem[] {
  const privacy = label(namespace, LABEL.private);
  if (privacy === undefined || /^(true|false)$/i.test(privacy)) return [];
  const message = `${LABEL.private}: ${quote(privacy)} does not make the Namespace private or public; write true or false`;
  return [blocker('NothingToProtect', message)];
}
