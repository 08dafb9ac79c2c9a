import type { IssuedToken, TokenList } from "../../runtime/service/api.js";
import { table } from "../table.js";
import type { CommandResult } from "../terminal.js";
import { type JsonFlag, lines, present, tell } from "./answer.js";
import type { Client } from "./client.js";

/** Standard output has only the secret, so that it can be sent to a file. */
export async function createTokenCommand(
  client: Client,
  user: string,
  flags: JsonFlag & { admin?: boolean; account?: string; readOnly?: boolean; expires?: number },
): Promise<CommandResult> {
  const body = {
    user,
    admin: flags.admin,
    account: flags.account,
    readOnly: flags.readOnly,
    expiresInSeconds: flags.expires,
  };
  const issued = await client.json<IssuedToken>({ method: "POST", path: ["tokens"], body }, { isRepeatable: false });
  if (!flags.json) tell(`This token of ${user} has the id ${issued.id}. It cannot be shown again.`);
  return present(issued, flags, () => [lines(issued.token)]);
}

export async function listTokensCommand(client: Client, flags: JsonFlag): Promise<CommandResult> {
  const list = await client.json<TokenList>({ path: ["tokens"] });
  const rows = list.tokens.map(({ id, user, account, admin, readOnly, createdAt, expiresAt }) => [
    ...[id, user, account ?? "", admin ? "yes" : "no", readOnly ? "read-only" : "full"],
    new Date(createdAt).toISOString(),
    expiresAt === undefined ? "never" : new Date(expiresAt).toISOString(),
  ]);
  return present(list, flags, () => [
    table(["id", "user", "account", "administrator", "access", "created", "expires"], [], rows) ||
      "There are no tokens.",
  ]);
}

export async function revokeTokenCommand(client: Client, id: string): Promise<CommandResult> {
  await client.json({ method: "DELETE", path: ["tokens", id] });
  return { output: `${lines(`The token ${id} is revoked.`)}\n`, status: 0 };
}
