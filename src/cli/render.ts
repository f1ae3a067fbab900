import { format } from '../core/problem.ts';
import { plannerFor } from '../features/index.ts';
import { readPaths } from '../render/files.ts';
import { simulate } from '../render/simulate.ts';
import { printJson, printYaml } from '../yaml/print.ts';
import { configFrom, type ConfigFlags } from './flags.ts';
import { say } from './say.ts';

export interface RenderFlags extends ConfigFlags {
  filename: string[];
  output: 'yaml' | 'json';
  now?: number;
  strict?: boolean;
  defaultNamespace: string;
}

export async function render(flags: RenderFlags): Promise<number> {
  const { manifests, warnings } = await readPaths(flags.filename);
  for (const warning of warnings) say(`Warning: ${warning}`);

  const planner = plannerFor(configFrom(flags));
  const { objects, findings } = simulate(manifests, planner, flags.now, flags.defaultNamespace);
  for (const { subject, problem, refused } of findings) {
    say(`${refused ? 'Refused' : 'Warning'}: ${subject}: ${format(problem)}`);
  }
  process.stdout.write(
    flags.output === 'json'
      ? printJson({ apiVersion: 'v1', kind: 'List', items: objects })
      : objects.map(printYaml).join('---\n'),
  );
  const isRefused = findings.some((finding) => finding.refused);
  return isRefused || (flags.strict && warnings.length + findings.length > 0) ? 1 : 0;
}
