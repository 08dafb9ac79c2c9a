import type { IssuedToken, TokenList } from "../../runtime/service/api.js";
import { table } from "../table.js";
import type { CommandResult } from "../terminal.js";
import { type JsonFlag, lines, present, tell } from "./answer.js";
import type { Client } from "./client.js";

/** Standard output has only the secret, so that it can be sent to a file. */
export async function createTokenCommand(
  client: Client,
  user: string,
  flags: JsonFlag & { admin?: boolean },
): Promise<CommandResult> {
  const body = { user, admin: flags.admin };
  const issued = await client.json<IssuedToken>({ method: "POST", path: ["tokens"], body }, { isRepeatable: false });
  if (!flags.json) tell(`This token of ${user} has the id ${issued.id}. It cannot be shown again.`);
  return present(issued, flags, () => [lines(issued.token)]);
}

export async function listTokensCommand(client: Client, flags: JsonFlag): Promise<CommandResult> {
  const list = await client.json<TokenList>({ path: ["tokens"] });
  const rows = list.tokens.map(({ id, user, admin, createdAt }) => [
    ...[id, user, admin ? "yes" : "no"],
    new Date(createdAt).toISOString(),
  ]);
  return present(list, flags, () => [
    table(["id", "user", "administrator", "created"], [], rows) || "There are no tokens.",
  ]);
}

export async function revokeTokenCommand(client: Client, id: string): Promise<CommandResult> {
  await client.json({ method: "DELETE", path: ["tokens", id] });
  return { output: `${lines(`The token ${id} is revoked.`)}\n`, status: 0 };
}
