// What an account finds at some paths. A process of its own looks, since root sees more than it does, or over NFS less.
import { runProgram } from "../../system/programs.js";
import type { Account } from "./account.js";

const LOOK_SECONDS = 30;
const SYSTEM_PATH = `/usr/bin:/bin:${process.env.PATH ?? ""}`;
/** Linux reads no more of a script's first line. */
const FIRST_LINE_BYTES = 256;

export interface Sight {
  /**
   * A `file` cannot be run, and a `program` can. `denied` says nothing of whether the path exists. What is `unprovided`
   * is absent from a folder in which users cannot make it, as beneath an empty mount point.
   */
  kind: "folder" | "program" | "unreadable-program" | "file" | "absent" | "unprovided" | "denied";
  /** The path, or the part of it that is absent or denied. */
  at: string;
  /** How a program begins. */
  start: string;
}

/** It prints three fields for each line of PATHS, in which `printf %b` restores what was escaped. */
const SCRIPT = `printf %s "$PATHS" | while IFS= read -r line; do
  at=$(printf '%b.' "$line"); at=\${at%.}; below=
  until [ -e "\${at:-/}" ] || [ -L "$at" ]; do below=$at; at=\${at%/*}; done
  at=\${at:-/}
  if [ ! -e "$at" ]; then
    case $(ls -dL "$at" 2>&1) in *'Permission denied') kind=denied;; *) kind=absent;; esac
  elif [ -d "$at" ] && [ ! -x "$at" ]; then kind=denied
  elif [ -n "$below" ]; then
    if [ -k "$at" ] || { [ -w "$at" ] && [ ! -w / ]; }; then kind=absent; else kind=unprovided; fi
    at=$below
  elif [ -d "$at" ]; then kind=folder
  elif [ ! -f "$at" ] || [ ! -x "$at" ]; then kind=file
  elif [ -r "$at" ]; then kind=program
  else kind=unreadable-program
  fi
  printf '%s\\0%s\\0' $kind "$at"
  [ $kind != program ] || head -c ${FIRST_LINE_BYTES} "$at" | tr -d '\\0'
  printf '\\0'
done`;

/** One for each of the absolute paths, or none if the look fails. */
export async function lookAt(paths: readonly string[], account: Account | undefined): Promise<Sight[]> {
  const [program, ...args] = [...(account?.becomeCommand ?? []), "/bin/sh", "-c", SCRIPT];
  // Anyone can read a process's arguments, and the account its environment, which so must not be the agent's.
  const PATHS = paths.map((path) => `${path.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")}\n`).join("");
  const { stdout } = await runProgram(program, args, LOOK_SECONDS, undefined, { PATH: SYSTEM_PATH, PATHS });
  const fields = stdout.split("\0");
  if (fields.length !== 3 * paths.length + 1) return [];
  return paths.map((_, index) => {
    const [kind, at = "", start = ""] = fields.slice(3 * index, 3 * index + 3);
    return { kind: kind as Sight["kind"], at, start };
  });
}
