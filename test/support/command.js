import { isolatedEnv } from '../../src/demo/sandbox/daemon.ts';
import { packagePath, run } from './sandbox/index.js';

/** Runs the built command to its end: `{ code, stdout, stderr }`. It sees no cluster but the one you pass it. */
export function usher(args, { stdin, env, cwd } = {}) {
  const settings = isolatedEnv({ KUBECONFIG: packagePath('test/support/no-such-kubeconfig'), ...env });
  return run(process.execPath, [packagePath('dist/usher.js'), ...args], { stdin, env: settings, cwd });
}
