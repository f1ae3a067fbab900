// AdmissionReview v1: reading the request and shaping the response.
import jsonPatch from 'fast-json-patch';
import { messageOf } from '../core/errors.ts';
import type { Verdict } from '../core/feature.ts';
import { isRecord } from '../core/fields.ts';
import { parseJson } from '../core/json.ts';
import type { KubeObject } from '../core/objects.ts';
import { format, type Problem } from '../core/problem.ts';
import { Namespace } from '../kinds/index.ts';
import { hasCode } from '../kube/api-error.ts';

export const API_VERSION = 'admission.k8s.io/v1';
/** The API server cuts warnings beyond this many characters in all. */
const WARNINGS_LIMIT = 4096;

/** The API server turns `retryAfterSeconds` into the header that makes kubectl and client-go send the write again. */
const STATUSES = {
  Forbidden: { code: 403 },
  AlreadyExists: { code: 409 },
  TooManyRequests: { code: 429, details: { retryAfterSeconds: 1 } },
  ServiceUnavailable: { code: 503, details: { retryAfterSeconds: 1 } },
} as const;

export interface Review {
  uid: string;
  /** Absent for a deletion. */
  object?: KubeObject;
  previous?: KubeObject;
  /** The write will not be stored, so answering it must store nothing either. */
  dryRun?: boolean;
}

export interface ReviewResponse {
  uid: string;
  allowed: boolean;
  status?: { code: number; reason: string; message: string; details?: { retryAfterSeconds: number } };
  patchType?: 'JSONPatch';
  patch?: string;
  warnings?: string[];
  /** The API server writes these into its audit log, each key after the name of the webhook entry. */
  auditAnnotations?: Record<string, string>;
}

/** A request that is not a valid AdmissionReview. */
export class BadRequest extends Error {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function readReview(body: string): Review {
  if (body === '') throw new BadRequest('the body is empty; send an AdmissionReview');
  const parsed = parseJson(body);
  if (parsed === undefined) throw new BadRequest('the body is not JSON');
  const { apiVersion, kind, request } = fieldsOf(parsed);
  if (apiVersion !== API_VERSION || kind !== 'AdmissionReview')
    throw new BadRequest(`the body is not an AdmissionReview of ${API_VERSION}`);
  const { uid, namespace, object, oldObject, dryRun } = fieldsOf(request);
  if (typeof uid !== 'string' || uid === '') throw new BadRequest('the AdmissionReview has no request.uid');
  return {
    uid,
    object: readObject(object, namespace, 'object'),
    previous: readObject(oldObject, namespace, 'oldObject'),
    dryRun: dryRun === true,
  };
}

function readObject(value: unknown, namespace: unknown, field: string): KubeObject | undefined {
  if (value == null) return undefined;
  const { apiVersion, kind, metadata } = fieldsOf(value);
  if (typeof apiVersion !== 'string' || typeof kind !== 'string' || !isRecord(metadata))
    throw new BadRequest(`request.${field} needs apiVersion, kind and metadata`);
  const object = value as KubeObject;
  // The request for a Namespace has that Namespace's own name as its namespace.
  if (typeof namespace === 'string' && namespace !== '' && !Namespace.is(object))
    object.metadata.namespace ??= namespace;
  return object;
}

export function respond(
  { uid, object }: Review,
  verdict: Pick<Verdict, 'refusals' | 'warnings'> & { object?: KubeObject },
): ReviewResponse {
  const warnings = verdict.warnings.length > 0 ? toWarnings(verdict.warnings) : undefined;
  const reasons = verdict.refusals.map(({ status = 'Forbidden' as const }) => status);
  const reason = reasons.includes('Forbidden') ? 'Forbidden' : reasons[0];
  if (reason) return { ...refusal(uid, reason, verdict.refusals.map(format).join('; ')), warnings };
  const operations = object && verdict.object ? jsonPatch.compare(object, verdict.object) : [];
  if (operations.length === 0) return { uid, allowed: true, warnings };
  const patch = Buffer.from(JSON.stringify(operations)).toString('base64');
  return { uid, allowed: true, patchType: 'JSONPatch', patch, warnings };
}

/** The answer when no decision could be made. */
export function respondToFault({ uid }: Review, failsClosed: boolean, error: unknown): ReviewResponse {
  if (!failsClosed) return { uid, allowed: true };
  const reason = hasCode(error, 429) ? 'TooManyRequests' : 'ServiceUnavailable';
  return refusal(uid, reason, `Usher could not decide; try again: ${messageOf(error)}`);
}

function refusal(uid: string, reason: keyof typeof STATUSES, message: string): ReviewResponse {
  return { uid, allowed: false, status: { ...STATUSES[reason], reason, message } };
}

function toWarnings(problems: readonly Problem[]): string[] {
  let room = WARNINGS_LIMIT - 100;
  const shown = problems.map(format).filter((line) => (room -= line.length) >= 0);
  return shown.length < problems.length
    ? [...shown, `${problems.length - shown.length} more warnings; see the object's Events`]
    : shown;
}
