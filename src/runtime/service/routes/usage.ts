import { z } from "zod";
import { FairlotError } from "../../../engine/errors.js";
import { fields } from "../../../files/schemas.js";
import { dayOf } from "../../cluster/usage.js";
import { usageBetween } from "../../cluster/usage-report.js";
import type { App, Context } from "../context.js";
import { queueTestOf } from "./jobs.js";

const day = z.iso.date("must be a day such as 2026-03-31");

const usageQuery = fields({
  from: day.optional().describe("The first day, in UTC. By default, the first of the month of `to`."),
  to: day.optional().describe("The last day, which is included. Today by default."),
  user: z.string().optional(),
  queue: z.string().optional().describe("A leaf's name, or any queue's path, with or without `root.`."),
});

const usageReport = z
  .object({
    from: z.string(),
    to: z.string(),
    usage: z.array(z.object({ user: z.string(), queue: z.string(), cpuHours: z.number(), gpuHours: z.number() })),
  })
  .meta({ id: "UsageReport" });
export type UsageReport = z.infer<typeof usageReport>;

export function addUsageRoutes(app: App, { cluster }: Context): void {
  app.get(
    "/v1/usage",
    {
      schema: {
        operationId: "getUsage",
        summary: "What tasks have held over a period, by user and queue",
        description: "It covers jobs that have been forgotten, and tasks that still run.",
        querystring: usageQuery,
        response: { 200: usageReport },
      },
    },
    ({ query }): UsageReport => {
      const { to = dayOf(Date.now()), from = `${to.slice(0, -3)}-01`, user, queue } = query;
      if (from > to)
        throw new FairlotError("INVALID_ARGUMENT", `the period from ${from} to ${to} ends before it begins`);
      const isInQueue = queue ? queueTestOf(queue) : () => true;
      const all = usageBetween(cluster.store, cluster.jobs(), from, to);
      return { from, to, usage: all.filter((row) => (!user || row.user === user) && isInQueue(row.queue)) };
    },
  );
}
