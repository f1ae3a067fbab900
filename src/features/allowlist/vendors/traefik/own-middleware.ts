// The Middleware that Usher generates for a list. With `via` it is a chain of two: one admits the proxies' connections, and one
// the clients whose address they forward. The route refers to the same name either way, so one write switches between them.
import type { Context } from '../../../../core/context.ts';
import type { Kind } from '../../../../core/kind.ts';
import { refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { Middleware, type MiddlewareTCP } from '../../../../kinds/index.ts';
import { resolveVia, viaOf } from '../../request/via.ts';
import { orDenyAll } from '../../vendor/deny-all.ts';
import { strictList } from '../../vendor/list-in-force.ts';
import type { PolicyOutput, PolicyType } from '../../vendor/output.ts';
import { policyNameFor } from '../../vendor/policy-object.ts';
import { isReferredTo } from './references.ts';

export type AnyMiddleware = Middleware | MiddlewareTCP;

const [PROXIES, CLIENTS] = ['-proxies', '-clients'];

export function listOf({ spec }: AnyMiddleware): readonly string[] | undefined {
  return (spec?.ipAllowList ?? spec?.ipWhiteList)?.sourceRange;
}

export function readsForwardedAddress({ spec }: AnyMiddleware): boolean {
  const strategy = (spec?.ipAllowList ?? spec?.ipWhiteList)?.ipStrategy;
  return (strategy?.depth ?? 0) > 0 || Boolean(strategy?.excludedIPs?.length);
}

export interface OwnMiddleware extends PolicyOutput<KubeObject, AnyMiddleware> {
  templatesFor(route: KubeObject, context: Context, path?: string): AnyMiddleware[];
  /** The clients that the stored Middleware admits, separated by commas. */
  storedList(route: KubeObject, context: Context, path?: string): string | undefined;
}

export function ownMiddlewareOf(kind: Kind<AnyMiddleware>): OwnMiddleware {
  const type: PolicyType<AnyMiddleware> = {
    kind,
    takesVia: kind === Middleware,
    listOf,
    withList,
    partsOf,
    unusedPart: (policy, context) => (isReferredTo(policy, context) ? undefined : policy),
  };
  const stored = (route: KubeObject, name: string, { view }: Context): AnyMiddleware | undefined =>
    view.get(kind, refOf(route).namespace, name);
  const textIn = (policy: AnyMiddleware | undefined): string | undefined => policy && listOf(policy)?.join(',');
  return {
    type,
    templatesFor(route, context, path) {
      const name = policyNameFor(route, path);
      const via = type.takesVia ? viaOf(route, context) : undefined;
      if (!via) return [{ ...kind.type, metadata: { name } }];
      const { list } = resolveVia(via, context, strictList(textIn(stored(route, name + PROXIES, context)) ?? ''));
      const sourceRange = orDenyAll(list, context).texts;
      const middlewares = [{ name: name + PROXIES }, { name: name + CLIENTS }];
      return [
        { ...kind.type, metadata: { name: name + PROXIES }, spec: { ipAllowList: { sourceRange } } },
        { ...kind.type, metadata: { name: name + CLIENTS } },
        { ...kind.type, metadata: { name }, spec: { chain: { middlewares } } },
      ];
    },
    storedList(route, context, path) {
      const policy = stored(route, policyNameFor(route, path), context);
      const parts = policy ? partsOf(policy).map((name) => stored(route, name, context)) : [];
      return parts.includes(undefined) ? undefined : textIn(parts.at(-1) ?? policy);
    },
  };
}

export const ownMiddleware = ownMiddlewareOf(Middleware);

/** Every name that Usher may give to the Middlewares for one list. */
export function ownNames(route: KubeObject, path: string): string[] {
  return ['', PROXIES, CLIENTS].map((ending) => policyNameFor(route, path) + ending);
}

export function namesProxies(own: AnyMiddleware): boolean {
  return refOf(own).name.endsWith(PROXIES);
}

function partsOf({ spec }: AnyMiddleware): string[] {
  return (spec?.chain?.middlewares ?? []).map(({ name }) => name);
}

function withList(policy: AnyMiddleware, sourceRange: readonly string[]): AnyMiddleware {
  if (policy.spec?.chain ?? namesProxies(policy)) return policy;
  // Only the last entry of X-Forwarded-For is the proxy's own. To skip the proxies' addresses instead would let a client inside
  // their ranges, such as a CDN's edge function, claim any address.
  const ipStrategy = refOf(policy).name.endsWith(CLIENTS) ? { ipStrategy: { depth: 1 } } : {};
  return { ...policy, spec: { ipAllowList: { sourceRange, ...ipStrategy } } };
}
