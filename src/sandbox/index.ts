// A local control plane for the demo, the tests and the benchmarks:
//
//   const sandbox = await startSandbox();
//   const { usher } = await installUsher(sandbox);
//   const traefik = await startTraefik(sandbox, ['nginx']);
//   ...
//   await sandbox.stop();
export { ApiError } from '../kube/api-error.ts';
export { Api, ref, type Manifest, type Ref } from './api.ts';
export { findBinaries, findHelm, type Binaries } from './binaries/find.ts';
export { Connection, kubeconfigFor } from './connection.ts';
export { awaitWebhook, installUsher, tokenOf, type Installation } from './install.ts';
export { applyAll, packagePath, parseManifests, readManifests } from './manifests.ts';
export type { Replica } from './replica.ts';
export { mustRun, run } from './run.ts';
export { startSandbox, type Sandbox } from './sandbox.ts';
export { startTraefik, type Traefik } from './traefik.ts';
export { waitFor } from './wait.ts';
