// `kube-usher.io/via`: the proxies that a route's clients come through, such as a CDN.
import type { Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, describe, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { blocker, quote, warning, type Problem } from '../../../core/problem.ts';
import type { View } from '../../../core/view.ts';
import { parentsOf } from '../../../exposure/gateway-parents.ts';
import { classNameOf } from '../../../exposure/ingress-class.ts';
import { GRPCRoute, HTTPRoute, Ingress, IngressClass, Namespace } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { FAMILIES } from '../addresses/cidr.ts';
import { resolve } from '../sources/providers.ts';
import { limitOn } from './limit.ts';
import type { Request } from './request.ts';

/** The value that says that clients connect directly, whatever a class, Gateway or Namespace says. */
export const DIRECT = 'none';

export interface Proxies {
  /** The addresses that may connect. */
  list: AddressList;
  problems: readonly Problem[];
}

/** The annotation as it is written on one object. */
export function viaOn(object: KubeObject | undefined): Request | undefined {
  const text = annotation(object, ANNOTATION.via)?.trim();
  return object && text !== undefined ? { key: ANNOTATION.via, text } : undefined;
}

/**
 * What the nearest of the route, its Namespace, and its IngressClass or Gateways says. Only Gateways can give more than one
 * answer. Under a limit neither the route nor a tenant's Gateway has a say, since whoever may forward an address can claim any.
 */
export function nearestVias(route: KubeObject, context: Context): Request[] {
  const { namespace } = refOf(route);
  const own = viaWithSay(route, context);
  if (own) return [own];
  const home = context.view.fetch(Namespace, '', namespace);
  return (home && viaOn(home) ? [home] : classOrGatewaysOf(route, context.view)).map((source) => ({
    key: `${ANNOTATION.via} of ${describe(source)}`,
    text: viaWithSay(source, context)?.text ?? DIRECT,
  }));
}

function viaWithSay(object: KubeObject, context: Context): Request | undefined {
  const via = viaOn(object);
  return via && !limitOn(refOf(object).namespace, context) ? via : undefined;
}

/** Returns undefined where clients connect directly. If a route's Gateways disagree, it takes no direct connection. */
export function viaOf(route: KubeObject, context: Context): Request | undefined {
  return nearestVias(route, context).find(({ text }) => text !== DIRECT);
}

function classOrGatewaysOf(route: KubeObject, view: View): KubeObject[] {
  if (HTTPRoute.is(route) || GRPCRoute.is(route))
    return parentsOf(route, view).flatMap((parent) => ('gateway' in parent ? parent.gateway : []));
  const className = Ingress.is(route) ? classNameOf(route, view) : undefined;
  const ingressClass = className === undefined ? undefined : view.get(IngressClass, '', className);
  return ingressClass ? [ingressClass] : [];
}

/**
 * Names are cluster-wide, and `_revoked` is not cut out, since it speaks of clients. While the value has a mistake, those of
 * the `stored` proxies that it still names stay, and none is added.
 */
export function resolveVia(via: Request, context: Context, stored = AddressList.EMPTY): Proxies {
  const { evaluation, problems } = resolve(via, '', context);
  const { list, certain } = evaluation;
  const keeping = (sure: AddressList): AddressList => list.intersect(sure.concat(stored));
  const remedy = `name the provider or the ranges of the proxies, or write ${DIRECT}`;
  if (via.text === '') return { list: stored, problems: [blocker('InvalidRange', `${via.key} is empty; ${remedy}`)] };
  if (FAMILIES.some((family) => list.contains(family))) {
    const message = `${via.key}: ${quote(via.text)} would let anyone claim any address; ${remedy}`;
    return { list: keeping(AddressList.EMPTY), problems: [blocker('InvalidRange', message)] };
  }
  if (list.isEmpty && problems.length === 0)
    return {
      list,
      problems: [
        warning('NobodyAllowed', `${via.key}: ${quote(via.text)} has no address, so nobody may connect; ${remedy}`),
      ],
    };
  return { list: certain ? keeping(certain) : list, problems };
}
