// What an answer proves. Only a refusal counts for a list, and whatever is in doubt never does.

export const PROBE_RESULTS = ['refused', 'answered', 'unreachable'] as const;
export type ProbeResult = (typeof PROBE_RESULTS)[number];

export interface RequestResult {
  result: ProbeResult;
  /** The status, or why there is none. */
  detail: string;
}

export interface ProbeVerdict {
  /** `answered` if any request was, else `unreachable` if any was, else `refused`. */
  probe: ProbeResult;
  probes: (RequestResult & { url: string })[];
}

export interface Answer {
  status: number;
  location?: string;
  grpcStatus?: string;
}

const GRPC_PERMISSION_DENIED = '7';

export function resultOf(url: URL, { status, location, grpcStatus }: Answer): RequestResult {
  if (status === 403) return { result: 'refused', detail: '403' };
  if (grpcStatus === GRPC_PERMISSION_DENIED) return { result: 'refused', detail: 'gRPC PERMISSION_DENIED' };
  if (status === 421) return unreachable('421, this server does not serve the host');
  if (status >= 300 && status < 400 && isUpgrade(url, location))
    return unreachable(`${status} to HTTPS, which proxies send before they check a list; probe the HTTPS port`);
  return { result: 'answered', detail: `${status}${remarkOn(status)}` };
}

export function unreachable(detail: string): RequestResult {
  return { result: 'unreachable', detail };
}

export function verdictOf(probes: ProbeVerdict['probes']): ProbeVerdict {
  const has = (wanted: ProbeResult): boolean => probes.some(({ result }) => result === wanted);
  return {
    probe: has('answered') ? 'answered' : has('unreachable') || !has('refused') ? 'unreachable' : 'refused',
    probes,
  };
}

/** Whether a plain request is sent to the same host and path with TLS. A backend's redirect to its login page is not. */
function isUpgrade(url: URL, location = ''): boolean {
  if (url.protocol !== 'http:' || !URL.canParse(location)) return false;
  const target = new URL(location);
  return target.protocol === 'https:' && target.hostname === url.hostname && target.pathname === url.pathname;
}

function remarkOn(status: number): string {
  if (status === 401) return ', a login and not the list';
  if (status === 404) return ', from the backend or from a proxy that lacks the route';
  if (status >= 500) return ', an error and not a refusal';
  return status >= 300 && status < 400 ? ', a redirect that was not followed' : '';
}
