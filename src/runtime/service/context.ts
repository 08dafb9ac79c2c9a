import { createRequire } from "node:module";
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { OpenCluster } from "../cluster/cluster.js";
import type { Endings } from "./endings.js";
import type { Holds } from "./holds.js";
import type { Log } from "./log.js";
import type { Metrics } from "./metrics.js";
import type { Reloader } from "./reload.js";
import type { Tokens } from "./tokens.js";

export const { version } = createRequire(import.meta.url)("../../../package.json") as { version: string };

/** What routes work with. */
export interface Context {
  cluster: OpenCluster;
  tokens: Tokens;
  endings: Endings;
  holds: Holds;
  reloader: Reloader;
  metrics: Metrics;
  log: Log;
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;
