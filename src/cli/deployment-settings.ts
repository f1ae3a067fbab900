// Reads the flags of `usher run` out of its Deployment, as the kubelet and the program would.
import { Command, Option } from 'commander';
import { configFlags, type ConfigFlags } from './flags.ts';

interface Container {
  name: string;
  command?: string[];
  args?: string[];
  env?: { name: string; value?: string; valueFrom?: { fieldRef?: { fieldPath: string } } }[];
  envFrom?: object[];
}

export interface UsherDeployment {
  metadata: { namespace: string; name: string };
  spec: { template: { spec: { containers: Container[] } } };
}

export interface DeploymentSettings {
  settings: Partial<ConfigFlags>;
  /** Names each setting whose value is kept elsewhere, or is not valid for this version. */
  unread: string[];
}

/** By name. The value is undefined where it comes from a Secret or a ConfigMap. */
type Variables = ReadonlyMap<string, string | undefined>;

export function settingsOf({ metadata, spec }: UsherDeployment): DeploymentSettings {
  const { containers } = spec.template.spec;
  const container = containers.find(({ name }) => name === 'usher') ?? containers[0];
  const variables = variablesOf(container, metadata.namespace);
  const options = configFlags();
  const args = [...(container?.command ?? []), ...(container?.args ?? [])].map((arg) => expand(arg, variables));
  const fromArgs = textsOf(options, args);

  const settings: Record<string, unknown> = {};
  const unread = container?.envFrom?.length ? ["the variables in the Deployment's envFrom"] : [];
  for (const option of options) {
    const variable = option.envVar ?? '';
    const text = fromArgs[option.attributeName()] ?? variables.get(variable);
    if (text === undefined && variables.has(variable))
      unread.push(`${variable}, which the Deployment has by valueFrom`);
    if (!text) continue;
    try {
      settings[option.attributeName()] = option.parseArg?.<unknown>(text, undefined);
    } catch {
      unread.push(`the Deployment's --${option.name()}=${JSON.stringify(text)}`);
    }
  }
  return { settings, unread };
}

function variablesOf(container: Container | undefined, namespace: string): Variables {
  const variables = new Map<string, string | undefined>();
  for (const { name, value = '', valueFrom } of container?.env ?? []) {
    if (!valueFrom) variables.set(name, expand(value, variables));
    else variables.set(name, valueFrom.fieldRef?.fieldPath === 'metadata.namespace' ? namespace : undefined);
  }
  return variables;
}

/** Replaces `$(NAME)`, and leaves a reference to an unknown variable as it is. */
function expand(text: string, variables: Variables): string {
  return text.replace(/\$\$|\$\(([^)]+)\)/g, (match, name?: string) => (name ? (variables.get(name) ?? match) : '$'));
}

/** The text that the arguments give each option. Other arguments are skipped, and this process's environment is not read. */
function textsOf(options: readonly Option[], args: string[]): Record<string, string | undefined> {
  const command = new Command().exitOverride().configureOutput({ outputError: () => undefined });
  for (const { flags } of options) command.addOption(new Option(flags).preset('true'));
  command.parseOptions(args);
  return command.opts();
}
