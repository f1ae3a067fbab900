// Reads what a built checkout offers to scripts, dashboards and values files. It only looks from the outside, so the
// same code reads an old release and today's.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { mustRun, readManifests, run } from '../support/sandbox/index.js';
import { CLIENT } from './scenario.js';
import { idOf } from './stored.js';

export const commandOf = (checkout) => join(checkout, 'dist/usher.js');
export const manifestsOf = (checkout) => readManifests(join(checkout, 'webhook-config/install.yaml'));

/** By command and flag: the short form, the default, the variable and the choices, as `--help` gives them. */
export async function flagsOf(checkout) {
  const help = (...command) => mustRun(process.execPath, [commandOf(checkout), ...command, '--help']);
  const commands = [...(await help()).matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);
  return Object.fromEntries(await Promise.all(commands.map(async (name) => [name, flagsIn(await help(name))])));
}

function flagsIn(help) {
  const entries = help.split(/^ {2}(?=-)/m).slice(1);
  return Object.fromEntries(
    entries.map((entry) => {
      const text = entry.split('\n\n')[0].replace(/\s+/g, ' ').trim();
      const [, short, long] = /^(?:(-\w), )?(--[\w-]+)/.exec(text);
      const flag = {
        short,
        default: /default: "?([^\s"]+?)"?(?:, env|, preset|\)$)/.exec(text)?.[1],
        env: /env: (\w+)/.exec(text)?.[1],
        choices: /choices: ((?:"[^"]*"(?:, )?)+)/.exec(text)?.[1].match(/[\w-]+/g),
      };
      return [long, flag];
    }),
  );
}

export function chartValuesOf(checkout) {
  return parse(readFileSync(join(checkout, 'webhook-config/chart/values.yaml'), 'utf8'));
}

export function webhookPathsOf(checkout) {
  const webhooks = manifestsOf(checkout).flatMap((manifest) => manifest.webhooks ?? []);
  return [...new Set(webhooks.map(({ clientConfig }) => clientConfig.service.path))].sort();
}

export function reasonsOf(checkout) {
  return referenceRows(checkout, 'Event reasons').map(([reason]) => reason);
}

/** By name: the type that `/metrics` declares, and the labels. A metric with no series shows none, hence the reference. */
export function metricsOf(checkout, page) {
  const labels = new Map(referenceRows(checkout, 'Metrics').map(([name, list]) => [name, list.match(/\w+/g) ?? []]));
  const declared = [...page.matchAll(/^# TYPE (\w+) (\w+)$/gm)];
  return Object.fromEntries(declared.map(([, name, type]) => [name, { type, labels: labels.get(name) }]));
}

/** The rows of a table in the reference, which test/unit/reference.test.js compares with the code. */
function referenceRows(checkout, heading) {
  const sections = readFileSync(join(checkout, 'docs/reference.md'), 'utf8').split(/^## /m);
  const rows = sections.find((section) => section.startsWith(heading)).match(/(?<=^\| )`.*/gm);
  return rows.map((row) => row.split('|').map((cell) => cell.trim().replaceAll('`', '')));
}

export async function auditOf(checkout, kubeconfig) {
  const args = [commandOf(checkout), 'audit', '--kubeconfig', kubeconfig, '--output', 'json', '--ip', CLIENT];
  const { code, stdout, stderr } = await run(process.execPath, args);
  if (code !== 0) throw new Error(`the audit ended with status ${code}:\n${stdout}${stderr}`);
  // The cluster's address and the time differ from run to run, so only their types are kept.
  return JSON.parse(stdout, (key, value) => (['cluster', 'time'].includes(key) ? typeof value : value));
}

/** The Events with one of these reasons, each as `REASON OBJECT`. */
export async function problemsIn(api, reasons) {
  const events = await api.list('Event', { apiVersion: 'v1', fieldSelector: 'type=Warning' });
  const problems = events
    .filter(({ reason }) => reasons.includes(reason))
    .map(({ reason, involvedObject: about }) => `${reason} ${idOf({ ...about, metadata: about })}`);
  return [...new Set(problems)].sort();
}
