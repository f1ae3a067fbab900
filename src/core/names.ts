// What Kubernetes accepts as a name, and how Usher makes one that it will.
import { hash as digest } from 'node:crypto';

export const MAX_NAME_LENGTH = 63;
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const LABEL_VALUE = /^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$/;

export function isDnsLabel(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && DNS_LABEL.test(text);
}

export function isDnsName(text: string): boolean {
  return text.length <= 253 && text.split('.').every(isDnsLabel);
}

export function isServiceName(text: string): boolean {
  return isDnsLabel(text) && /^[a-z]/.test(text);
}

export function isLabelValue(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && LABEL_VALUE.test(text);
}

export function isAnnotationKey(text: string): boolean {
  const slash = text.indexOf('/');
  const name = text.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isDnsName(text.slice(0, slash)));
}

export function isPort(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= 65_535;
}

/** Ten hex digits. Generated names in clusters contain them, so the method must never change. */
export function hash(...parts: readonly string[]): string {
  return digest('sha256', JSON.stringify(parts)).slice(0, 10);
}

/** A name such as the API server makes from `generateName`. The seed stands in for its randomness. */
export function generatedName(prefix: string, seed: string): string {
  const alphabet = 'bcdfghjklmnpqrstvwxz2456789';
  const bytes = digest('sha256', prefix + seed, 'buffer').subarray(0, 5);
  return (
    prefix.slice(0, MAX_NAME_LENGTH - bytes.length) +
    [...bytes].map((byte) => alphabet[byte % alphabet.length]).join('')
  );
}

/** A DNS label of at most `maxLength` characters: as much of `text` as fits, then the suffix. */
export function suffixed(text: string, suffix: string, maxLength = MAX_NAME_LENGTH): string {
  const words = text
    .toLowerCase()
    .slice(0, maxLength - suffix.length - 1)
    .split(/[^a-z0-9]+/);
  return [...words.filter(Boolean), suffix].join('-');
}

/** `text` itself where it is a DNS label that fits; else a shortened form that a hash keeps distinct. */
export function fitLabel(text: string, maxLength = MAX_NAME_LENGTH): string {
  return text.length <= maxLength && isDnsLabel(text) ? text : suffixed(text, hash(text), maxLength);
}

export function fitServiceName(text: string): string {
  return isServiceName(text) ? text : suffixed(/^[a-z]/.test(text) ? text : `s-${text}`, hash(text));
}

export function fitDnsName(text: string): string {
  const fits = text.length <= 253 && text.split('.').every((part) => DNS_LABEL.test(part));
  return fits ? text : suffixed(text, hash(text));
}
