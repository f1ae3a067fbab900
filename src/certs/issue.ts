import forge from 'node-forge';
import { createPublicKey, generateKeyPair, randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import { promisify } from 'node:util';

/** A certificate and its private key, both as PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

const DAY_MS = 86_400_000;
/** Certificates start in the past, so that a machine whose clock is behind accepts them at once. */
const CLOCK_SKEW_MS = 3_600_000;
const ALT_NAME = { dns: 2, ip: 7 };

/** Creates a self-signed CA that can sign serving certificates, but not intermediate CAs. */
export async function createAuthority(days: number): Promise<KeyPair> {
  const key = await newKey();
  const cert = unsignedCertificate(key, 'kube-usher-ca', days);
  cert.setIssuer(cert.subject.attributes);
  cert.setExtensions([
    { name: 'basicConstraints', critical: true, cA: true, pathLenConstraint: 0 },
    { name: 'keyUsage', critical: true, keyCertSign: true, cRLSign: true },
    { name: 'subjectKeyIdentifier' },
  ]);
  return { cert: sign(cert, key), key };
}

/** Issues a serving certificate for host names and IP addresses, each of which must pass `isHost`. */
export async function issueCertificate(authority: KeyPair, hosts: string[], days: number): Promise<KeyPair> {
  const key = await newKey();
  const issuer = forge.pki.certificateFromPem(authority.cert);
  const cert = unsignedCertificate(key, 'kube-usher', days);
  cert.setIssuer(issuer.subject.attributes);
  cert.setExtensions([
    { name: 'basicConstraints', critical: true, cA: false },
    { name: 'keyUsage', critical: true, digitalSignature: true, keyEncipherment: true },
    { name: 'extKeyUsage', serverAuth: true },
    { name: 'subjectAltName', altNames: hosts.map(altName) },
    { name: 'authorityKeyIdentifier', keyIdentifier: issuer.generateSubjectKeyIdentifier().getBytes() },
  ]);
  return { cert: sign(cert, authority.key), key };
}

/** Node's own generator is many times faster than node-forge's. */
async function newKey(): Promise<string> {
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  return privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

function unsignedCertificate(key: string, commonName: string, days: number): forge.pki.Certificate {
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'pem' });
  const cert = forge.pki.createCertificate();
  cert.publicKey = forge.pki.publicKeyFromPem(publicKey.toString());
  // Go refuses a negative or zero-padded serial number; a fixed first byte rules out both.
  cert.serialNumber = `01${randomBytes(16).toString('hex')}`;
  cert.validity.notBefore = new Date(Date.now() - CLOCK_SKEW_MS);
  cert.validity.notAfter = new Date(Date.now() + days * DAY_MS);
  cert.setSubject([{ name: 'commonName', value: commonName }]);
  return cert;
}

function altName(host: string): object {
  return isIP(host) ? { type: ALT_NAME.ip, ip: host } : { type: ALT_NAME.dns, value: host.toLowerCase() };
}

function sign(cert: forge.pki.Certificate, key: string): string {
  cert.sign(forge.pki.privateKeyFromPem(key), forge.md.sha256.create());
  return forge.pki.certificateToPem(cert).replaceAll('\r\n', '\n');
}
