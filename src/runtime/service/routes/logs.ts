import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { messageOf } from "../../../system/failures.js";
import type { LogOptions } from "../../cluster/types.js";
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
        description:
          "For the job's owner and administrators. The headers Fairlot-Attempt and Fairlot-Offset say where the bytes " +
          "start. A failure midway aborts the connection; to resume, state that attempt and a later offset.",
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
      let onStart: LogOptions["onStart"];
      const position = new Promise<{ attempt: number; offset: number }>((resolve) => (onStart = resolve));
      const reader = job.logs({ ...query, follow, signal, onStart })[Symbol.asyncIterator]();
      const next = reader.next();
      // Until the first bytes, a failure can still be told. A follower may wait long for them, so it is answered sooner.
      await Promise.race(follow ? [next, position] : [next]).catch((error: unknown) => {
        throw signal.aborted ? stoppingError() : error;
      });
      const { attempt, offset } = await position;

      async function* chunks(): AsyncIterable<Uint8Array> {
        try {
          const first = await next;
          if (!first.done) yield first.value;
          yield* { [Symbol.asyncIterator]: () => reader };
        } catch (error) {
          if (!signal.aborted) log.warn({ jobId: job.id, problem: messageOf(error) }, "output cut off");
          throw error;
        }
      }

      const headers = { ...HEADERS, "fairlot-attempt": attempt, "fairlot-offset": offset };
      const response = reply.hijack().raw.writeHead(200, headers);
      response.flushHeaders();
      await pipeline(chunks(), response, { signal }).catch(() => response.destroy());
      // It may hold a file or a connection.
      await reader.return?.();
    },
  );
}
