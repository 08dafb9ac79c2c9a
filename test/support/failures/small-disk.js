// A file system that can really be filled, in a mount namespace that goes with its last process.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { temporaryFolder } from "../service.js";

const BYTES = 32 * 1024 * 1024;
const MOUNT = ["--mount", "sh", "-c", `mount -t tmpfs -o size=${BYTES},mode=711 tmpfs "$0" && echo && exec cat`];

export const canMount = spawnSync("unshare", [...MOUNT, tmpdir()], { input: "" }).status === 0;

/** `options` are for a server or an agent whose work directory it is. Call `close` at the end. */
export async function mountSmallDisk() {
  const folder = temporaryFolder();
  const holder = spawn("unshare", [...MOUNT, folder], { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(holder, "exit");
  await once(holder.stdout, "data");
  const seenFromHere = `/proc/${holder.pid}/root${folder}`;
  const filler = `${seenFromHere}/filler`;
  return {
    options: {
      prefix: ["nsenter", `--mount=/proc/${holder.pid}/ns/mnt`],
      workDir: seenFromHere,
      args: ["--work-dir", folder],
    },
    fill() {
      try {
        writeFileSync(filler, Buffer.alloc(BYTES), { flag: "a" });
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(filler, { force: true }),
    close: () => (holder.stdin.end(), exited),
  };
}
