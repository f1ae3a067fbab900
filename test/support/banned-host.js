import { expect } from 'vitest';
import { applyAll } from './sandbox/index.js';
import { eventually } from './eventually.js';

export const BANNED = 'banned.test';

/** Makes the cluster reject an update that gives an Ingress that host, and tries it on `ingress` until it does. */
export async function banHost({ api }, ingress) {
  const policy = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'no-banned-host' } };
  const resourceRules = [
    { apiGroups: ['networking.k8s.io'], apiVersions: ['v1'], resources: ['ingresses'], operations: ['UPDATE'] },
  ];
  const validations = [{ expression: `!object.spec.rules.exists(r, has(r.host) && r.host == '${BANNED}')` }];
  await applyAll(api, [
    { ...policy, kind: 'ValidatingAdmissionPolicy', spec: { matchConstraints: { resourceRules }, validations } },
    {
      ...policy,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: 'no-banned-host', validationActions: ['Deny'] },
    },
  ]);
  const trial = () => api.patch(ingress, { spec: { rules: [{ host: BANNED }] } }, { dryRun: true });
  await eventually(() => expect(trial()).rejects.toThrow('no-banned-host'));
}
