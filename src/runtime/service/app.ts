import { fastify, type FastifyReply, type FastifyRequest } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { ErrorBody } from "./api.js";
import { requireTokens } from "./auth.js";
import type { App, Context } from "./context.js";
import { addDashboard } from "./dashboard.js";
import { HttpError, MOST_BODY_BYTES, stoppingError, toHttpError } from "./errors.js";
import { checkInput } from "./input.js";
import { describeRoutes } from "./openapi.js";
import { addAgentRoutes } from "./routes/agents.js";
import { addJobRoutes } from "./routes/jobs.js";
import { addLogRoutes } from "./routes/logs.js";
import { addQueueRoutes } from "./routes/queues.js";
import { addStatusRoutes } from "./routes/status.js";
import { addSteeringRoutes } from "./routes/steering.js";
import { addTokenRoutes } from "./routes/tokens.js";
import { addUsageRoutes } from "./routes/usage.js";

/** Room for the longest id, with each character as three escaped bytes. */
const LONGEST_ID_IN_PATH = 4096;

/** The routes, and what holds for all of them. It does not listen: pass requests to its `routing`. */
export async function buildApp(context: Context): Promise<App> {
  const { longRequests, metrics, log } = context;
  const refuse = (error: unknown, request: FastifyRequest, reply: FastifyReply): void => {
    const { status, code, message } = toHttpError(error);
    if (status === 500) log.error({ err: error, route: request.routeOptions.url }, "request failed");
    // A client that is cut off while it sends sees a broken pipe, and not the answer.
    void reply.removeHeader("connection");
    void reply.code(status).send({ error: { code, message } } satisfies ErrorBody);
  };
  const app = fastify({
    bodyLimit: MOST_BODY_BYTES,
    routerOptions: { maxParamLength: LONGEST_ID_IN_PATH },
    frameworkErrors: refuse,
  }).withTypeProvider<ZodTypeProvider>();

  app.setErrorHandler(refuse);
  app.setNotFoundHandler(() => {
    throw new HttpError(404, "NOT_FOUND", "there is no such route; /openapi.json lists them");
  });
  // The types hold answers to their schemas. Checking 100,000 tasks again would stall the scheduler.
  app.setSerializerCompiler(() => (value) => JSON.stringify(value));
  checkInput(app);
  app.addHook("onRequest", (request, reply, done) => {
    void reply.headers({ "x-content-type-options": "nosniff", "cache-control": "no-store" });
    done(longRequests.isStopping && request.routeOptions.config.access !== "anyone" ? stoppingError() : undefined);
  });
  requireTokens(app, context);
  app.addHook("onResponse", ({ method, routeOptions }, reply, done) => {
    metrics.noteRequest(
      { method, route: routeOptions.url ?? "none", status: reply.statusCode },
      reply.elapsedTime / 1000,
    );
    done();
  });

  await describeRoutes(app);
  addStatusRoutes(app, context);
  addJobRoutes(app, context);
  addSteeringRoutes(app, context);
  addLogRoutes(app, context);
  addQueueRoutes(app, context);
  addAgentRoutes(app, context);
  addTokenRoutes(app, context);
  addUsageRoutes(app, context);
  addDashboard(app);
  await app.ready();
  return app;
}
