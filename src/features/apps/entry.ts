// Reads and validates the entries of an app config's `spec.services`.
import { refOf } from '../../core/metadata.ts';
import { fitDnsName, fitServiceName, isDnsLabel, isLabelValue, isPort } from '../../core/names.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { AppConfig, AppService } from '../../kinds/index.ts';

/**
 * Entries past this number get no new objects, because every change to one entry's object plans all the entries again.
 */
const MAX_ENTRIES = 500;

export interface Entry {
  /** Such as `spec.services[web]`, for messages. */
  fieldPath: string;
  serviceName: string;
  policyName: string;
  source: AppService;
  /** Undefined if the entry is invalid. Its Service and its Ingress rule then stay as they are. */
  backend?: Backend;
  isOverMaximum: boolean;
  problems: Problem[];
}

export interface Backend {
  app: string;
  protocol: string;
  port: number;
  targetPort: number;
}

export interface AllowedClient {
  namespace?: string;
  app: string;
}

/** Of entries with one name the first counts. The CRD refuses the others, but an object may be older than the CRD. */
export function readEntries(appConfig: AppConfig): Entry[] {
  const entries = new Map<string, Entry>();
  for (const source of appConfig.spec?.services ?? []) {
    const { name = '' } = source;
    const first = entries.get(name);
    if (first) first.problems.push(warning('InvalidApp', `${first.fieldPath}.name is used twice; rename one entry`));
    else entries.set(name, readEntry(refOf(appConfig).name, source, entries.size));
  }
  return [...entries.values()];
}

function readEntry(configName: string, source: AppService, position: number): Entry {
  const { name = '' } = source;
  const fieldPath = `spec.services[${quote(name)}]`;
  const isOverMaximum = position >= MAX_ENTRIES;
  const tooMany = `name: this entry and all after it are left as they are, since an app config takes at most ${MAX_ENTRIES}; split the config`;
  const backend = isOverMaximum ? tooMany : backendOf(source);
  return {
    fieldPath,
    serviceName: fitServiceName(`${configName}-${name}`),
    policyName: fitDnsName(`${configName}-service--${name}`),
    source,
    backend: typeof backend === 'string' ? undefined : backend,
    isOverMaximum,
    problems:
      typeof backend === 'string' && position <= MAX_ENTRIES ? [warning('InvalidApp', `${fieldPath}.${backend}`)] : [],
  };
}

/** Returns the backend, or a message that says what is wrong with it. */
function backendOf(source: AppService): Backend | string {
  const { name, deploymentApp: app, deploymentPort, servicePort } = source;
  const protocol = source.deploymentPortProtocol || 'TCP';
  if (!name) return 'name is not set; name the entry';
  if (!app || !isLabelValue(app))
    return `deploymentApp: ${quote(app ?? '')} is not a valid label value; write the pods' app label`;
  if (!isPort(servicePort)) return `servicePort: ${String(servicePort)} is not a valid port; write 1 to 65535`;
  if (!isPort(deploymentPort)) return `deploymentPort: ${String(deploymentPort)} is not a valid port; write 1 to 65535`;
  if (!['TCP', 'UDP', 'SCTP'].includes(protocol))
    return `deploymentPortProtocol: ${quote(protocol)} is not a valid protocol; write TCP, UDP or SCTP`;
  return { app, protocol, port: servicePort, targetPort: deploymentPort };
}

/** Reads `app` or `namespace/app`. */
export function readClient(text: string): AllowedClient | undefined {
  const slash = text.indexOf('/');
  const client = { namespace: slash < 0 ? undefined : text.slice(0, slash), app: text.slice(slash + 1) };
  const isValid =
    client.app !== '' && isLabelValue(client.app) && (client.namespace === undefined || isDnsLabel(client.namespace));
  return isValid ? client : undefined;
}
