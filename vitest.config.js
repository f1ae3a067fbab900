import { availableParallelism, totalmem } from 'node:os';
import { defineConfig } from 'vitest/config';

const BYTES_FOR_A_CONTROL_PLANE = 2 * 2 ** 30;

/** The tests in test/unit that need no cluster, but are not pure: they start programs, or replace a module. */
const PROGRAMS = [
  'test/unit/{certs,cli,install,sandbox}/**/*.test.js',
  'test/unit/{import-cycles,upgrade}.test.js',
  'test/unit/audit/probe.test.js',
  'test/unit/features/allowlist/request/private-by-default.test.js',
  'test/unit/features/allowlist/vendors/haproxy.test.js',
  'test/unit/feeds/reader.test.js',
  'test/unit/telemetry/watchdog.test.js',
];

/** This saves the pure tests a third of their time on Node 20. Coverage needs Vitest's own loader, so it goes without. */
const FAST = {
  execArgv: [
    // In so short a run, V8 takes longer to compile inlined code and to collect a small heap than either saves.
    '--no-turbo-inlining',
    '--max-semi-space-size=64',
    '--enable-source-maps',
    `--import=${new URL('test/support/load-typescript.js', import.meta.url)}`,
  ],
  // Vitest's loader puts a getter into every call between modules.
  experimental: { viteModuleRunner: false, nodeLoader: false },
};
const measuresCoverage = process.argv.some((argument) => argument.startsWith('--coverage'));

export default defineConfig({
  test: {
    globalSetup: 'test/support/setup-build.js',
    // Each file of the project `cluster` runs a control plane of its own.
    maxWorkers: Math.min(availableParallelism(), Math.ceil(totalmem() / BYTES_FOR_A_CONTROL_PLANE)),
    coverage: { include: ['src/**/*.ts'], reporter: ['text-summary', 'html'] },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/unit/**/*.test.js'],
          exclude: PROGRAMS,
          testTimeout: 60_000,
          // The files of one worker share the modules that it has loaded, and the code that V8 has optimised.
          isolate: false,
          setupFiles: 'test/support/setup-shared-worker.js',
          ...(!measuresCoverage && FAST),
        },
      },
      {
        test: {
          name: 'programs',
          include: PROGRAMS,
          testTimeout: 60_000,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          name: 'cluster',
          include: ['test/cluster/**/*.test.js'],
          globalSetup: 'test/support/setup-binaries.js',
          testTimeout: 120_000,
          hookTimeout: 180_000,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
