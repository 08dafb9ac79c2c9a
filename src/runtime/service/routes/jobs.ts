import { isAbsolute } from "node:path";
import { checkChoice, mismatch, show } from "../../../engine/checks.js";
import type { OpenCluster } from "../../cluster/cluster.js";
import { type JobRequest, checkJob } from "../../cluster/job-request.js";
import type { JobSpec } from "../../cluster/job-spec.js";
import { withSurroundings } from "../../cluster/surroundings.js";
import type { Job } from "../../cluster/types.js";
import { FairlotError } from "../../../engine/errors.js";
import * as api from "../api.js";
import { actorOf, actsFor, checkOwner, forbidden } from "../auth.js";
import type { App, Context } from "../context.js";
import { withMemory } from "../default-memory.js";
import { HttpError, asQueueFull } from "../errors.js";
import { checkPathSafe } from "../ids.js";
import { checkQueueAccess } from "../queue-guard.js";
import { searchFor } from "../job-search.js";
import { jobView, summaryOf } from "../views.js";
import { ifInTime, withWaits } from "../wait-reasons.js";

const STATE_NAMES = ["pending", "running", "finished", "failed", "killed"];

export async function jobOf(cluster: OpenCluster, id: string): Promise<Job> {
  const job = await cluster.findJob(id);
  if (!job) throw new HttpError(404, "UNKNOWN_JOB", `there is no job ${show(id)}`);
  return job;
}

export function addJobRoutes(app: App, { cluster, jobWaiters, longRequests, owners, log }: Context): void {
  /** Of two submissions of one job that overlap, only one is told that it is new. */
  const announced = new WeakSet<Job>();

  app.post(
    "/v1/jobs",
    {
      schema: {
        operationId: "submitJob",
        summary: "Submit a job",
        description: "It answers once the job is stored: 201, or 200 if the same job was there under its id.",
        body: api.jobSpec,
        response: { 200: api.submitted, 201: api.submitted },
      },
    },
    async (request, reply) => {
      const spec = request.body;
      const { checked, surrounded } = checkSubmission(spec, request.caller, cluster);
      const owner = await owners.ownerFor(request.caller, checked.user);
      const [known, startedAt] = [spec.id === undefined ? undefined : cluster.job(spec.id), Date.now()];
      const job = await cluster.submitChecked(checked, { owner, surrounded }).catch(asQueueFull);
      // An older one came through another server, whose write had yet to show here.
      const isNew = spec.id === undefined || (job !== known && job.submittedAt >= startedAt && !announced.has(job));
      announced.add(job);
      const { id: jobId, user, queue, count } = job;
      if (isNew) log.info({ jobId, user, queue, count, ...actorOf(request) }, "job submitted");
      return reply.code(isNew ? 201 : 200).send({ ...jobView(job, request.caller), existed: !isNew });
    },
  );

  app.post(
    "/v1/jobs/dry-run",
    {
      schema: {
        operationId: "dryRunJob",
        summary: "When a job would start, without submitting it",
        description: "It is refused as its submission would be, and nothing is stored.",
        body: api.jobSpec,
        response: { 200: api.dryRunResult },
      },
    },
    async ({ body, caller }): Promise<api.DryRunResult> => {
      const { checked, surrounded } = checkSubmission(body, caller, cluster);
      owners.checkMaySubmit(caller);
      return cluster.dryRun(checked, { surrounded }).catch(asQueueFull);
    },
  );

  app.get(
    "/v1/jobs",
    {
      schema: {
        operationId: "listJobs",
        summary: "List jobs, newest first",
        querystring: api.jobsQuery,
        response: { 200: api.jobList },
      },
    },
    async ({ query, caller }): Promise<api.JobList> => {
      const matching = cluster.jobs().filter(filterOf(query)).filter(searchFor(query.search));
      const end = Math.max(0, matching.length - query.offset);
      const page = matching.slice(Math.max(0, end - query.limit), end).reverse();
      const jobs = page.map((job) => summaryOf(job, caller));
      return { jobs: await withWaits(cluster, jobs, query), total: matching.length };
    },
  );

  app.get(
    "/v1/jobs/:id",
    {
      schema: {
        operationId: "getJob",
        summary: "A job with its tasks",
        params: api.idParams,
        querystring: api.jobQuery,
        response: { 200: api.job },
      },
    },
    async ({ params, query, caller }, reply): Promise<api.JobView> => {
      const job = await jobOf(cluster, params.id);
      if (query.waitSeconds > 0) await jobWaiters.wait(job, query.waitSeconds, longRequests.add(reply.raw));
      return jobView(job, caller);
    },
  );

  app.post(
    "/v1/jobs/:id/kill",
    {
      schema: {
        operationId: "killJob",
        summary: "Kill a job",
        description: "For its owner and administrators. It answers once the request is stored.",
        params: api.idParams,
        querystring: api.killQuery,
        response: { 202: api.job },
      },
    },
    async (request, reply) => {
      const job = await jobOf(cluster, request.params.id);
      checkOwner(request.caller, job, "kill this job");
      await cluster.requestKill(job.id, request.query.now === "true");
      log.info({ jobId: job.id, ...actorOf(request) }, "kill requested");
      return reply.code(202).send(jobView(job, request.caller));
    },
  );

  app.get(
    "/v1/jobs/:id/why",
    {
      schema: {
        operationId: "explainJob",
        summary: "Why a job's tasks wait",
        params: api.idParams,
        querystring: api.whyQuery,
        response: { 200: api.why },
      },
    },
    async ({ params, query }): Promise<api.Why> => {
      const job = await jobOf(cluster, params.id);
      const foreseen = query.forecast === "true" ? ifInTime(job.forecast()) : undefined;
      const [reasons, forecast] = await Promise.all([job.explain(), foreseen]);
      return { state: job.state, reasons, forecast };
    },
  );
}

function checkSubmission(
  { surroundings, ...spec }: api.Submission,
  caller: api.Caller,
  cluster: OpenCluster,
): { checked: JobRequest; surrounded: JobRequest | undefined } {
  const checked = checkSpec(spec, caller, cluster);
  checkAbsolute(surroundings?.cwd);
  const surrounded = surroundings && withSurroundings(checked, surroundings);
  checkQueueAccess(cluster, caller, { ...checked, graceSeconds: checked.program.graceSeconds });
  return { checked, surrounded };
}

function checkSpec(body: JobSpec, caller: api.Caller, cluster: OpenCluster): JobRequest {
  const spec = { ...body, user: body.user ?? caller.user };
  if (!actsFor(caller, spec.user)) {
    throw forbidden(`the token is for ${show(caller.user)}; only an administrator may submit as ${show(spec.user)}`);
  }
  checkPathSafe("a job's id", spec.id);
  checkAbsolute(spec.cwd);
  if (spec.resources === undefined && spec.gpuShare === undefined) {
    throw new FairlotError("INVALID_ARGUMENT", 'a job needs resources, such as "cpus:1;mem:1GiB", or a gpuShare');
  }
  const request = checkJob(spec);
  return withMemory(request, spec, cluster.job(request.id));
}

/** Another would be taken from the directory of whichever server answers. */
function checkAbsolute(cwd: string | undefined): void {
  if (cwd !== undefined && !isAbsolute(cwd)) mismatch("cwd", "an absolute path", cwd);
}

/** An empty parameter is no filter, as a form would send it. */
function filterOf({ state, queue, user, name: jobName }: api.JobsQuery): (job: Job) => boolean {
  const names = state ? state.split(",") : STATE_NAMES;
  const states = new Set(names.map((name) => `JOB_${checkChoice("state", name.trim(), STATE_NAMES).toUpperCase()}`));
  const isInQueue = queue ? queueTestOf(queue) : () => true;
  return (job) =>
    states.has(job.state) && (!user || job.user === user) && (!jobName || job.name === jobName) && isInQueue(job.queue);
}

export function queueTestOf(name: string): (leaf: string) => boolean {
  const verdicts = new Map<string, boolean>();
  return (leaf) => {
    let verdict = verdicts.get(leaf);
    if (verdict === undefined) {
      verdict =
        [`${name}.`, `root.${name}.`].some((path) => `${leaf}.`.startsWith(path)) || leaf.split(".").at(-1) === name;
      verdicts.set(leaf, verdict);
    }
    return verdict;
  };
}
