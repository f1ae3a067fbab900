// Refuses a `kube-usher.io/via` that would be ignored, or that says something other than its author meant.
import { previousOf, type Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { unchanged, type Plan } from '../../../core/plan.ts';
import { blocker, quote, type Problem } from '../../../core/problem.ts';
import { Gateway, GatewayClass, IngressClass } from '../../../kinds/index.ts';
import { beyondLimit, limitOn } from '../request/limit.ts';
import type { Request } from '../request/request.ts';
import { DIRECT, nearestVias, resolveVia, viaOf, viaOn } from '../request/via.ts';
import { takesList } from '../targets/index.ts';
import type { Output, Vendor } from '../vendor/output.ts';
import { VENDORS } from '../vendors/index.ts';
import type { Decision, Subject } from './decision.ts';

/** The problems with the `via` that an object sets or inherits. One that is inherited holds only where it can. */
export function viaProblems<T extends KubeObject>(
  { target, object, context }: Subject<T>,
  { requested, placements }: Decision<T>,
): Problem[] {
  const own = viaOn(object);
  const overruled = beyondItsSay(object, context);
  if (overruled) return [overruled];
  if (own && Gateway.is(object)) return [...checkVia(object, context).problems];

  if (own && own.text !== DIRECT) {
    // A Service passes its value on to the route that is generated for it.
    if (!takesList(target, object)) return [...valueProblems(object, own, context)];
    const remedy = `add ${ANNOTATION.allow}, as "0.0.0.0/0, ::/0" for anyone who comes through the proxies`;
    if (!requested) return [blocker('CannotProtect', `${own.key}: ${quote(own.text)} needs a list; ${remedy}`)];
    const outputs = placements.map(({ output }) => output);
    const unable = outputs.find((output) => !takesVia(output));
    if (unable ?? outputs.length === 0) return [notSetHere(own, unable && vendorOf(unable))];
  }
  const via = placements.some(({ output }) => takesVia(output)) ? viaOf(object, context) : undefined;
  if (!via) return [];
  const other = nearestVias(object, context).find(({ text }) => text !== via.text);
  const message = `${via.key} is ${quote(via.text)}, unlike ${other?.key ?? ''}; write a route for each Gateway`;
  return [...(other ? [blocker('CannotProtect', message)] : []), ...valueProblems(object, via, context)];
}

function beyondItsSay(object: KubeObject, context: Context): Problem | undefined {
  const own = viaOn(object);
  if (!own || !limitOn(refOf(object).namespace, context)) return undefined;
  return beyondLimit(`${own.key}: ${quote(own.text)} cannot be set here; have it set on the Namespace`);
}

/** The problems that leave a stored route safe, since it keeps its proxies or takes those of its Namespace. */
export function survivableViaProblems(route: KubeObject, context: Context): readonly Problem[] {
  const overruled = beyondItsSay(route, context);
  const via = viaOf(route, context);
  return overruled ? [overruled] : via ? resolveVia(via, context).problems : [];
}

/** Checks the `via` of a Namespace, an IngressClass or a Gateway. */
export function checkVia<T extends KubeObject>(object: T, context: Context): Plan<T> {
  const via = viaOn(object);
  if (!via || via.text === DIRECT) return unchanged(object);
  const vendor = vendorOfClass(object, context);
  if (vendor && !outputsOf(vendor).some(takesVia)) return unchanged(object, notSetHere(via, vendor));
  return unchanged(object, ...valueProblems(object, via, context));
}

/** One typo would shut out every client, so an edit has to name proxies that exist. A create may come before its provider. */
function valueProblems(object: KubeObject, via: Request, context: Context): readonly Problem[] {
  const { problems } = resolveVia(via, context);
  const previous = previousOf(object, context);
  if (!viaOn(object) || !context.admission || viaOn(previous)?.text === via.text) return problems;
  const refuses = ({ reason }: Problem): boolean =>
    reason === 'InvalidRange' || (reason === 'UnknownProvider' && previous !== undefined);
  return problems.map((each) => (refuses(each) ? blocker(each.reason, each.message) : each));
}

export function takesVia<T extends KubeObject>({ policy }: Output<T>): boolean {
  return policy?.type.takesVia === true;
}

function notSetHere({ key, text }: Request, vendor: Vendor | undefined): Problem {
  const setting = vendor?.clientAddressSetting;
  const cause = setting
    ? `this proxy takes the client's address from its own configuration; remove it, and set ${setting}`
    : 'only the list of an HTTP route on Traefik can go by a forwarded address; remove it';
  return blocker('CannotProtect', `${key}: ${quote(text)} would be ignored, since ${cause}`);
}

function vendorOf({ key }: { key: string }): Vendor | undefined {
  return VENDORS.find((vendor) => outputsOf(vendor).some((output) => output.key === key));
}

function outputsOf({ dialects = [], gateway, targets = [] }: Vendor): Output<KubeObject>[] {
  return [...dialects, ...(gateway ? [gateway] : []), ...targets].flatMap<Output<KubeObject>>(({ outputs }) => outputs);
}

/** Returns undefined for a Namespace, and for a controller that Usher does not know. */
function vendorOfClass(object: KubeObject, { view }: Context): Vendor | undefined {
  if (IngressClass.is(object))
    return VENDORS.find(({ dialects }) =>
      dialects?.some(({ controller }) => controller?.test(object.spec?.controller ?? '')),
    );
  const name =
    Gateway.is(object) && view.get(GatewayClass, '', object.spec?.gatewayClassName ?? '')?.spec?.controllerName;
  return name ? VENDORS.find(({ gateway }) => gateway?.controllerName === name) : undefined;
}
