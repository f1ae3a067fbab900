// The parts of the chart that follow from what the features declare.
import { FEATURE_NAMES } from '../src/core/config.ts';
import { ANNOTATION, RECORD } from '../src/core/keys.ts';
import { DIALECT_NAMES, REQUEST_KEYS } from '../src/features/allowlist/index.ts';
import { FEATURES, sharedPart } from '../src/features/index.ts';
import { ROUTE_KIND_NAMES } from '../src/features/routes/index.ts';

const READ = ['get', 'list', 'watch'];

/** The chart passes the RBAC rules through `tpl`, so a name from its values can stand in them. */
const config = { features: new Set(), providersConfigMap: '{{ .Values.providersConfigmap }}' };

/** The contents of the chart's tables.yaml. */
export function chartTables() {
  const features = { shared: sharedPart(config) };
  for (const name of FEATURE_NAMES) features[name] = FEATURES[name](config);
  return {
    keys: {
      asksForList: [ANNOTATION.allow, RECORD.managedKeys, ...REQUEST_KEYS.filter((key) => key !== ANNOTATION.allow)],
      withoutRequest: [ANNOTATION.dialect, RECORD.source, RECORD.generatedKeys, RECORD.claim],
    },
    features: mapValues(features, ({ resources, admission }) => ({
      rbac: rbacRules(resources),
      webhooks: webhookRules(admission),
    })),
  };
}

/** The chart's values.schema.json, with the choices that the code has. */
export function withEnums(schema) {
  const properties = structuredClone(schema.properties);
  properties.features.items.enum = [...FEATURE_NAMES];
  properties.defaultDialect.enum = ['', ...DIALECT_NAMES];
  properties.defaultRoute.enum = [...ROUTE_KIND_NAMES, 'none'];
  return { ...schema, properties };
}

function rbacRules(resources) {
  const rules = new Map();
  const grant = ({ group }, resource, verbs, resourceNames) => {
    const key = JSON.stringify([group, resource, resourceNames]);
    const all = [...new Set([...(rules.get(key)?.verbs ?? []), ...verbs])];
    rules.set(key, { apiGroups: [group], resources: [resource], ...(resourceNames && { resourceNames }), verbs: all });
  };
  for (const { kind, selectors, verbs = [], writesStatus } of resources) {
    const names = selectors?.every(({ name }) => name) ? selectors.map(({ name }) => name) : undefined;
    grant(kind, kind.plural, [...READ, ...verbs], names);
    if (writesStatus) grant(kind, `${kind.plural}/status`, ['patch']);
  }
  return [...rules.values()];
}

function webhookRules(admission) {
  const byEntry = {};
  for (const { kind, webhooks, preview } of admission) {
    for (const entry of webhooks) {
      (byEntry[entry] ??= []).push({
        apiGroups: [kind.group],
        apiVersions: [kind.apiVersion.split('/').at(-1)],
        resources: [kind.plural],
        operations: ['CREATE', 'UPDATE', ...(preview ? ['DELETE'] : [])],
      });
    }
  }
  return byEntry;
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
