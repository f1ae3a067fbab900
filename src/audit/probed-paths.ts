// Which paths of an object the probe tries, and which of its results belong to each.
import { grouped } from '../core/maps.ts';
import type { Exposure } from '../exposure/exposure.ts';
import type { PathInspection } from '../features/allowlist/index.ts';
import { OpenShiftRoute } from '../kinds/index.ts';
import { requestsFor, type ProbeRequest, type Via } from './probe/requests.ts';
import { verdictOf, type ProbeVerdict } from './probe/results.ts';
import type { AuditedObject } from './report.ts';

/** The requests for the object's protected paths. OpenShift's router has no status for a client that it refuses. */
export function requestsForObject({ object, inspection }: AuditedObject, via?: Via): ProbeRequest[] {
  const requests = requestsFor(inspection.paths.filter(isProbed).map(exposureOf), via);
  return OpenShiftRoute.is(object) ? requests.map((request) => ({ ...request, refusesByReset: true })) : requests;
}

/** Adds the verdict to the row, and to each path the result of its own requests. */
export function addProbe({ inspection, row }: AuditedObject, verdict: ProbeVerdict, via?: Via): void {
  Object.assign(row, verdict);
  const byUrl = grouped(verdict.probes.map((result) => [result.url, result] as const));
  for (const [i, path] of inspection.paths.entries()) {
    const [pathRow, requests] = [row.paths[i], isProbed(path) ? requestsFor([exposureOf(path)], via) : []];
    if (pathRow && requests.length > 0)
      pathRow.probe = verdictOf(requests.flatMap(({ url }) => byUrl.get(url) ?? [])).probe;
  }
}

function isProbed({ state }: PathInspection): boolean {
  return state === 'protected';
}

function exposureOf({ hosts, entryPoints, rule }: PathInspection): Exposure {
  return { hosts, entryPoints, rules: () => [rule] };
}
