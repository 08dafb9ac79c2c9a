// Jobs, queues and agents as the service sends them, in the words of the commands and the dashboard.
import { formatDuration, formatQuantities } from "./text.js";

/** Such as `running` for `JOB_RUNNING` or `TASK_RUNNING`. */
export function stateName(state: string): string {
  return state.replace(/^(JOB|TASK)_/, "").toLowerCase();
}

export function hasEnded({ state }: { state: string }): boolean {
  return state !== "JOB_PENDING" && state !== "JOB_RUNNING";
}

/** Without the `root.` that all have. */
export function queueName(path: string): string {
  return path.replace(/^root\./, "");
}

/** Such as `2 running, 1 pending`. */
export function formatTaskStates(counts: Readonly<Record<string, number | undefined>>): string {
  return Object.entries(counts)
    .flatMap(([state, count]) => (count ? `${count} ${stateName(state)}` : []))
    .join(", ");
}

/** What each task takes, such as `cpus:4 mem:16GiB gpus:0.5`. */
export function formatNeeds({ resources, gpuShare }: { resources: string; gpuShare?: number | undefined }): string {
  const parts = resources.split(";").map((part) => {
    const [name = "", amount] = part.split(":");
    return Number.isFinite(Number(amount)) ? formatQuantities([[name, Number(amount)]]) : part;
  });
  return [...parts, ...(gpuShare === undefined ? [] : [`gpus:${gpuShare}`])].join(" ").trim();
}

/** From the start to the end, or until now. */
export function formatSpan(from: number | undefined, to?: number): string {
  if (from === undefined) return "-";
  // Another machine's clock may be ahead.
  const seconds = Math.max(0, (to ?? Date.now()) - from) / 1000;
  return formatDuration(to === undefined ? Math.floor(seconds) : seconds);
}

/** From its first task's start. */
export function formatRunTime(job: { startedAt?: number | undefined; finishedAt?: number | undefined }): string {
  return formatSpan(job.startedAt, job.finishedAt);
}

/** Such as `gpu-1,gpu-2 +6`. */
export function formatAgents({ agents, agentCount }: { agents: readonly string[]; agentCount: number }): string {
  const named = agents.slice(0, 2);
  return `${named.join() || "-"}${agentCount > named.length ? ` +${agentCount - named.length}` : ""}`;
}

export function formatAge({ submittedAt }: { submittedAt: number }): string {
  return `${formatSpan(submittedAt)} ago`;
}

/** How an attempt ended, if it has. */
export function formatResult(attempt: { exitCode?: number | undefined; message?: string | undefined }): string {
  return attempt.message ?? (attempt.exitCode === undefined ? "" : `exit ${attempt.exitCode}`);
}

/** Parents before their children, and those by name: the order of service changes all the time. */
export function flattenQueues<Node extends { path: string; children: readonly Node[] }>(
  queue: Node,
  depth = 0,
): { queue: Node; depth: number }[] {
  const children = queue.children.toSorted((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
  return [{ queue, depth }, ...children.flatMap((child) => flattenQueues(child, depth + 1))];
}

/** As one would type it into a shell. */
export function formatCommand(words: readonly string[]): string {
  return words.map((word) => (/^[\w./:=,@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
