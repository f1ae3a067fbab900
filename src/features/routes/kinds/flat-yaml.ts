// Writes a flat map as YAML. Every plan of a Service with Mappings does this, and with the `yaml` package it was the
// largest cost in routing a pod.
import { asciiJson } from '../../../core/problem.ts';

type Scalar = string | number | boolean;

/** Starts with a letter or a slash, so that it is no number, date or indicator. */
const PLAIN = /^[a-z/][-\w./]*(:\d+)?$/i;
/** YAML 1.1, which Emissary reads, reads these as booleans and null. */
const KEYWORD = /^(y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$/i;

/** The keys must be constants that need no quoting. A value that is absent is left out, and a list must not be empty. */
export function flatYaml(fields: Readonly<Record<string, Scalar | Scalar[] | undefined>>): string {
  let text = '';
  for (const [key, value] of Object.entries(fields)) {
    if (Array.isArray(value)) text += `${key}:\n${value.map((item) => `  - ${scalar(item)}\n`).join('')}`;
    else if (value !== undefined) text += `${key}: ${scalar(value)}\n`;
  }
  return text;
}

/** Whatever is not plainly text is written as JSON, which is YAML too. */
function scalar(value: Scalar): string {
  if (typeof value === 'string' && PLAIN.test(value) && !KEYWORD.test(value)) return value;
  return typeof value === 'number' ? String(value) : asciiJson(value);
}
