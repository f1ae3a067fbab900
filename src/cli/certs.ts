import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CERTIFICATE_FILES, writeCertificates } from '../certs/folder.ts';
import { isHost } from '../certs/host.ts';
import { unique } from '../core/maps.ts';

const DEFAULT_DAYS = 365;
const MAX_DAYS = 36_500;

/** `usher certs`: writes ca.crt, tls.crt and tls.key. Bad options throw before anything is written. */
export async function certs(options: { out: string; host: string[]; days?: number; force?: boolean }): Promise<void> {
  const { out, host: hosts, days = DEFAULT_DAYS, force = false } = options;
  checkHosts(hosts);
  if (!Number.isInteger(days) || days < 1 || days > MAX_DAYS) {
    throw new Error(`--days must be a whole number from 1 to ${MAX_DAYS}`);
  }
  if (out === '') throw new Error('--out must name a folder');
  const existing = CERTIFICATE_FILES.map((file) => join(out, file)).find((path) => existsSync(path));
  if (existing && !force) throw new Error(`${existing} exists; pass --force to replace it`);
  await writeCertificates(out, unique(hosts), days);
}

function checkHosts(hosts: string[]): void {
  const remedy = 'give one DNS name or IP address for each --host, such as kube-usher.kube-usher.svc';
  if (hosts.length === 0) throw new Error(`no host: ${remedy}`);
  const bad = hosts.find((host) => !isHost(host));
  if (bad !== undefined) throw new Error(`${JSON.stringify(bad)} is not a valid host: ${remedy}`);
}
