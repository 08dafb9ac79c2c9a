import { z } from "zod";
import { omit } from "../../schema.js";
import * as api from "../api.js";
import { actorOf, forbidden } from "../auth.js";
import type { App, Context } from "../context.js";
import { HttpError } from "../errors.js";

const config = { access: "administrator" } as const;
const description = "For administrators.";

export function addTokenRoutes(app: App, { tokens, owners, log }: Context): void {
  app.post(
    "/v1/tokens",
    {
      config,
      schema: {
        operationId: "issueToken",
        summary: "Issue a token",
        description,
        body: api.tokenRequest,
        response: { 201: api.issuedToken },
      },
    },
    async (request, reply) => {
      if (request.body.account !== undefined) await owners.checkAccount(request.body.account);
      const { admin, expiresInSeconds = Infinity } = request.body;
      if (admin && Date.now() + 1000 * expiresInSeconds > (request.caller.expiresAt ?? Infinity)) {
        throw forbidden("an administrator's token cannot outlast the one that issues it; give an earlier expiry");
      }
      const issued = await tokens.issue(request.body);
      log.info(
        { tokenId: issued.id, ...omit(issued, ["id", "token", "createdAt"]), ...actorOf(request) },
        "token issued",
      );
      return reply.code(201).send(issued);
    },
  );

  app.get(
    "/v1/tokens",
    {
      config,
      schema: {
        operationId: "listTokens",
        summary: "List tokens, without their secrets",
        description,
        response: { 200: api.tokenList },
      },
    },
    (): api.TokenList => ({ tokens: tokens.list() }),
  );

  app.delete(
    "/v1/tokens/:id",
    {
      config,
      schema: {
        operationId: "revokeToken",
        summary: "Revoke a token",
        description,
        params: api.idParams,
        response: { 204: z.undefined().describe("It is revoked.") },
      },
    },
    async (request, reply) => {
      const revoked = await tokens.revoke(request.params.id);
      // The id is not shown, since it may be a whole token that was given by mistake.
      if (!revoked) throw new HttpError(404, "NOT_FOUND", "there is no token with this id");
      log.info({ tokenId: revoked.id, user: revoked.user, ...actorOf(request) }, "token revoked");
      return reply.code(204).send();
    },
  );
}
