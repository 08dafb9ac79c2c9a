// Starts a process in a session of its own. Node's `spawn` forks, which takes longer the more memory the program has:
// two milliseconds at 150 MiB. So where it can, this calls `posix_spawn`, which copies nothing.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { isMainThread } from "node:worker_threads";
import { cFunction, hasCFunction, systemError } from "./libc.js";

/** A shell's status for a process that signal N has ended is this plus N. */
export const SIGNAL_BASE = 128;

/** It does not keep this process alive. */
export interface Session {
  pid: number;
  /** The leader's exit status, as a shell has it. */
  status: Promise<number>;
}

export interface SessionSpec {
  /** The program's path comes first. */
  argv: readonly [string, ...string[]];
  env: NodeJS.ProcessEnv;
  /** What becomes its descriptors from 0 on. Undefined is /dev/null. */
  descriptors: readonly (number | undefined)[];
}

/** The process has its descriptors when this returns. A worker thread is told of no signals, so it needs Node's way. */
export function startSession(spec: SessionSpec): Session {
  return process.platform === "linux" && isMainThread ? startDirectly(spec) : startThroughNode(spec);
}

function startThroughNode({ argv: [program, ...args], env, descriptors }: SessionSpec): Session {
  const child = spawn(program, args, { env, detached: true, stdio: descriptors.map((each) => each ?? "ignore") });
  child.on("error", () => undefined);
  if (child.pid === undefined) throw new Error(`the system could not start ${program}`);
  child.unref();
  const status = new Promise<number>((resolve) => {
    child.on("exit", (code, signal) => resolve(code ?? SIGNAL_BASE + constants.signals[signal ?? "SIGKILL"]));
  });
  return { pid: child.pid, status };
}

const posixSpawn = cFunction("int posix_spawn(int *, const char *, void *, void *, const char **, const char **)");
const initActions = cFunction("int posix_spawn_file_actions_init(void *)");
const addOpen = cFunction("int posix_spawn_file_actions_addopen(void *, int, const char *, int, unsigned int)");
const addDuplicate = cFunction("int posix_spawn_file_actions_adddup2(void *, int, int)");
/** In glibc from 2.34 on. */
const CLOSE_FROM = "posix_spawn_file_actions_addclosefrom_np";
const addCloseFrom = cFunction(`int ${CLOSE_FROM}(void *, int)`);
const destroyActions = cFunction("int posix_spawn_file_actions_destroy(void *)");
const initAttributes = cFunction("int posix_spawnattr_init(void *)");
const setFlags = cFunction("int posix_spawnattr_setflags(void *, short)");
const setDefaultSignals = cFunction("int posix_spawnattr_setsigdefault(void *, void *)");
const waitpid = cFunction("int waitpid(int, int *, int)");

/** More than any of the opaque structures needs. */
const STRUCTURE_BYTES = 512;
/** POSIX_SPAWN_SETSIGDEF, SETSIGMASK and SETSID: no signal stays ignored or blocked. */
const SPAWN_FLAGS = 0x04 | 0x08 | 0x80;
const READ_WRITE = 2;
const WITHOUT_WAITING = 1;

const actions = Buffer.alloc(STRUCTURE_BYTES);
const answer = new Int32Array(1);
let attributes: Buffer | undefined;
let canCloseFrom: boolean | undefined;
const unreaped = new Map<number, (status: number) => void>();

function startDirectly({ argv, env, descriptors }: SessionSpec): Session {
  const check = (errno: number): void => {
    if (errno !== 0) throw systemError(errno, "posix_spawn");
  };
  if (!attributes) {
    attributes = Buffer.alloc(STRUCTURE_BYTES);
    check(initAttributes(attributes));
    check(setFlags(attributes, SPAWN_FLAGS));
    check(setDefaultSignals(attributes, Buffer.alloc(STRUCTURE_BYTES, 0xff)));
    process.on("SIGCHLD", reap);
  }
  const variables = Object.entries(env).map(([name, value = ""]) => `${name}=${value}`);
  check(initActions(actions));
  try {
    descriptors.forEach((source, target) => {
      check(
        source === undefined
          ? addOpen(actions, target, "/dev/null", READ_WRITE, 0)
          : addDuplicate(actions, source, target),
      );
    });
    // Node marks its own descriptors to be closed, but not all that it has inherited or that a library has opened.
    if ((canCloseFrom ??= hasCFunction(CLOSE_FROM))) check(addCloseFrom(actions, descriptors.length));
    check(posixSpawn(answer, argv[0], actions, attributes, [...argv, null], [...variables, null]));
  } finally {
    destroyActions(actions);
  }
  const [pid = 0] = answer;
  return { pid, status: new Promise((resolve) => unreaped.set(pid, resolve)) };
}

/** One by one, since other children are Node's to wait for. */
function reap(): void {
  for (const [pid, resolve] of unreaped) {
    if (waitpid(pid, answer, WITHOUT_WAITING) === 0) continue;
    const [status = 0] = answer;
    const signal = status & 0x7f;
    unreaped.delete(pid);
    resolve(signal === 0 ? (status >> 8) & 0xff : SIGNAL_BASE + signal);
  }
}
