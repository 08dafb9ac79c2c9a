import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { fields } from "../../../files/schemas.js";
import { progressOf } from "../../cluster/job.js";
import type { Job } from "../../cluster/types.js";
import * as api from "../api.js";
import { actorOf, checkOwner, forbidden } from "../auth.js";
import type { App, Context } from "../context.js";
import { asQueueFull } from "../errors.js";
import { checkQueueAccess } from "../queue-guard.js";
import { summaryOf } from "../views.js";
import { jobOf } from "./jobs.js";

const FOR_OWNER = "For its owner and administrators. It answers once the request is stored.";
const change = fields({ queue: z.string().optional(), priority: z.number().meta({ type: "integer" }).optional() });

export function addSteeringRoutes(app: App, { cluster, log }: Context): void {
  const { steering } = cluster;
  const common = { description: FOR_OWNER, params: api.idParams, response: { 200: api.jobSummary } };

  async function ownJob({ params, caller }: { params: { id: string }; caller: api.Caller }, act: string): Promise<Job> {
    const job = await jobOf(cluster, params.id);
    checkOwner(caller, job, act);
    return job;
  }

  function done(request: FastifyRequest, job: Job, msg: string, details = {}): api.JobSummary {
    log.info({ jobId: job.id, ...details, ...actorOf(request) }, msg);
    return summaryOf(job, request.caller);
  }

  app.post(
    "/v1/jobs/:id/hold",
    { schema: { operationId: "holdJob", summary: "Start no more of a job's tasks", ...common } },
    async (request) => {
      const job = await ownJob(request, "hold this job");
      await steering.hold(progressOf(job), request.caller.user !== job.user);
      return done(request, job, "job held");
    },
  );

  app.post(
    "/v1/jobs/:id/release",
    { schema: { operationId: "releaseJob", summary: "End a job's hold", ...common } },
    async (request) => {
      const job = await ownJob(request, "release this job");
      await steering.release(progressOf(job), ({ byAdmin }) => {
        if (byAdmin && !request.caller.admin)
          throw forbidden("an administrator has held it, so only one may release it");
      });
      return done(request, job, "job released");
    },
  );

  app.post(
    "/v1/jobs/:id/finish",
    {
      config: { access: "administrator" },
      schema: {
        ...{ operationId: "finishJob", summary: "End a held job as finished, without running it", ...common },
        description: "For administrators, as after a restore. It answers once the request is stored.",
      },
    },
    async (request) => {
      const job = await jobOf(cluster, request.params.id);
      await steering.finish(progressOf(job));
      return done(request, job, "job marked as finished");
    },
  );

  app.post(
    "/v1/jobs/:id/change",
    { schema: { operationId: "changeJob", summary: "Change a job's queue or priority", ...common, body: change } },
    async (request) => {
      const { caller, body } = request;
      const job = await ownJob(request, "change this job");
      const changed = steering.change(progressOf(job), body, (result) => {
        checkQueueAccess(cluster, caller, result);
        // Its tasks then count as just started, so repeating this would keep them from being preempted.
        if (job.state === "JOB_RUNNING" && !caller.admin) {
          throw forbidden("only an administrator may change a job while tasks of it run; hold it, and let them end");
        }
      });
      await changed.catch(asQueueFull);
      return done(request, job, "job changed", { queue: job.queue, priority: job.priority });
    },
  );

  app.post(
    "/v1/jobs/:id/tasks/:task/kill",
    {
      schema: {
        ...{ operationId: "killTask", summary: "Kill one task, and let the others go on", description: FOR_OWNER },
        ...{ params: api.taskParams, querystring: api.killQuery, response: { 202: api.jobSummary } },
      },
    },
    async (request, reply) => {
      const { task } = request.params;
      const job = await ownJob(request, "kill this job's tasks");
      await steering.killTask(progressOf(job), task, request.query.now === "true");
      return reply.code(202).send(done(request, job, "kill requested", { task }));
    },
  );
}
