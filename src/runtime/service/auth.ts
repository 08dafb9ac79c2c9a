// Who is asking, and what they may do.
import type { FastifyInstance, FastifyRequest } from "fastify";
import { show } from "../../engine/checks.js";
import type { Job } from "../cluster/types.js";
import type { Caller, Token } from "./api.js";
import type { Context } from "./context.js";
import { refuseCrossSite } from "./cross-site.js";
import { HttpError } from "./errors.js";
import { localCallerOf } from "./local-socket.js";

declare module "fastify" {
  interface FastifyRequest {
    caller: Token;
  }
  interface FastifyContextConfig {
    /** By default, anyone with a token. */
    access?: "anyone" | "administrator";
  }
}

/** It covers every route, also one that is added later or that is not there, and comes before the body is read. */
export function requireTokens(app: FastifyInstance, { tokens, rateLimit }: Context): void {
  app.decorateRequest("caller");
  app.addHook("onRequest", async (request, reply) => {
    const { access } = request.routeOptions.config;
    if (access === "anyone") return;
    const token = tokenOf(request);
    const caller = await (token === undefined ? localCallerOf(request.raw) : tokens.verify(token));
    if (!caller || (caller.expiresAt ?? Infinity) <= Date.now()) {
      void reply.header("www-authenticate", 'Basic realm="Fairlot: any user name, and a token as the password"');
      const problem =
        token === undefined ? "this needs a token, as Authorization: Bearer TOKEN" : "the token is not valid";
      throw new HttpError(401, "UNAUTHENTICATED", caller ? "the token has expired" : problem);
    }
    request.caller = caller;
    // An administrator must get through in a flood, and may stand for many users.
    const excess = caller.admin ? undefined : rateLimit.take(caller.id);
    if (excess) {
      void reply.header("retry-after", excess.retrySeconds);
      throw excess.error;
    }
    if (caller.readOnly && !["GET", "HEAD"].includes(request.method)) throw forbidden("the token is read-only");
    if (access === "administrator" && !caller.admin) throw forbidden("only an administrator may do this");
  });
}

function tokenOf(request: FastifyRequest): string | undefined {
  const { headers } = request;
  const [, scheme = "", credentials = ""] = /^(\w+) +(\S+)$/.exec(headers.authorization ?? "") ?? [];
  if (scheme.toLowerCase() === "bearer") return credentials;
  if (scheme.toLowerCase() !== "basic") return undefined;
  refuseCrossSite(request);
  const pair = Buffer.from(credentials, "base64").toString();
  return pair.slice(pair.lastIndexOf(":") + 1).trim();
}

export function forbidden(message: string): HttpError {
  return new HttpError(403, "FORBIDDEN", message);
}

export function actsFor(caller: Caller, user: string): boolean {
  return caller.admin || caller.user === user;
}

export function checkOwner(caller: Caller, job: Job, act: string): void {
  if (!actsFor(caller, job.user)) throw forbidden(`only ${show(job.user)} or an administrator may ${act}`);
}

/** For the log. */
export function actorOf({ caller }: FastifyRequest): { by: string; byTokenId: string } {
  return { by: caller.user, byTokenId: caller.id };
}
