// Policy objects as users write them by hand, all named shop/web.
const metadata = { namespace: 'shop', name: 'web' };
const policy = (apiVersion, kind, fields) => ({ apiVersion, kind, metadata, ...fields });

/** Each list becomes one rule. */
export function authorizationPolicy(action, field, ...lists) {
  const rules = lists.map((list) => ({ from: [{ source: { [field]: list } }] }));
  return policy('security.istio.io/v1', 'AuthorizationPolicy', { spec: { action, rules } });
}

/** Each list becomes one rule. */
export function securityPolicy(defaultAction, action, ...lists) {
  const rules = lists.map((clientCIDRs) => ({ action, principal: { clientCIDRs } }));
  return policy('gateway.envoyproxy.io/v1alpha1', 'SecurityPolicy', {
    spec: { authorization: { defaultAction, rules } },
  });
}

export function kongPlugin(config, fields) {
  return policy('configuration.konghq.com/v1', 'KongPlugin', { plugin: 'ip-restriction', config, ...fields });
}

export function f5Policy(accessControl) {
  return policy('k8s.nginx.org/v1', 'Policy', { spec: { accessControl } });
}

/** One object of each of those kinds, which admits this list. */
export function usersPolicies(list) {
  return [
    authorizationPolicy('ALLOW', 'remoteIpBlocks', list),
    securityPolicy('Deny', 'Allow', list),
    kongPlugin({ allow: list }),
    f5Policy({ allow: list }),
  ];
}
