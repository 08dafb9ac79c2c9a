import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { tolerating } from "../../../system/failures.js";
import type { Version } from "./group.js";

/** A mounted tree of cgroups that this process is in. */
export interface Hierarchy {
  version: Version;
  mount: string;
  /** The directory of this process's cgroup. */
  own: string;
  /** On v1. On v2, what can be had depends on the cgroup. */
  controllers: string[];
}

export function findHierarchies(): Hierarchy[] {
  const read = (file: string): string => tolerating(["ENOENT"], () => readFileSync(`/proc/self/${file}`, "utf8")) ?? "";
  return parseHierarchies(read("mountinfo"), read("cgroup"));
}

export function parseHierarchies(mountinfo: string, memberships: string): Hierarchy[] {
  const mounts = mountinfo.split("\n").map(parseMount);
  return [...memberships.matchAll(/^\d+:([^:\n]*):(.*)$/gm)].flatMap(([, names = "", path = ""]) => {
    const controllers = names === "" ? [] : names.split(",");
    const version = names === "" ? 2 : 1;
    // A container may see only a part of a hierarchy, and a later mount hides an earlier one.
    const mount = mounts.findLast(
      ({ type, options, root }) =>
        type === (version === 2 ? "cgroup2" : "cgroup") &&
        controllers.every((name) => options.includes(name)) &&
        !isOutsideNamespace(root) &&
        `${path}/`.startsWith(posix.join(root, "/")),
    );
    if (!mount || isOutsideNamespace(path)) return [];
    const own = posix.join(mount.point, posix.relative(mount.root, path));
    return [{ version, mount: mount.point, own, controllers } as const];
  });
}

/** The kernel gives no names above a cgroup namespace's root, so there is no telling the way down from there. */
function isOutsideNamespace(path: string): boolean {
  return path.split("/").includes("..");
}

function parseMount(line: string): { root: string; point: string; type: string; options: string[] } {
  const [before = "", after = ""] = line.split(" - ");
  const [, , , root = "", point = ""] = before.split(" ").map(unescape);
  const [type = "", , options = ""] = after.split(" ");
  return { root, point, type, options: options.split(",") };
}

function unescape(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
}
