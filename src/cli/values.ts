// Readers for the values of flags. Each throws an error that says what would be right.
import { InvalidArgumentError } from 'commander';
import { FEATURE_NAMES, type Config, type FeatureName } from '../core/config.ts';
import { commaList } from '../core/metadata.ts';
import { isAnnotationKey, isDnsLabel, isDnsName, isLabelValue } from '../core/names.ts';
import type { Strings } from '../core/objects.ts';
import { quote } from '../core/problem.ts';
import { durationMs } from '../core/time.ts';
import { definitionOf, readEntry, readExpiry } from '../features/allowlist/index.ts';
import { isGateway } from '../features/routes/index.ts';
import { SERVICE_TYPES } from '../features/shared/service-spec.ts';

export interface BindAddress {
  /** Absent for every interface. */
  host?: string;
  port: number;
}

function expect(condition: unknown, what: string): asserts condition {
  if (!condition) throw new InvalidArgumentError(`Use ${what}.`);
}

/** For a flag that takes a list with commas, and may be repeated. An empty value is an error, not an empty list. */
export function several(read: (text: string) => string): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => [...earlier, ...(commaList(text).length > 0 ? commaList(text) : [text]).map(read)];
}

export function boolean(text: string): boolean {
  expect(/^(true|false|1|0)$/i.test(text), 'true or false');
  return /^(true|1)$/i.test(text);
}

/** Milliseconds, from Go's notation. */
export function duration(text: string): number {
  expect(/^(0|(\d+(\.\d+)?(ms|s|m|h))+)$/.test(text), 'a duration such as 500ms, 5s or 1m30s');
  const ms = durationMs(text);
  expect(ms <= 86_400_000, 'at most 24h');
  return ms;
}

export function seconds(text: string): number {
  expect(duration(text) >= 1000, 'at least 1s');
  return duration(text);
}

export function countUpTo(max: number): (text: string) => number {
  return (text) => {
    expect(/^[1-9]\d*$/.test(text) && Number(text) <= max, `a whole number from 1 to ${max}`);
    return Number(text);
  };
}

/** `false` for `0`, which switches the server off, as in controller-runtime. */
export function optionalBindAddress(text: string): BindAddress | false {
  return text !== '0' && bindAddress(text);
}

export function bindAddress(text: string): BindAddress {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))?:(\d{1,5})$/.exec(text) ?? [];
  expect(Number(port) <= 65_535, 'host:port or :port');
  return { host: bracketed ?? plain, port: Number(port) };
}

export function features(text: string): ReadonlySet<FeatureName> {
  const names = commaList(text);
  expect(
    names.length > 0 && names.every((name) => FEATURE_NAMES.includes(name as FeatureName)),
    `one or more of ${FEATURE_NAMES.join(', ')}`,
  );
  return new Set(names as FeatureName[]);
}

export function oneOf(choices: readonly string[]): (text: string) => string {
  return (text) => {
    expect(choices.includes(text), `one of ${choices.join(', ')}`);
    return text;
  };
}

export function dnsLabel(text: string): string {
  expect(isDnsLabel(text), 'up to 63 lower-case letters, digits and dashes');
  return text;
}

export function dnsName(text: string): string {
  expect(isDnsName(text), 'lower-case letters, digits, dashes and dots');
  return text;
}

export function dnsLabels(text: string): string[] {
  return commaList(text).map(dnsLabel);
}

/** Its names are looked up later, since providers come and go. */
export function request(text: string): string {
  const { terms, invalid } = definitionOf(text, 'request');
  const example = 'providers and addresses, such as "office, 198.51.100.0/24"';
  expect(invalid.length === 0, `${example}, and not ${quote(invalid[0] ?? '')}`);
  expect(terms.some(({ isException }) => !isException) && !/^(true|false|-.*)$/i.test(text), example);
  return text;
}

export function serviceTypes(text: string): string[] {
  return commaList(text).map(oneOf(SERVICE_TYPES));
}

export function gateways(text: string): string {
  expect(commaList(text).every(isGateway), 'name or namespace/name, separated by commas');
  return text;
}

/** By address family, in the order given. */
export function denyAllRanges(text: string): Partial<Config['denyAllRanges']> {
  const ranges = commaList(text).map(denyAllRange);
  const byFamily = Object.fromEntries(ranges.map((range) => [range.includes(':') ? 'IPv6' : 'IPv4', range]));
  expect(
    ranges.length > 0 && Object.keys(byFamily).length === ranges.length,
    'one CIDR, or one for each address family',
  );
  return byFamily;
}

/** Usher recognizes its own objects by these labels, and Kubernetes finds a Service's EndpointSlices by them. */
const RESERVED_LABELS =
  /^(kube-usher\.io\/|endpointslice\.kubernetes\.io\/|(synth|app\.kubernetes\.io\/managed-by|kubernetes\.io\/service-name)$)/;

export function labels(text: string): Strings {
  const pairs = commaList(text).map((pair) => {
    const [key = '', value, ...extra] = pair.split('=').map((part) => part.trim());
    expect(
      value !== undefined && extra.length === 0 && isAnnotationKey(key) && isLabelValue(value),
      'valid labels, such as team=platform,tier=edge',
    );
    expect(!RESERVED_LABELS.test(key), `another key than ${key}, which Usher sets itself`);
    return [key, value] as const;
  });
  return Object.fromEntries(pairs);
}

function denyAllRange(text: string): string {
  const { cidrs: [cidr, ...more] = [], hostBitsSet } = readEntry(text) ?? {};
  expect(
    cidr && more.length === 0 && !hostBitsSet && !cidr.text.endsWith('/0'),
    'one CIDR that no client has, such as 192.0.2.0/32',
  );
  return cidr.text;
}

/** Milliseconds since 1970. A bare date is the start of that day in UTC. */
export function time(text: string): number {
  const moment = readExpiry(text.includes('T') ? text : `${text}T00:00Z`);
  expect(moment !== undefined, 'a date, or a time with its zone, such as 2027-01-31T18:00Z');
  return moment;
}
