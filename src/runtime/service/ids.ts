import { mismatch } from "../../engine/checks.js";

/** Clients and proxies take these two out of a path, even when they are escaped. */
export function checkPathSafe(what: string, id: string | undefined): void {
  if (id === "." || id === "..") mismatch(what, "something that can stand in a URL's path", id);
}
