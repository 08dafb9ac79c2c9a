// The other end of `startChild`: it runs a function in the cgroups, and as the user, that a test has chosen.
import { openSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { startAgent } from "fairlot/agent";
import { tryLock } from "../../dist/system/lock.js";
import { runProgram } from "../../dist/system/programs.js";

const { body, input, cgroups, uid } = JSON.parse(process.argv[2]);
for (const path of cgroups) writeFileSync(`${path}/cgroup.procs`, String(process.pid));
if (uid !== undefined) {
  // This loads koffi, which that user may be unable to read.
  tryLock(openSync(fileURLToPath(import.meta.url)));
  process.chdir("/");
  process.setgroups([]);
  process.setgid(uid);
  process.setuid(uid);
}
const tools = {
  startAgent,
  runProgram,
  read: (path) => readFileSync(path, "utf8"),
  say: (message) => process.send(message),
};
console.log(JSON.stringify((await (0, eval)(`(${body})`)(tools, input)) ?? null));
