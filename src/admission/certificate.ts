import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { messageOf } from '../core/errors.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';

/** The files are polled: the kubelet renews a Secret by swapping a link, which file watchers miss. */
const POLL_MS = 2000;

/** The texts of the PEM files, under the names that `node:tls` gives them. */
export interface TlsFiles {
  cert: string;
  key: string;
  /** The authorities that sign client certificates. Absent if clients need none. */
  ca?: string;
}

/** The webhook's key pair and its clients' authorities, as last found usable. */
export class ServingCertificate {
  files: TlsFiles;
  private lastFault?: string;

  /** Throws if there is no usable pair, or if `clientCaFile` holds no certificate. */
  constructor(
    private readonly folder: string,
    private readonly telemetry: Telemetry,
    private readonly clientCaFile?: string,
  ) {
    const ca = this.readClientCa();
    try {
      this.files = this.accept({ ...this.readPair(), ca });
    } catch (error) {
      const remedy = `run "usher certs --out ${folder} --host NAME", or correct --webhook-cert-path`;
      throw new Error(`no usable tls.crt and tls.key in ${folder} (${messageOf(error)}); ${remedy}`, { cause: error });
    }
  }

  /** Calls `use` whenever a file has changed, until the returned function is called. */
  follow(use: (files: TlsFiles) => void): () => void {
    const timer = setInterval(() => this.poll(use), POLL_MS);
    return () => clearInterval(timer);
  }

  private poll(use: (files: TlsFiles) => void): void {
    const { log, metrics } = this.telemetry;
    try {
      const found = { ...this.readPair(), ca: this.readClientCa() };
      if (found.cert !== this.files.cert || found.key !== this.files.key || found.ca !== this.files.ca) {
        use((this.files = this.accept(found)));
        log.info('serving a renewed certificate');
      }
      this.lastFault = undefined;
    } catch (error) {
      // The counter goes on rising for as long as the fault lasts; the log says it once.
      metrics.certificateErrors.inc();
      if (messageOf(error) !== this.lastFault)
        log.error({ folder: this.folder, error: messageOf(error) }, 'keeping the last good certificate');
      this.lastFault = messageOf(error);
    }
  }

  private readPair(): TlsFiles {
    return {
      cert: readFileSync(join(this.folder, 'tls.crt'), 'utf8'),
      key: readFileSync(join(this.folder, 'tls.key'), 'utf8'),
    };
  }

  private readClientCa(): string | undefined {
    if (this.clientCaFile === undefined) return undefined;
    try {
      const text = readFileSync(this.clientCaFile, 'utf8');
      // `node:tls` takes any text without complaint, and for an empty one it trusts the public authorities.
      const certificates = text.split(/(?=-----BEGIN CERTIFICATE-----)/).filter((part) => part.includes('-----BEGIN'));
      const parsed = certificates.map((each) => new X509Certificate(each));
      if (!parsed.some((each) => each.issuer === each.subject)) throw new Error('it holds no root certificate');
      return text;
    } catch (error) {
      const remedy = "give --webhook-client-ca the root that the API server's client certificate leads to, as PEM";
      throw new Error(`cannot use ${this.clientCaFile} (${messageOf(error)}); ${remedy}`, { cause: error });
    }
  }

  private accept(files: TlsFiles): TlsFiles {
    const certificate = new X509Certificate(files.cert);
    if (!certificate.checkPrivateKey(createPrivateKey(files.key)))
      throw new Error('the key does not belong to the certificate');
    // This also reads the rest of the chain, which may be half written.
    createSecureContext(files);
    this.telemetry.metrics.certificateExpiry.set({ path: this.folder }, Date.parse(certificate.validTo) / 1000);
    return files;
  }
}
