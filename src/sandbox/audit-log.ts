import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Workspace } from './workspace.ts';

/** A request that a ServiceAccount made. */
export interface AuditedRequest {
  user: string;
  verb: string;
  uri: string;
  status?: number;
  resource?: string;
  subresource?: string;
  namespace?: string;
  name?: string;
  annotations?: Record<string, string>;
}

interface AuditEvent {
  verb: string;
  auditID: string;
  requestURI: string;
  user: { username: string };
  objectRef?: Pick<AuditedRequest, 'resource' | 'subresource' | 'namespace' | 'name'>;
  responseStatus?: { code: number };
  annotations?: Record<string, string>;
}

const POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'Metadata', userGroups: ['system:serviceaccounts'] }],
};

/** The API server's audit log of the requests of ServiceAccounts. In a sandbox, only Usher runs as one. */
export class AuditLog {
  readonly apiServerArgs: string[];
  readonly #file: string;
  readonly #requests = new Map<string, AuditedRequest>();
  #offset = 0;

  constructor(workspace: Workspace) {
    this.#file = workspace.write('audit.log', '');
    this.apiServerArgs = [
      `--audit-policy-file=${workspace.write('audit-policy.json', JSON.stringify(POLICY))}`,
      `--audit-log-path=${this.#file}`,
      // In megabytes. The log must never rotate, because it is read from an offset.
      '--audit-log-maxsize=100000',
    ];
  }

  /** Returns every request so far. Each appears soon after its response starts, and only once, even if it is a watch. */
  requests(): AuditedRequest[] {
    for (const line of this.#newLines()) {
      const {
        auditID,
        verb,
        requestURI: uri,
        user,
        objectRef,
        responseStatus,
        annotations,
      } = JSON.parse(line) as AuditEvent;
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

  #newLines(): string[] {
    const file = openSync(this.#file, 'r');
    const added = Buffer.alloc(fstatSync(file).size - this.#offset);
    readSync(file, added, { position: this.#offset });
    closeSync(file);
    const completeLength = added.lastIndexOf('\n') + 1;
    this.#offset += completeLength;
    return added.toString('utf8', 0, completeLength).split('\n').filter(Boolean);
  }
}
