import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { messageOf } from "../../../system/failures.js";
import * as api from "../api.js";
import { checkOwner } from "../auth.js";
import type { App, Context } from "../context.js";
import { stoppingError } from "../errors.js";
import { jobOf } from "./jobs.js";

/** A browser must never take a task's output for a page. */
const HEADERS = {
  "content-type": "text/plain; charset=utf-8",
  "content-security-policy": "sandbox; default-src 'none'",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

export function addLogRoutes(app: App, { cluster, longRequests, log }: Context): void {
  app.get(
    "/v1/jobs/:id/logs",
    {
      exposeHeadRoute: false,
      schema: {
        operationId: "getLogs",
        summary: "A task's output, from whichever machine has it",
        description: "For the job's owner and administrators. A failure midway aborts the connection.",
        params: api.idParams,
        querystring: api.logsQuery,
        response: { 200: { description: "The bytes, streamed.", content: { "text/plain": { schema: z.string() } } } },
      },
    },
    async ({ params, query, caller }, reply) => {
      const job = await jobOf(cluster, params.id);
      checkOwner(caller, job, "read this job's output");
      const follow = query.follow === "true";
      const signal = longRequests.add(reply.raw);
      const reader = job.logs({ ...query, follow, signal })[Symbol.asyncIterator]();
      // Until the first bytes, a failure can still be told. A follower may wait long for them, so it is answered at once.
      const first = follow
        ? undefined
        : await reader.next().catch((error: unknown) => {
            throw signal.aborted ? stoppingError() : error;
          });

      async function* chunks(): AsyncIterable<Uint8Array> {
        try {
          if (first?.done === false) yield first.value;
          yield* { [Symbol.asyncIterator]: () => reader };
        } catch (error) {
          if (!signal.aborted) log.warn({ jobId: job.id, problem: messageOf(error) }, "output cut off");
          throw error;
        }
      }

      const response = reply.hijack().raw.writeHead(200, HEADERS);
      response.flushHeaders();
      await pipeline(chunks(), response, { signal }).catch(() => response.destroy());
    },
  );
}
