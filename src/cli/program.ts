// The commands and their flags. Each command's code is loaded only when it runs.
import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { auditOnlyFlags } from './audit-flags.ts';
import { clusterFlags, configFlags, flag, ignoredZapFlags, toggle } from './flags.ts';
import { HELP_NOTES, SUMMARIES } from './help.ts';
import { revocationEnd, subjectToRevoke } from './revoke-arguments.ts';
import { UsageError } from './usage-error.ts';
import * as value from './values.ts';

/** Resolves to the exit status, or to nothing for 0. */
type Action = (flags: never, argument: never) => Promise<unknown>;
type Name = keyof typeof SUMMARIES;

export function createProgram(): Command {
  const program = new Command('usher')
    .description('Decides who may reach a Kubernetes workload, and builds the way to it.')
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(usageLine(text)) });

  // A command's module exports a function of the command's name.
  const add = <N extends Name>(name: N, options: Option[], load: () => Promise<Record<N, Action>>): Command => {
    const command = program.command(name).description(SUMMARIES[name]);
    for (const option of options) command.addOption(option);
    for (const note of HELP_NOTES[name] ?? []) command.addHelpText('after', `\n${note}`);
    const flagTexts = textsOf(command);
    return command.action(async () => {
      const action: Action = (await load())[name];
      try {
        const status = await action({ ...flagsOf(command), flagTexts } as never, command.processedArgs[0] as never);
        if (typeof status === 'number') process.exitCode = status;
      } catch (error) {
        if (error instanceof UsageError) command.error(error.message);
        throw error;
      }
    });
  };

  add('run', runFlags(), () => import('./run.ts'));
  add('render', renderFlags(), () => import('./render.ts'));
  add('audit', [...auditOnlyFlags(), nowFlag(), ...clusterFlags(), ...configFlags()], () => import('./audit.ts'));
  const revoke = add('revoke', revokeFlags(), () => import('./revoke.ts'));
  revoke.argument('<address>', "an address, a CIDR, an IPv4 range a-b, or a provider's name", subjectToRevoke);
  add('adopt', adoptFlags(), () => import('./adopt.ts'));
  add('eject', ejectFlags(), () => import('./eject.ts'));
  add('certs', certsFlags(), () => import('./certs.ts'));
  add('demo', demoFlags(), () => import('./demo.ts'));
  return program;
}

function usageLine(error: string): string {
  const message = error.replace(/^error: /, '').trim();
  return `usher: ${message.replaceAll('\n', ' ')} (see --help)\n`;
}

/** The values of a command's flags, and under `givenFlags` the names of those that are not defaults. */
function flagsOf(command: Command): object {
  const values = Object.entries(command.opts()).filter(([, each]) => each !== '');
  const given = values.map(([name]) => name).filter((name) => command.getOptionValueSource(name) !== 'default');
  return { ...Object.fromEntries(values), givenFlags: new Set(given) };
}

/** Fills as the command is parsed: the text that the command line or the environment gives each flag, by its name. */
function textsOf(command: Command): ReadonlyMap<string, string> {
  const texts = new Map<string, string>();
  for (const option of command.options)
    for (const event of ['option', 'optionEnv'])
      command.on(`${event}:${option.name()}`, (text?: string) => texts.set(option.name(), text ?? 'true'));
  return texts;
}

function runFlags(): Option[] {
  return [
    ...clusterFlags(),
    flag('--webhook-bind-address <address>', 'where to serve the webhook', value.bindAddress, ':9443'),
    flag('--webhook-cert-path <folder>', 'the folder with tls.crt and tls.key', String, 'certs'),
    flag('--webhook-client-ca <file>', 'serve only clients with a certificate from an authority in this PEM file'),
    flag(
      '--metrics-bind-address <address>',
      'where to serve /metrics; 0 for nowhere',
      value.optionalBindAddress,
      ':8080',
    ),
    flag(
      '--health-probe-bind-address <address>',
      'where to serve /healthz and /readyz; 0 for nowhere',
      value.optionalBindAddress,
      ':8081',
    ),
    toggle('--leader-elect', 'reconcile only while holding the Lease'),
    flag('--shutdown-delay <duration>', 'how long to go on serving after SIGTERM', value.duration, '5s'),
    flag(
      '--watch-timeout <duration>',
      'how often to renew each watch, which finds a silent connection',
      value.seconds,
      '30s',
    ),
    flag(
      '--log-level <level>',
      'the least level to log',
      value.oneOf(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']),
      'info',
    ),
    ...ignoredZapFlags(),
    ...configFlags(),
  ];
}

function ejectFlags(): Option[] {
  return [
    ...renderFlags().filter(({ long }) => long !== '--output' && long !== '--strict'),
    new Option('--local', 'read only the files, and not the cluster'),
    ...clusterFlags(),
  ];
}

function renderFlags(): Option[] {
  return [
    new Option('-f, --filename <file...>', 'a file, a folder, or - for standard input').makeOptionMandatory(),
    new Option('-o, --output <format>', 'the output format').choices(['yaml', 'json']).default('yaml'),
    new Option('--strict', 'exit with 1 on any warning'),
    new Option('--default-namespace <name>', 'the namespace of objects that name none')
      .argParser(value.dnsLabel)
      .default('default'),
    nowFlag(),
    ...configFlags(),
  ];
}

function nowFlag(): Option {
  return new Option('--now <time>', 'the time by which to judge entries with until').argParser(value.time);
}

function revokeFlags(): Option[] {
  return [
    new Option('--reason <text>', 'why, as a comment beside the entry'),
    new Option('--until <time>', 'when the revocation ends, or a duration such as 8h (default: never)').argParser(
      revocationEnd,
    ),
    new Option('--undo', 'take the revocation back').conflicts(['reason', 'until']),
    new Option('--dry-run', 'show what would change, and store nothing'),
    new Option('--timeout <duration>', 'how long to wait').argParser(value.duration).default(60_000, '1m'),
    ...clusterFlags(),
    ...configFlags(),
  ];
}

function adoptFlags(): Option[] {
  return [
    new Option('-f, --filename <file...>', 'read files, folders or - instead of the cluster'),
    new Option('--default-namespace <name>', 'the namespace of manifests that name none').argParser(value.dnsLabel),
    new Option('--only-namespace <names>', 'adopt only the lists in these namespaces').argParser(
      value.several(value.dnsLabel),
    ),
    new Option('--no-new-providers', 'spell out entries that recur, and leave the providers as they are'),
    ...clusterFlags(),
    ...configFlags(),
  ];
}

function certsFlags(): Option[] {
  return [
    new Option('--out <folder>', 'where to write the files').makeOptionMandatory(),
    new Option('--host <name...>', 'the names or addresses to certify').makeOptionMandatory(),
    new Option('--days <number>', 'how long the certificates are valid').argParser(value.countUpTo(9999)),
    new Option('--force', 'replace files that are there'),
  ];
}

function demoFlags(): Option[] {
  return [new Option('--keep', 'leave the control plane up until Ctrl-C, and print its kubeconfig')];
}
