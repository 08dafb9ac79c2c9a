// A framework that answers the allocator's offers with real processes.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { createAllocator } from "fairlot";
import { startAgent } from "fairlot/agent";

const workDir = mkdtempSync(`${tmpdir()}/fairlot-`);
const agent = await startAgent({ workDir, resources: "cpus:2;gpus:0" });
const allocator = await createAllocator();
await allocator.addAgent(agent.info);
await allocator.addFramework({ id: "squares", roles: ["maths"] });

const resources = "cpus:1;mem:64";
const waiting = [2, 3, 4, 5];
const running = new Set();
const squares = [];

async function run(number) {
  const id = `square-${number}`;
  const task = await agent.launch({ id, command: ["expr", `${number}`, "*", `${number}`], resources });
  await task.finished;
  squares.push(Number(readFileSync(task.stdoutPath, "utf8")));
  await allocator.release(id);
}

while (waiting.length > 0 || running.size > 0) {
  for (const offer of await allocator.allocate()) {
    const numbers = waiting.splice(0, Math.floor(offer.resources.get("cpus")));
    const launches = numbers.map((number) => ({ type: "launch", taskId: `square-${number}`, resources }));
    await allocator.accept(offer.id, launches, { refuseSeconds: 0 });
    for (const number of numbers) {
      const done = run(number).then(() => running.delete(done));
      running.add(done);
    }
  }
  if (running.size > 0) await Promise.race(running);
}

console.log(squares.sort((a, b) => a - b).join(" "));
await Promise.all([allocator.close(), agent.close()]);
rmSync(workDir, { recursive: true });
