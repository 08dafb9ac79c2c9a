// The folder and the environment of whoever submits a job. They differ between logins, so they do not tell jobs apart.
import { objectOf } from "../../engine/fields.js";
import { PROGRAM_SCHEMA, type Program } from "../agent/program.js";
import { type Schema, pick } from "../schema.js";
import { type JobRequest, checkSize } from "./job-request.js";

export type Surroundings = Pick<Program, "cwd" | "env">;

export const SURROUNDINGS_FIELDS = ["cwd", "env"] as const;
export const SURROUNDINGS_SCHEMA = pick(PROGRAM_SCHEMA, SURROUNDINGS_FIELDS) satisfies Schema<Surroundings>;

const checkSurroundings = objectOf(SURROUNDINGS_SCHEMA);

/** What the job states goes first. */
export function withSurroundings(request: JobRequest, surroundings: unknown): JobRequest {
  const { cwd, env } = checkSurroundings("surroundings", surroundings);
  const { program } = request;
  const whole = { ...request, program: { ...program, cwd: program.cwd ?? cwd, env: { ...env, ...program.env } } };
  checkSize(JSON.stringify(whole));
  return whole;
}

export function ownSurroundingsOf({ program: { cwd, env } }: JobRequest): Surroundings {
  return { ...(cwd !== undefined && { cwd }), ...(env && { env }) };
}
