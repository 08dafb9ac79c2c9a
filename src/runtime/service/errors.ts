// How a failure becomes an answer.
import { type ErrorCode, FairlotError } from "../../engine/errors.js";
import { codeOf } from "../../system/failures.js";

export const MOST_BODY_BYTES = 1024 * 1024;

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code:
      ErrorCode | "UNAUTHENTICATED" | "FORBIDDEN" | "RATE_LIMITED" | "NOT_FOUND" | "UNKNOWN_JOB" | "INTERNAL",
    message: string,
  ) {
    super(message);
  }
}

const STATUSES: Partial<Record<ErrorCode, number>> = {
  UNKNOWN_AGENT: 404,
  DUPLICATE_ID: 409,
  QUEUE_BUSY: 409,
  LIMIT_EXCEEDED: 413,
  ENGINE_FAILED: 500,
  STORAGE_FAILED: 503,
  UNAVAILABLE: 503,
};

export function stoppingError(): HttpError {
  return new HttpError(503, "UNAVAILABLE", "this server is stopping");
}

/** For a job that has passed its own checks, so that only its queue can be full. */
export function asQueueFull(error: unknown): never {
  const isFull = error instanceof FairlotError && error.code === "LIMIT_EXCEEDED";
  throw isFull ? new HttpError(429, error.code, error.message) : error;
}

export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof FairlotError) {
    if (error.code === "CLOSED") return stoppingError();
    return new HttpError(STATUSES[error.code] ?? 400, error.code, error.message);
  }
  if (codeOf(error) === "FST_ERR_CTP_BODY_TOO_LARGE") {
    return new HttpError(413, "LIMIT_EXCEEDED", `a request's body may have ${MOST_BODY_BYTES} bytes`);
  }
  // Fastify's own refusals, such as that of a path with a broken escape.
  if (error instanceof Error && "statusCode" in error && Number(error.statusCode) < 500) {
    return new HttpError(400, "INVALID_ARGUMENT", error.message);
  }
  return new HttpError(500, "INTERNAL", "the server has failed; its log has the cause");
}
