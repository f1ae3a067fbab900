// The demo's local control plane, with what only tests and benchmarks need on top:
//
//   const sandbox = await startSandbox();
//   const { usher } = await installUsher(sandbox);
//   const traefik = await startTraefik(sandbox, ['nginx']);
//   ...
//   await sandbox.stop();
export { ref } from '../../../src/demo/sandbox/api.ts';
export { findBinaries } from '../../../src/demo/sandbox/binaries/find.ts';
export { Connection, kubeconfigFor } from '../../../src/demo/sandbox/connection.ts';
export { awaitWebhook, tokenOf } from '../../../src/demo/sandbox/install.ts';
export { applyAll, packagePath, parseManifests, readManifests } from '../../../src/demo/sandbox/manifests.ts';
export { mustRun, run } from '../../../src/demo/sandbox/run.ts';
export { startTraefik } from '../../../src/demo/sandbox/traefik.ts';
export { waitFor } from '../../../src/demo/sandbox/wait.ts';
export { Api } from './api.js';
export { findHelm } from './binaries.js';
export { installUsher } from './install.js';
export { startSandbox } from './sandbox.js';
