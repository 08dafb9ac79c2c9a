import type { ServerResponse } from "node:http";
import { z } from "zod";
import { messageOf } from "../../../system/failures.js";
import { READ_BYTES } from "../../cluster/output.js";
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
      const position = new Promise<{ attempt: number; offset: number; length?: number }>(
        (resolve) => (onStart = resolve),
      );
      // A follower mostly waits, and should hold no memory meanwhile.
      const buffer = follow ? undefined : Buffer.allocUnsafe(READ_BYTES);
      const reader = job.logs({ ...query, follow, signal, onStart, buffer })[Symbol.asyncIterator]();
      const next = reader.next();
      // Until the first bytes, a failure can still be told. A follower may wait long for them, so it is answered sooner.
      await Promise.race(follow ? [next, position] : [next]).catch((error: unknown) => {
        throw signal.aborted ? stoppingError() : error;
      });
      const { attempt, offset, length } = await position;
      const place = { "fairlot-attempt": attempt, "fairlot-offset": offset };
      const extent = length === undefined ? {} : { "content-length": length };
      const response = reply.hijack().raw.writeHead(200, { ...HEADERS, ...place, ...extent });
      response.strictContentLength = true;
      response.flushHeaders();
      const cutOff = (): void => void response.destroy();
      signal.addEventListener("abort", cutOff);
      try {
        for (let piece = await next; !piece.done; piece = await reader.next()) await send(response, piece.value);
        response.end();
      } catch (error) {
        if (!signal.aborted) log.warn({ jobId: job.id, problem: messageOf(error) }, "output cut off");
        cutOff();
      } finally {
        signal.removeEventListener("abort", cutOff);
        // It may hold a file or a connection.
        await reader.return?.();
      }
    },
  );
}

/** Resolves when the bytes' buffer is free again, or the connection has gone, which aborts the reading. */
function send(response: ServerResponse, bytes: Uint8Array): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      response.off("close", done);
      resolve();
    };
    response.once("close", done).write(bytes, done);
  });
}
