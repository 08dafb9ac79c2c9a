// The folder and the environment that a job takes along, as with sbatch.
import type { JobSpec } from "../../runtime/cluster/index.js";
import type { Caller } from "../../runtime/service/api.js";

/** Fairlot's own, which include the token, and what the agent or the task's shell sets. */
const LEFT_BEHIND = /^(?:FAIRLOT_.*|CUDA_VISIBLE_DEVICES|HOME|USER|LOGNAME|HOSTNAME|(?:OLD)?PWD|SHLVL|_)$/;

/** Only for a job that runs as the caller's account. A private uid could use neither, and need not see secrets. */
export function withSurroundings<Spec extends JobSpec>(spec: Spec, caller: Caller): Spec {
  if (caller.account === undefined || (spec.user ?? caller.user) !== caller.user) return spec;
  // Bash exports functions under names that are no variable's.
  const passed = Object.entries(process.env).filter(([name]) => /^[A-Za-z_]\w*$/.test(name) && !LEFT_BEHIND.test(name));
  return { ...spec, cwd: spec.cwd ?? process.cwd(), env: { ...Object.fromEntries(passed), ...spec.env } };
}
