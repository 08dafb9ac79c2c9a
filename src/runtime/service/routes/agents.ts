import { z } from "zod";
import * as api from "../api.js";
import { actorOf } from "../auth.js";
import type { App, Context } from "../context.js";
import { agentView } from "../views.js";

export function addAgentRoutes(app: App, { cluster, log }: Context): void {
  app.get(
    "/v1/agents",
    { schema: { operationId: "listAgents", summary: "List agents, by id", response: { 200: api.agentList } } },
    (): api.AgentList => ({ agents: cluster.agents().map(agentView) }),
  );

  app.delete(
    "/v1/agents/:id",
    {
      config: { access: "administrator" },
      schema: {
        operationId: "forgetAgent",
        summary: "Forget an agent that is away",
        description: "For administrators.",
        params: api.idParams,
        response: { 204: z.undefined().describe("The agent is no longer listed.") },
      },
    },
    async (request, reply) => {
      await cluster.forget(request.params.id);
      log.info({ agentId: request.params.id, ...actorOf(request) }, "agent forgotten");
      return reply.code(204).send();
    },
  );

  const changes = [
    { method: "PUT", act: "drain", summary: "Give an agent no more tasks" },
    { method: "DELETE", act: "undrain", summary: "Give an agent tasks again" },
  ] as const;
  for (const { method, act, summary } of changes) {
    app.route({
      method,
      url: "/v1/agents/:id/drain",
      config: { access: "administrator" },
      schema: {
        operationId: `${act}Agent`,
        summary,
        description: "For administrators.",
        params: api.idParams,
        response: { 200: api.agent, 204: z.undefined().describe("The agent is no longer listed.") },
      },
      handler: async (request, reply) => {
        const { id } = request.params;
        await cluster[act](id);
        log.info({ agentId: id, ...actorOf(request) }, `agent ${act}ed`);
        const agent = cluster.agents().find((each) => each.id === id);
        return agent ? reply.send(agentView(agent)) : reply.code(204).send();
      },
    });
  }
}
