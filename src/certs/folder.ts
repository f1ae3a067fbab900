import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, issueCertificate, type KeyPair } from './issue.ts';

/** The files of a certificate folder, named as in a `kubernetes.io/tls` Secret. */
export const CERTIFICATE_FILES = ['ca.crt', 'tls.crt', 'tls.key'] as const;

/**
 * Writes a new CA certificate and a serving certificate with its key, and returns the CA.
 * The CA's key is not stored, so nothing more can be signed once this process ends.
 */
export async function writeCertificates(folder: string, hosts: string[], days: number): Promise<KeyPair> {
  const authority = await createAuthority(days);
  const serving = await issueCertificate(authority, hosts, days);
  await mkdir(folder, { recursive: true });
  await writeAtomically(join(folder, 'ca.crt'), authority.cert, 0o644);
  await writeAtomically(join(folder, 'tls.crt'), serving.cert, 0o644);
  await writeAtomically(join(folder, 'tls.key'), serving.key, 0o600);
  return authority;
}

/** Writing in place would keep the old file's mode, and let a running server read half a file. */
async function writeAtomically(path: string, text: string, mode: number): Promise<void> {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    await writeFile(temporary, text, { mode, flag: 'wx' });
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}
