// What the admission policies know about the outputs. They run without Usher, so each output is described again in CEL.
import { PREFIX } from '../src/core/keys.ts';
import { REQUEST_KEYS } from '../src/features/allowlist/index.ts';
import { DMZ_KEYS } from '../src/features/allowlist/request/dmz-keys.ts';
import { targetsFor } from '../src/features/allowlist/targets/index.ts';

const MIDDLEWARES = 'traefik.ingress.kubernetes.io/router.middlewares';
const filled = (path) => `size(${path}.orValue([])) > 0`;

/** By output: the names of the Middlewares that each part of the object `o` refers to. */
const REFERENCES = {
  [MIDDLEWARES]: `[has(o.metadata.annotations) && '${MIDDLEWARES}' in o.metadata.annotations
    ? o.metadata.annotations['${MIDDLEWARES}'].split(',') : []]`,
  'spec.rules.filters': `o.?spec.?rules.orValue([]).map(rule,
    rule.?filters.orValue([]).map(each, has(each.extensionRef), each.extensionRef.name))`,
  'spec.routes.middlewares': `o.?spec.?routes.orValue([]).map(route, route.?middlewares.orValue([]).map(each, each.name))`,
};

/** By output: whether the object `o` has a list there, or has nothing left that would need one. */
const FIELDS = {
  'spec.loadBalancerSourceRanges': `o.spec.type != 'LoadBalancer' || ${filled('o.spec.?loadBalancerSourceRanges')}`,
  'spec.virtualhost.ipAllowPolicy': `!o.?spec.?virtualhost.hasValue() || ${filled('o.spec.virtualhost.?ipAllowPolicy')}`,
  'spec.routes.ipAllowPolicy': `o.?spec.?routes.orValue([]).all(route, ${filled('route.?ipAllowPolicy')})`,
  'spec.ipAllowList.sourceRange': `${filled('o.?spec.?ipAllowList.?sourceRange')} || ${filled('o.?spec.?ipWhiteList.?sourceRange')}`,
  'spec.authorization.rules.principal.clientCIDRs': `${filled('o.?spec.?authorization.?rules')} &&
    o.spec.authorization.rules.all(rule, rule.action != 'Allow' || ${filled('rule.?principal.?clientCIDRs')})`,
  'spec.rules.from.source': `${filled('o.?spec.?rules')} && (o.spec.?action.orValue('') == 'DENY'
    ? o.spec.rules.exists(rule, rule.?from.orValue([]).exists(each, ${filled('each.?source.?notRemoteIpBlocks')}))
    : o.spec.rules.all(rule, ${filled('rule.?from')} && rule.from.all(each, ${filled('each.?source.?remoteIpBlocks')})))`,
  'spec.accessControl.allow': filled('o.?spec.?accessControl.?allow'),
  'config.allow': filled('o.?config.?allow'),
  'spec.ingress.from': `o.?spec.?ingress.orValue([]).all(rule, ${filled('rule.?from')})`,
};

/** Annotations in which a controller finds a hand-written list, other than those that Usher writes. */
const OTHER_LISTS = [
  'nginx.ingress.kubernetes.io/allowlist-source-range',
  'haproxy.org/whitelist',
  'haproxy-ingress.github.io/whitelist-source-range',
  'ingress.kubernetes.io/allowlist-source-range',
  'service.beta.kubernetes.io/load-balancer-source-ranges',
  'service.beta.kubernetes.io/azure-allowed-ip-ranges',
];

/** Controllers keep their own records under this prefix, and write them through `status`. */
const SHARED_PREFIX = 'ingress.kubernetes.io/';

/** The part `lists` of the chart's tables.yaml. */
export function policyTables() {
  const targets = targetsFor({ extraFields: [] }).filter(({ outputs }) => outputs.some(isInObject));
  const keys = [...new Set(targets.flatMap(({ outputs }) => outputs.filter(isInObject).map(({ key }) => key)))];
  const annotations = keys.filter((key) => key.includes('/'));
  const undescribed = keys.filter((key) => !annotations.includes(key) && !(key in REFERENCES || key in FIELDS));
  if (undescribed.length > 0) throw new Error(`describe ${undescribed.join(', ')} in scripts/policy-tables.js`);
  const prefixes = new Set(annotations.map((key) => key.slice(0, key.indexOf('/') + 1)));
  return {
    rules: targets.map(({ kind }) => ({
      apiGroups: [kind.group],
      apiVersions: ['*'],
      resources: [kind.plural],
      operations: ['UPDATE'],
    })),
    requestKeys: REQUEST_KEYS,
    inheritingKinds: targets.filter(({ fillsInPlace }) => !fillsInPlace).map(({ kind }) => kind.kind),
    references: onOneLine(REFERENCES),
    fields: onOneLine(FIELDS),
    annotations: [...annotations.filter((key) => !(key in REFERENCES)), ...OTHER_LISTS],
    ownKeys: [PREFIX, 'endpoint-copier/', 'synth', ...DMZ_KEYS.flatMap(Object.values)],
    controllerKeys: [...[...prefixes].filter((prefix) => prefix !== SHARED_PREFIX), 'kubernetes.io/ingress.class'],
  };
}

/** A policy object that attaches itself leaves nothing in the route that a write could drop. */
function isInObject({ policy }) {
  return !policy?.type.attachesItself;
}

function onOneLine(expressions) {
  return Object.fromEntries(Object.entries(expressions).map(([key, text]) => [key, text.replace(/\s+/g, ' ')]));
}
