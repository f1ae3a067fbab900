// The parts of the chart that follow from what the features declare.
import { FEATURE_NAMES } from '../src/core/config.ts';
import { extraField } from '../src/core/extra-field.ts';
import { ANNOTATION, LABEL, RECORD } from '../src/core/keys.ts';
import { LIKE_PREFIX } from '../src/core/unknown-keys.ts';
import { DIALECT_NAMES, REQUEST_KEYS, SOLVER } from '../src/features/allowlist/index.ts';
import { FEATURES, sharedPart } from '../src/features/index.ts';
import { ROUTE_KIND_NAMES } from '../src/features/routes/index.ts';

const READ = ['get', 'list', 'watch'];

/** The chart passes the RBAC rules through `tpl`, so a name from its values can stand in them. */
const config = { features: new Set(), extraFields: [], providersConfigMap: '{{ .Values.providersConfigmap }}' };

/** The contents of the chart's tables.yaml. */
export function chartTables() {
  const features = { shared: sharedPart(config) };
  for (const name of FEATURE_NAMES) features[name] = FEATURES[name](config);
  return {
    keys: {
      asksForList: [ANNOTATION.allow, RECORD.managedKeys, ...REQUEST_KEYS.filter((key) => key !== ANNOTATION.allow)],
      known: { labels: Object.values(LABEL), annotations: [...Object.values(ANNOTATION), ...Object.values(RECORD)] },
      likePrefix: LIKE_PREFIX,
      solver: SOLVER,
      withoutRequest: [ANNOTATION.dialect, RECORD.source, RECORD.generatedKeys, RECORD.claim],
    },
    policyObjects: policyObjects(features.allowlist.resources),
    extraFields: extraFieldGrants(),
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
    const isWatched = selectors?.length !== 0;
    const names = isWatched && selectors?.every(({ name }) => name) ? selectors.map(({ name }) => name) : undefined;
    grant(kind, kind.plural, [...(isWatched ? READ : ['get']), ...verbs], names);
    if (writesStatus) grant(kind, `${kind.plural}/status`, ['patch']);
  }
  return [...rules.values()];
}

/** What each entry of the value `extraFields` adds. Its rule names the one version in which its pointer is known to hold. */
function extraFieldGrants() {
  const field = extraField({ group: 'example.com', version: 'v1', kind: 'Any', plural: 'any', path: '/spec' });
  const { resources, admission } = FEATURES.allowlist({ ...config, extraFields: [field] });
  const isExtra = ({ kind }) => kind === field.kind;
  return { verbs: rbacRules(resources.filter(isExtra))[0].verbs, webhooks: admission.find(isExtra).webhooks };
}

/** The generated objects that nobody else may change or delete. */
function policyObjects(resources) {
  const locked = resources.filter((resource) => resource.locked);
  return {
    rules: [...new Set(locked.map(({ kind }) => kind))].map((kind) => ruleFor(kind, ['UPDATE', 'DELETE'])),
    annotations: [
      ...new Set([RECORD.source, RECORD.pendingWrite, ...locked.flatMap((each) => each.locked.annotations)]),
    ],
    labels: [...new Set(locked.flatMap((each) => each.locked.labels))],
  };
}

/** A CRD may serve none but other versions than the one that Usher watches, and its objects must not pass unseen then. */
function ruleFor({ group, apiVersion, plural, optional }, operations) {
  return {
    apiGroups: [group],
    apiVersions: [optional ? '*' : apiVersion.split('/').at(-1)],
    resources: [plural],
    operations,
  };
}

function webhookRules(admission) {
  const byEntry = {};
  for (const { kind, webhooks, seesDeletions } of admission) {
    const operations = [
      ...(seesDeletions === 'only' ? [] : ['CREATE', 'UPDATE']),
      ...(seesDeletions ? ['DELETE'] : []),
    ];
    for (const entry of webhooks) (byEntry[entry] ??= []).push(ruleFor(kind, operations));
  }
  return byEntry;
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
