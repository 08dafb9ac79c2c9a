/**
 * - `absent`: the request reached no server.
 * - `unsure`: it may or may not have had its effect, as after a broken connection or a 503.
 * - `unfit`: the server cannot be used, as with a certificate that is not trusted.
 * - `refused`: the service has said no, and any of its servers would.
 */
export type FailureKind = "absent" | "unsure" | "unfit" | "refused";

export class RemoteError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
  ) {
    super(message);
  }
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): error is RemoteError {
  return error instanceof RemoteError && (error.kind === "absent" || error.kind === "unsure");
}
