import type { JobRecord, StoredChange } from "./records.js";

/** A job as if it had been submitted so. The stored submission stays as it is, so that it can be repeated. */
export function withChange(record: JobRecord, { token, queue, priority, timeoutSeconds }: StoredChange): JobRecord {
  if (token !== record.token) return record;
  const { request } = record;
  return { ...record, queue, request: { ...request, priority, program: { ...request.program, timeoutSeconds } } };
}
