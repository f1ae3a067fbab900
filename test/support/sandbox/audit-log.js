import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'Metadata', userGroups: ['system:serviceaccounts'] }],
};

/** The API server's audit log of the requests of ServiceAccounts. In a sandbox, only Usher runs as one. */
export class AuditLog {
  #file;
  #requests = new Map();
  #offset = 0;

  constructor(workspace) {
    this.#file = workspace.write('audit.log', '');
    this.apiServerArgs = [
      `--audit-policy-file=${workspace.write('audit-policy.json', JSON.stringify(POLICY))}`,
      `--audit-log-path=${this.#file}`,
      // In megabytes. The log must never rotate, because it is read from an offset.
      '--audit-log-maxsize=100000',
    ];
  }

  /** Returns every request so far. Each appears soon after its response starts, and only once, even if it is a watch. */
  requests() {
    for (const line of this.#newLines()) {
      const { auditID, verb, requestURI: uri, user, objectRef, responseStatus, annotations } = JSON.parse(line);
      const { resource, subresource, namespace, name } = objectRef ?? {};
      const status = responseStatus?.code;
      this.#requests.set(auditID, {
        user: user.username,
        verb,
        uri,
        status,
        resource,
        subresource,
        namespace,
        name,
        annotations,
      });
    }
    return [...this.#requests.values()];
  }

  #newLines() {
    const file = openSync(this.#file, 'r');
    const added = Buffer.alloc(fstatSync(file).size - this.#offset);
    readSync(file, added, { position: this.#offset });
    closeSync(file);
    const completeLength = added.lastIndexOf('\n') + 1;
    this.#offset += completeLength;
    return added.toString('utf8', 0, completeLength).split('\n').filter(Boolean);
  }
}
