import { applyAll, kubeconfigFor, packagePath, readManifests, ref, tokenOf } from './sandbox/index.js';

/** Returns the path of a kubeconfig with the shipped role for auditors, which allows no write. `edit` changes its rules. */
export async function kubeconfigOfAuditor({ api, admin, workspace }, edit = (rules) => rules) {
  const role = readManifests(packagePath('examples/allowlist/audit-role.yaml')).find(
    ({ kind }) => kind === 'ClusterRole',
  );
  const account = { apiVersion: 'v1', ...ref('ServiceAccount', 'auditor', 'default') };
  const binding = {
    apiVersion: role.apiVersion,
    ...ref('ClusterRoleBinding', 'auditor'),
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: role.kind, name: role.metadata.name },
    subjects: [{ kind: account.kind, ...account.metadata }],
  };
  await applyAll(api, [{ ...role, rules: edit(role.rules) }, account, binding]);
  return workspace.write('auditor.kubeconfig', kubeconfigFor({ ...admin, token: await tokenOf(api, account) }));
}
