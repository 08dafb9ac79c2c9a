import * as api from "../api.js";
import { actorOf } from "../auth.js";
import type { App, Context } from "../context.js";
import { queueView } from "../views.js";

export function addQueueRoutes(app: App, { cluster, reloader }: Context): void {
  app.get(
    "/v1/queues",
    {
      schema: {
        operationId: "getQueues",
        summary: "The queue tree of a partition",
        querystring: api.queuesQuery,
        response: { 200: api.queueNode },
      },
    },
    async ({ query }): Promise<api.QueueView> => queueView(await cluster.queueTree(query.partition)),
  );

  app.post(
    "/v1/queues/reload",
    {
      config: { access: "administrator" },
      schema: {
        operationId: "reloadQueues",
        summary: "Enact the scheduler's settings in this server's config again",
        description: "For administrators. A bad file is refused, and nothing changes.",
        response: { 200: api.reloaded },
      },
    },
    async (request): Promise<api.Reloaded> => ({ needsRestart: await reloader.reload(actorOf(request)) }),
  );
}
