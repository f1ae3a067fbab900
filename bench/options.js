import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { GROUPS, SUITES } from './suites/index.js';

const ROUNDS = { full: 3, quick: 2 };
const CHURN_MINUTES = { full: 10, quick: 0.3 };

export function readOptions() {
  const groups = Object.entries(GROUPS).map(([name, suites]) => `  ${name}: ${suites.join(' ')}`);
  const program = new Command('npm run bench --')
    .description('Measures Usher beside its peers. docs/performance.md has the method.')
    .addArgument(
      new Argument('[suites...]', 'suites or groups (default: table)').choices(Object.keys({ ...SUITES, ...GROUPS })),
    )
    .option(
      '--rounds <count>',
      `rounds of each measure (default: ${ROUNDS.full}, or the suite's own)`,
      positive(Number.isInteger),
    )
    .option('--quick', `small sizes and ${ROUNDS.quick} rounds, to try things out`)
    .option('--churn-minutes <minutes>', `(default: ${CHURN_MINUTES.full})`, positive(Number.isFinite))
    .option('--node <file>', 'the Node binary that runs Usher and the peers (default: this one)', locate)
    .option('--profile', "keep V8 CPU profiles of Usher, and print each suite's costliest functions")
    .addOption(new Option('--write', 'store the figures in docs/performance.md and its chart').conflicts('profile'))
    .addOption(new Option('--shape <text>', 'only the shapes with this in their title').conflicts('write'))
    .addHelpText('after', `\nGroups:\n${groups.join('\n')}`)
    .parse();
  const given = program.opts();
  const size = given.quick ? 'quick' : 'full';
  const names = program.args.length > 0 ? program.args : ['table'];
  const suites = [...new Set(names.flatMap((name) => GROUPS[name] ?? name))];
  return { rounds: ROUNDS[size], churnMinutes: CHURN_MINUTES[size], node: process.execPath, ...given, given, suites };
}

/** The command that repeats one suite. The path of a Node binary would mean nothing to a reader. */
export function commandOf(suite, { given: { quick, rounds, churnMinutes, node } }) {
  const flags = [
    quick && '--quick',
    rounds && `--rounds ${rounds}`,
    churnMinutes && suite === 'churn' && `--churn-minutes ${churnMinutes}`,
    node && '--node NODE',
  ];
  return ['npm run bench --', suite, ...flags.filter(Boolean)].join(' ');
}

function positive(isValid) {
  return (text) => {
    if (isValid(Number(text)) && Number(text) > 0) return Number(text);
    throw new InvalidArgumentError('Give a number above zero, and a whole one for a count.');
  };
}

/** npm runs scripts in the package's folder, and daemons run in the sandbox's. */
function locate(file) {
  return file.includes('/') ? resolve(process.env.INIT_CWD ?? '', file) : file;
}
