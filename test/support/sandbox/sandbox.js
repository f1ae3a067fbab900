import { startSandbox as startDemoSandbox } from '../../../src/demo/sandbox/sandbox.ts';
import { Workspace } from '../../../src/demo/sandbox/workspace.ts';
import { Api } from './api.js';
import { AuditLog } from './audit-log.js';

/** The demo's sandbox with the full client. The option `audit` keeps an audit log, which slows the API server. */
export async function startSandbox({ audit: keepsAudit, apiServerArgs = [], ...options } = {}) {
  const workspace = new Workspace();
  const audit = keepsAudit ? new AuditLog(workspace) : undefined;
  const args = [...(audit?.apiServerArgs ?? []), ...apiServerArgs];
  const { apiServer, startApiServer, ...sandbox } = await startDemoSandbox(
    { ...options, apiServerArgs: args },
    workspace,
  );
  let running = apiServer;

  /** Kills the API server, runs `whileDown`, and starts it again on the same port with the same data. */
  async function restartApiServer(whileDown) {
    await running.end('SIGKILL');
    try {
      await whileDown?.();
    } finally {
      running = await startApiServer();
    }
  }

  return { ...sandbox, api: new Api(sandbox.api.connection), audit, restartApiServer };
}
