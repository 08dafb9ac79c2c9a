/** Why a call, or one operation of `accept`, was refused. Codes are stable; later releases may add more. */
export type ErrorCode =
  | "INVALID_ARGUMENT"
  | "INVALID_RESOURCES"
  | "INVALID_ROLE"
  | "INVALID_QUOTA"
  | "INVALID_QUEUE"
  | "INVALID_CONFIGURATION"
  | "INVALID_SNAPSHOT"
  | "INVALID_FILE"
  | "UNKNOWN_AGENT"
  | "UNKNOWN_FRAMEWORK"
  | "UNKNOWN_APPLICATION"
  | "UNKNOWN_QUEUE"
  | "QUEUE_STOPPED"
  | "QUEUE_BUSY"
  | "DUPLICATE_ID"
  | "INSUFFICIENT_RESOURCES"
  | "STALE_OFFER"
  | "VOLUME_IN_USE"
  | "LIMIT_EXCEEDED"
  | "UNSUPPORTED"
  | "ISOLATION_UNAVAILABLE"
  | "PERF_UNAVAILABLE"
  | "WORK_DIR_IN_USE"
  | "STORAGE_FAILED"
  | "UNAVAILABLE"
  | "CLOSED"
  | "ENGINE_FAILED";

/** A refused call. It changed nothing, and unless the engine is closed or has failed, later calls go on. */
export class FairlotError extends Error {
  override readonly name = "FairlotError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}
