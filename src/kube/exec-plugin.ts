// Runs a kubeconfig's credential plugin as kubectl does. The runner in @kubernetes/client-node hides the plugin's prompts,
// does not set KUBERNETES_EXEC_INFO, and runs the plugin again for each use of a credential that has no expiry.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { messageOf } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';
import type { ClusterEntry, ExecEntry } from './kubeconfig-files.ts';

/** The `status` of an ExecCredential. */
export interface ExecCredential {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

export class ExecPlugin {
  private latest?: { credential: Promise<ExecCredential>; expiresAt: number };

  constructor(
    private readonly exec: ExecEntry,
    private readonly cluster: ClusterEntry,
  ) {}

  /** Returns the last credential until it expires. Callers share one run, so a person is asked to log in only once. */
  credential(): Promise<ExecCredential> {
    if (this.latest && Date.now() < this.latest.expiresAt) return this.latest.credential;
    const latest = { credential: this.run(), expiresAt: Infinity };
    latest.credential.then(
      ({ expirationTimestamp }) =>
        (latest.expiresAt = expirationTimestamp ? Date.parse(expirationTimestamp) : Infinity),
      () => (latest.expiresAt = 0),
    );
    this.latest = latest;
    return latest.credential;
  }

  private async run(): Promise<ExecCredential> {
    const { command, installHint } = this.exec;
    if (!command) throw new Error("the kubeconfig's exec entry has no command");
    try {
      return credentialIn(await this.outputOf(command));
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      const reason = isMissing
        ? `it is not installed${installHint ? `. ${installHint.trim()}` : ''}`
        : messageOf(error);
      throw new Error(`the credential plugin ${command} failed: ${reason}`, { cause: error });
    }
  }

  private async outputOf(command: string): Promise<string> {
    const { apiVersion, args, env, interactiveMode, provideClusterInfo } = this.exec;
    const interactive = interactiveMode !== 'Never' && isatty(0);
    if (interactiveMode === 'Always' && !interactive) throw new Error('it needs a terminal on standard input');
    const spec = { interactive, cluster: provideClusterInfo ? clusterInfo(this.cluster) : undefined };
    const child = spawn(command, args ?? [], {
      env: {
        ...process.env,
        ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
      },
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    });
    const [output] = await Promise.all([text(child.stdout), once(child, 'close')]);
    if (child.exitCode !== 0)
      throw new Error(`it ended with ${child.signalCode ?? `status ${String(child.exitCode)}`}`);
    return output;
  }
}

function clusterInfo({ extensions, 'certificate-authority': caFile, ...cluster }: ClusterEntry): object {
  return {
    ...cluster,
    ...(caFile && { 'certificate-authority-data': readFileSync(caFile, 'base64') }),
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}

/** The errors never quote the output, which may hold a secret. */
function credentialIn(output: string): ExecCredential {
  const credential = parseJson(output) as { status?: ExecCredential } | null | undefined;
  if (credential == null) throw new Error('its output is not an ExecCredential in JSON');
  const { status } = credential;
  if (status?.token || (status?.clientCertificateData && status.clientKeyData)) return status;
  throw new Error('it returned neither a token nor a client certificate with its key');
}
