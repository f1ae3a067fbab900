// Runs the chosen suites, each on a control plane of its own. A failed check ends its suite, and the run exits
// with status 1. A missed target is only marked.
import { cpus, totalmem, type } from 'node:os';
import { execFileSync } from 'node:child_process';
import { commandOf, readOptions } from './options.js';
import { writePage } from './report/page.js';
import { newProfileFolder, summarizeProfiles } from './report/profile.js';
import { samplesTable, targetsTable } from './report/tables.js';
import { startRig } from './rig/rig.js';
import { SUITES } from './suites/index.js';

async function runSuite(name, options) {
  const suite = SUITES[name];
  const profiles = options.profile ? newProfileFolder(name) : undefined;
  const began = performance.now();
  console.error(`Running ${name}`);
  const rig = await startRig({ ...suite.cluster, node: options.node, profiles });
  try {
    const sizes = suite.sizes[options.quick ? 'quick' : 'full'];
    const rounds = options.given.rounds ?? sizes.rounds ?? options.rounds;
    const figures = await suite.run(rig, { ...options, ...sizes, rounds });
    console.log(`\n${name}, ${Math.round((performance.now() - began) / 1000)} s\n\n${samplesTable(figures)}\n`);
    return { figures, command: commandOf(name, options), setting: await settingOf(rig, options) };
  } finally {
    await rig.stop();
    if (profiles) console.log(summarizeProfiles(profiles));
  }
}

async function settingOf({ api }, { node }) {
  const { object: kubernetes } = await api.connection.request('/version');
  return [
    `Node ${execFileSync(node, ['--version'], { encoding: 'utf8' }).trim()}`,
    `Kubernetes ${kubernetes.gitVersion}`,
    `${type()} on ${cpus().length} cores (${cpus()[0].model.trim()}) with ${Math.round(totalmem() / 2 ** 30)} GiB`,
  ].join(', ');
}

const options = readOptions();
const [figures, failed] = [[], []];
for (const name of options.suites) {
  const result = await runSuite(name, options).catch((error) => console.error(`${name} FAILED`, error));
  if (!result) {
    failed.push(name);
    continue;
  }
  figures.push(...result.figures);
  if (options.write) await writePage(name, result);
}
console.log(targetsTable(figures));
if (failed.length > 0) {
  console.error(`\nThese suites failed, so they have no new figures: ${failed.join(', ')}`);
  process.exitCode = 1;
}
