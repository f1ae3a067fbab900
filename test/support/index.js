export { ref } from './sandbox/index.js';
export { useCluster } from './cluster.js';
export { usher } from './command.js';
export { hasRealCrds } from './crds.js';
export { eventually } from './eventually.js';
export { samples, total } from './metrics.js';
export * from './objects.js';
export { scratchFolder } from './scratch.js';
