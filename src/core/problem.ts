/** Why something is reported. These are the reasons of Events and a label of a metric, so they never change. */
export const REASONS = [
  'AmbiguousClass',
  'CannotProtect',
  'CheckAllowedClients',
  'CopyNotAllowed',
  'DialectMismatch',
  'EntriesReplaced',
  'EntryExpired',
  'FeedFailed',
  'FieldContested',
  'HostBitsSet',
  'HostNotAllowed',
  'HostShared',
  'InvalidApp',
  'InvalidCopy',
  'InvalidId',
  'InvalidPaths',
  'InvalidRange',
  'InvalidRoute',
  'InvalidServiceType',
  'Limited',
  'ListKept',
  'ListTooLarge',
  'ListsChanged',
  'MissingApi',
  'NameConflict',
  'NoPort',
  'NobodyAllowed',
  'NodePortBypass',
  'NotEnforced',
  'NotProtected',
  'NothingToProtect',
  'NowPublic',
  'ProviderShadowed',
  'RevokedEntryKept',
  'RouteConflict',
  'RouteNotAccepted',
  'TryAgain',
  'UnknownBackend',
  'UnknownKey',
  'UnknownProvider',
  'WriteFailed',
] as const;

export type Reason = (typeof REASONS)[number];

export interface Problem {
  reason: Reason;
  /** Names the key, the value and the remedy. */
  message: string;
  /**
   * Set where admission refuses the write that introduces the problem. Two problems with the same value are the same
   * one, so a write is let through if the old object had it too.
   */
  blocks?: string;
  /** The remedy suits only a write that is otherwise in order, so any other refusal takes this one's place. */
  isLastResort?: boolean;
  /** Set where the code that reads the problem has to know which annotation it is about. */
  key?: string;
  /** The reason that the API server gives its client for the refusal. Default: `Forbidden`. */
  status?: 'AlreadyExists' | 'TooManyRequests';
}

export function warning(reason: Reason, message: string): Problem {
  return { reason, message };
}

export function blocker(reason: Reason, message: string, identity = message): Problem {
  return { reason, message, blocks: identity };
}

/** Refuses a write that will be admitted once Usher has caught up. Clients send it again by themselves. */
export function retryLater(message: string): Problem {
  return { ...blocker('TryAgain', message), status: 'TooManyRequests' };
}

export function format({ reason, message }: Problem): string {
  return `${reason}: ${message}`;
}

/** Of two problems that read the same, one that blocks is kept. */
export function distinct(problems: readonly Problem[]): readonly Problem[] {
  if (problems.length < 2) return problems;
  const blocking = problems.filter(({ blocks }) => blocks !== undefined);
  return [...new Map([...problems, ...blocking].map((problem) => [format(problem), problem])).values()];
}

/** A user's value, made safe for one line of a message. The API server drops a warning with a control character. */
export function quote(value: string): string {
  return asciiJson(value.length > 80 ? `${value.slice(0, 77)}...` : value);
}

/** JSON in printable ASCII. */
export function asciiJson(value: string | boolean): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The first few items, and how many more there are. */
export function sample(items: readonly string[], max = 5): string {
  const rest = items.length > max ? ` and ${items.length - max} more` : '';
  return items.slice(0, max).join(', ') + rest;
}
