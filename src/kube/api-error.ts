import { parseJson } from '../core/json.ts';

/** An error response from the API server. `code` is the HTTP status. */
export class ApiError extends Error {
  constructor(
    readonly code: number,
    message: string,
    /** From the Retry-After header, and at most a minute. It is 0 if there is no such header. */
    readonly retryAfterMs = 0,
  ) {
    // The API server quotes the URL of a webhook that it could not call, and the path of that may hold a secret.
    super(message.replace(/(Post \\?"https:\/\/[^/"]+)\/[^"\\]*/g, '$1/...'));
  }

  static from(code: number, body: string, retryAfter: string | undefined): ApiError {
    const seconds = Math.min(Number(retryAfter) || 0, 60);
    const status = parseJson(body) as { message?: string } | null | undefined;
    const message = status?.message ?? `the API server answered ${code}: ${body.slice(0, 200).trim()}`;
    return new ApiError(code, message, seconds * 1000);
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

export function retryAfterMs(error: unknown): number {
  return error instanceof ApiError ? error.retryAfterMs : 0;
}
