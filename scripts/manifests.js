// Writes every generated file under webhook-config: the chart's tables from the features' declarations, and then
// install.yaml and crd.yaml from the chart. Installs the pinned helm where it can.
import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { Document, isScalar, parse, visit } from 'yaml';
import { importSource } from './import-source.js';

const folder = new URL('../webhook-config/', import.meta.url);
export const chart = fileURLToPath(new URL('chart', folder));

/** Usher does not start until this is replaced. */
const SECRET_PLACEHOLDER = 'replace-with-a-secret';

const header = '# Rendered from the chart by `npm run manifests`. Change the chart, not this file.\n';

// Helm's own order differs between its versions. The webhooks come last, after everything that answers them.
// `kubectl delete -f` keeps this order too, so the Namespace and the feeds' CRD come before the policy that retains them.
const installOrder = [
  'Namespace',
  'CustomResourceDefinition',
  'ServiceAccount',
  'ClusterRole',
  'ClusterRoleBinding',
  'Role',
  'RoleBinding',
  'PriorityLevelConfiguration',
  'FlowSchema',
  'Issuer',
  'Certificate',
  'Service',
  'Deployment',
  'PodDisruptionBudget',
  'ValidatingAdmissionPolicy',
  'ValidatingAdmissionPolicyBinding',
  'MutatingWebhookConfiguration',
];

/** The text of each object that the chart renders for these values. Throws with Helm's message if it refuses them. */
export function renderChart(helm, values = {}, namespace = 'kube-usher') {
  const args = ['template', 'kube-usher', chart, '--namespace', namespace, '--kube-version', '1.30.0', '--values', '-'];
  return execFileSync(helm, args, { input: JSON.stringify(values), encoding: 'utf8', stdio: 'pipe' })
    .split(/^---\n# Source: .*\n/m)
    .map((text) => text.trim())
    .filter(Boolean);
}

/** The contents of the chart's files that follow from the features, by their path under webhook-config. */
export async function renderTables() {
  const { chartTables, withEnums } = await importSource('scripts/chart-tables.js');
  const { policyTables } = await importSource('scripts/policy-tables.js');
  const tables = new Document({ ...chartTables(), lists: policyTables() }, { aliasDuplicateObjects: false });
  tables.commentBefore =
    " Generated from the features' declarations by `npm run manifests`. Change those, not this file.";
  visit(tables, { Seq: (_key, list) => void (list.flow = list.items.every(isScalar)) });

  const schemaFile = new URL('chart/values.schema.json', folder);
  const schemaText = readFileSync(schemaFile, 'utf8');
  const schema = withEnums(JSON.parse(schemaText));
  const isCurrent = JSON.stringify(schema) === JSON.stringify(JSON.parse(schemaText));
  const options = await resolveConfig(schemaFile);
  return {
    'chart/tables.yaml': await format(tables.toString({ lineWidth: 0 }), { ...options, parser: 'yaml' }),
    'chart/values.schema.json': isCurrent
      ? schemaText
      : await format(JSON.stringify(schema), { ...options, parser: 'json' }),
  };
}

/** The contents of the shipped manifests, by file name. */
export function renderManifests(helm) {
  const kindOf = (text) => parse(text).kind;
  // The app configs' CRD has a file of its own, because deleting it would delete every app's Services.
  const isAppCrd = (text) => parse(text).spec?.group === 'appconfigmgr.cft.dev';
  const file = (texts) => `${header}${texts.join('\n---\n')}\n`;
  // A published secret would be none, and the chart refuses the placeholder as a value.
  const pathSecret = 'x'.repeat(32);
  const texts = renderChart(helm, { createNamespace: true, webhook: { pathSecret } }).map((text) =>
    text.replaceAll(pathSecret, SECRET_PLACEHOLDER),
  );
  texts.sort((a, b) => installOrder.indexOf(kindOf(a)) - installOrder.indexOf(kindOf(b)));
  return { 'install.yaml': file(texts.filter((text) => !isAppCrd(text))), 'crd.yaml': file(texts.filter(isAppCrd)) };
}

if (realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const write = (files) => Object.entries(files).forEach(([name, text]) => writeFileSync(new URL(name, folder), text));
  const { findHelm } = await importSource('test/support/sandbox/binaries.js');
  const helm = await findHelm();
  write(await renderTables());
  write(renderManifests(helm));
}
