// Whether etcd keeps strangers out. Its settings cannot be read through its API, so this asks as a stranger would.
import { type ServiceError, status } from "@grpc/grpc-js";
import { FairlotError } from "../../../../engine/errors.js";
import { keys } from "../../records.js";
import { Connection } from "./connection.js";
import { TRY_MS } from "./limits.js";
import { Link, type Methods } from "./link.js";
import type { EtcdSettings } from "./options.js";

/** A member that lets the prefix be read with no password and no certificate. It throws if etcd cannot be used at all. */
export async function findOpenMember(settings: EtcdSettings): Promise<string | undefined> {
  const connection = new Connection(settings);
  const request = { key: connection.keyOf(keys.format), keys_only: true };
  try {
    // Else an etcd that is still starting would pass for one that refuses.
    await connection.send("KV.Range", request);
  } finally {
    connection.close();
  }
  const tls = settings.tls && { ca: settings.tls.ca, cert: undefined, key: undefined };
  const stranger = { ...settings, tls, login: undefined };
  // Each member has its own --client-cert-auth.
  const answers = await Promise.all(settings.members.map((member) => answerTo(new Link(member, stranger), request)));
  if (answers.every((answer) => answer === "silent")) {
    throw new FairlotError("STORAGE_FAILED", `etcd at ${settings.members.join(", ")}: no answer in time`);
  }
  return settings.members[answers.indexOf("open")];
}

async function answerTo(link: Link, request: Methods["KV.Range"][0]): Promise<"open" | "shut" | "silent"> {
  try {
    await link.send("KV.Range", request, Date.now() + TRY_MS);
    return "open";
  } catch (error) {
    return (error as Partial<ServiceError>).code === status.DEADLINE_EXCEEDED ? "silent" : "shut";
  } finally {
    link.close();
  }
}
