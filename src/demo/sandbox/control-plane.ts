import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { writeCertificates } from '../../certs/folder.ts';
import type { Credentials } from './connection.ts';
import type { Launch } from './daemon.ts';
import { visit } from './http.ts';
import { LOOPBACK } from './ports.ts';
import type { Workspace } from './workspace.ts';

export const CERTIFICATE_DAYS = 365;

/** The controllers that work without nodes and whose effects Usher depends on. */
const CONTROLLERS =
  'garbagecollector,namespace,serviceaccount,replicaset,statefulset,endpointslice,endpointslicemirroring';

/** Starts etcd and returns its address. */
export async function startEtcd(workspace: Workspace, program: string): Promise<string> {
  const port = await workspace.port();
  const url = `http://${LOOPBACK}:${port}`;
  const peerUrl = `http://${LOOPBACK}:${await workspace.port()}`;
  const args = [
    `--data-dir=${workspace.newPath('etcd')}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
    '--unsafe-no-fsync',
  ];
  // etcd 3.4 starts on Arm only when told to.
  const env = process.arch === 'arm64' ? { ETCD_UNSUPPORTED_ARCH: 'arm64' } : {};
  const etcd = workspace.spawn('etcd', { program, args, env });
  await etcd.until('etcd to be healthy', async () => (await visit(port, { path: '/health' })).status === 200);
  return url;
}

/** Writes the API server's files. Returns its flags, and an administrator's credentials. */
export async function prepareApiServer(
  workspace: Workspace,
  etcd: string,
): Promise<{ args: string[]; admin: Credentials }> {
  const port = await workspace.port();
  const certs = workspace.newPath('apiserver-certs');
  const { cert: ca } = await writeCertificates(certs, [LOOPBACK, 'localhost'], CERTIFICATE_DAYS);
  const key = join(certs, 'tls.key');
  const token = randomUUID();
  const args = [
    `--etcd-servers=${etcd}`,
    `--bind-address=${LOOPBACK}`,
    `--advertise-address=${LOOPBACK}`,
    `--secure-port=${port}`,
    `--tls-cert-file=${join(certs, 'tls.crt')}`,
    `--tls-private-key-file=${key}`,
    `--token-auth-file=${workspace.write('tokens.csv', `${token},admin,admin,system:masters\n`)}`,
    '--authorization-mode=RBAC',
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${key}`,
    `--service-account-signing-key-file=${key}`,
    '--service-cluster-ip-range=10.96.0.0/16,fd00:10:96::/112',
    // Endpoints cannot hold a loopback address.
    '--endpoint-reconciler-type=none',
    // The strictest setting that clusters in the wild have.
    '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
    // Otherwise no pod can be created until a controller has given its namespace a ServiceAccount.
    '--disable-admission-plugins=ServiceAccount',
  ];
  return { args, admin: { server: `https://${LOOPBACK}:${port}`, ca, token } };
}

export function controllerManagerLaunch(program: string, kubeconfig: string): Launch {
  const args = [
    `--kubeconfig=${kubeconfig}`,
    `--controllers=${CONTROLLERS}`,
    '--secure-port=0',
    '--leader-elect=false',
    '--kube-api-qps=2000',
    '--kube-api-burst=4000',
  ];
  return { program, args };
}
