// While a mistake leaves it unclear what an object asks for, its list stays and gains no address.
import { previousOf } from '../../../core/context.ts';
import { describe, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { warning } from '../../../core/problem.ts';
import { nearMisses } from '../../../core/unknown-keys.ts';
import { Namespace } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { resolveWithinLimit } from '../request/limit.ts';
import { mistakesOf } from '../request/namespace-check.ts';
import { ownRequest, type Request } from '../request/request.ts';
import { enforcementOf, takesList } from '../targets/index.ts';
import type { Decision, Subject } from './decision.ts';
import { enforce } from './enforce.ts';

/** Returns undefined unless Usher manages a list on the object, and it or its Namespace has such a mistake. */
export function holdList<T extends KubeObject>(
  subject: Subject<T>,
  request: Request | undefined,
): Decision<T> | undefined {
  const { target, object, ownership, context } = subject;
  if (ownership.outputs.length === 0 || !takesList(target, object)) return undefined;
  const { namespace } = refOf(object);
  const home = ownRequest(object) ? undefined : context.view.fetch(Namespace, '', namespace);
  const source = home && mistakesOf(home).length > 0 ? home : object;
  if (source === object && nearMisses(object).length === 0) return undefined;

  const asked = request ?? storedAsRequest(subject);
  const resolution = resolveWithinLimit(asked, namespace, context);
  const message = `the list gains no address while ${describe(source)} has a mistyped key or value; correct it`;
  const held = {
    ...resolution,
    list: AddressList.EMPTY,
    keepAtMost: resolution.keepAtMost ?? resolution.list,
    problems: [...(request ? resolution.problems : []), warning('ListKept', message)],
  };
  return enforce(subject, asked, held, enforcementOf(target, object, context));
}

/** Stands in for a request that is missing, so that revocations and the limit still cut the list. */
function storedAsRequest<T extends KubeObject>({ object, ownership, context }: Subject<T>): Request {
  const stored = previousOf(object, context) ?? object;
  const lists = ownership.outputs.flatMap((output) => output.read(stored, context) ?? []);
  return { key: 'the stored list', text: lists.join('\n') };
}
