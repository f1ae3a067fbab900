// AdmissionReview v1: reading the request and shaping the response.
import jsonPatch from 'fast-json-patch';
import type { Verdict } from '../core/feature.ts';
import { isRecord } from '../core/fields.ts';
import type { KubeObject } from '../core/objects.ts';
import { format, type Problem } from '../core/problem.ts';
import { Namespace } from '../kinds/index.ts';

export const API_VERSION = 'admission.k8s.io/v1';
/** The API server cuts warnings beyond this many characters in all. */
const WARNINGS_LIMIT = 4096;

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
  status?: { code: number; reason: string; message: string };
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

type Fields = Partial<Record<string, unknown>>;

function fieldsOf(value: unknown): Fields | undefined {
  return isRecord(value) ? value : undefined;
}

export function readReview(body: string): Review {
  if (body === '') throw new BadRequest('the body is empty; send an AdmissionReview');
  const { apiVersion, kind, request } = fieldsOf(parse(body)) ?? {};
  if (apiVersion !== API_VERSION || kind !== 'AdmissionReview')
    throw new BadRequest(`the body is not an AdmissionReview of ${API_VERSION}`);
  const { uid, namespace, object, oldObject, dryRun } = fieldsOf(request) ?? {};
  if (typeof uid !== 'string' || uid === '') throw new BadRequest('the AdmissionReview has no request.uid');
  return {
    uid,
    object: readObject(object, namespace, 'object'),
    previous: readObject(oldObject, namespace, 'oldObject'),
    dryRun: dryRun === true,
  };
}

function parse(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new BadRequest('the body is not JSON');
  }
}

function readObject(value: unknown, namespace: unknown, field: string): KubeObject | undefined {
  if (value == null) return undefined;
  const { apiVersion, kind, metadata } = fieldsOf(value) ?? {};
  if (typeof apiVersion !== 'string' || typeof kind !== 'string' || !fieldsOf(metadata)) {
    throw new BadRequest(`request.${field} needs apiVersion, kind and metadata`);
  }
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
  if (verdict.refusals.length > 0) {
    return {
      uid,
      allowed: false,
      status: { code: 403, reason: 'Forbidden', message: verdict.refusals.map(format).join('; ') },
      warnings,
    };
  }
  const operations = object && verdict.object ? jsonPatch.compare(object, verdict.object) : [];
  if (operations.length === 0) return { uid, allowed: true, warnings };
  return {
    uid,
    allowed: true,
    patchType: 'JSONPatch',
    patch: Buffer.from(JSON.stringify(operations)).toString('base64'),
    warnings,
  };
}

/** The answer when no decision could be made. */
export function respondToFault({ uid }: Review, failsClosed: boolean, fault: string): ReviewResponse {
  if (!failsClosed) return { uid, allowed: true };
  return {
    uid,
    allowed: false,
    status: { code: 503, reason: 'ServiceUnavailable', message: `Usher could not decide; try again: ${fault}` },
  };
}

function toWarnings(problems: readonly Problem[]): string[] {
  let room = WARNINGS_LIMIT - 100;
  const shown = problems.map(format).filter((line) => (room -= line.length) >= 0);
  return shown.length < problems.length
    ? [...shown, `${problems.length - shown.length} more warnings; see the object's Events`]
    : shown;
}
