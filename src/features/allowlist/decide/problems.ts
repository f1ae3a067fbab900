// The messages of `protect`.
import type { Config } from '../../../core/config.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { blocker, quote, warning, type Problem } from '../../../core/problem.ts';
import type { StoredAddresses } from '../addresses/stored-list.ts';
import { beyondLimit, type Limit, type LimitedResolution } from '../request/limit.ts';
import type { Request } from '../request/request.ts';
import { whyEmpty } from '../sources/explain.ts';
import { wholeFamilies } from '../vendor/list-in-force.ts';
import type { Enforcement, Obstacle } from '../vendor/output.ts';

export function nowPublic({ kind }: KubeObject): Problem {
  return warning(
    'NowPublic',
    `the ${kind} has lost its list and is open to everyone; set ${ANNOTATION.allow} to close it`,
  );
}

export function listKept({ kind }: KubeObject): Problem {
  const message = `${ANNOTATION.allow} is gone, and the ${kind}'s list stays as a hand-written one; edit or remove it by hand`;
  return warning('ListKept', message);
}

/** What stands in the list's way. Under a limit, what only may do so is refused as well. */
export function enforcementProblems<T extends KubeObject>(
  { obstacles, warnings = [] }: Enforcement<T>,
  limit: Limit | undefined,
  dialectIsOptional = false,
): Problem[] {
  const report = ({ message, noDialect, reason = 'CannotProtect' }: Obstacle): Problem =>
    (noDialect && dialectIsOptional && !limit ? warning : blocker)(limit ? 'CannotProtect' : reason, message);
  const isRefused = ({ reason }: Problem): boolean => limit !== undefined && reason === 'CannotProtect';
  return [...obstacles.map(report), ...warnings.map((each) => (isRefused(each) ? beyondLimit(each.message) : each))];
}

export function admitsWholeFamily(handWritten: StoredAddresses, limit: Limit | undefined): Problem {
  const families = wholeFamilies(handWritten).join(' and ');
  const message = `the hand-written list admits all of ${families}, so the private Namespace's list applies; narrow it, or set ${ANNOTATION.allow}`;
  return warning(limit ? 'Limited' : 'EntriesReplaced', message);
}

export function listTooLarge({ key, text }: Request): Problem {
  const message = `${key}: the list for ${quote(text)} does not fit, even merged; name fewer or wider ranges`;
  return blocker('ListTooLarge', message, 'ListTooLarge');
}

export function nobodyAllowed(
  { key, text }: Request,
  resolution: LimitedResolution,
  { denyAllRange }: Config,
): Problem {
  const remedy =
    resolution.limit && !resolution.evaluation.list.isEmpty
      ? `all that it names is outside the Namespace's ${ANNOTATION.allowAtMost}, so name something else`
      : whyEmpty(resolution);
  const cause = text === '' ? `${key} is empty or not set` : `${key}: ${quote(text)} admits nobody`;
  return warning('NobodyAllowed', `${cause}, so the list is ${denyAllRange}; ${remedy}`);
}

export function nobodyWithoutPaths({ denyAllRange }: Config): Problem {
  return warning(
    'NobodyAllowed',
    `${ANNOTATION.allowPaths} cannot be applied, so the list is ${denyAllRange}; correct it`,
  );
}
