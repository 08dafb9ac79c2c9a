import { chownSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  FOREVER,
  NOBODY,
  PLENTY,
  newWorkDir,
  openAgent,
  scratch,
  startChild,
  testWith,
  until,
} from "../support/agents.js";

test("an ended task is forgotten and its files are removed, but not what they link to", async () => {
  const outside = scratch();
  writeFileSync(join(outside, "data"), "");
  const { agent, start, run, workDir } = await openAgent({ keepFinishedSeconds: 0 });
  const running = await start(FOREVER);
  expect((await run(["ln", "-s", outside, "link"])).state).toBe("TASK_FINISHED");
  await until(() => readdirSync(join(workDir, "tasks")).length === 1);
  expect([agent.tasks(), existsSync(running.sandboxPath), readdirSync(outside)]).toEqual([[running], true, ["data"]]);
});

test("the next agent prunes by its own setting", async () => {
  const first = await openAgent();
  const { task } = await first.run(["true"]);
  await first.agent.close();
  expect(existsSync(task.sandboxPath)).toBe(true);
  const { agent } = await openAgent({ workDir: first.workDir, keepFinishedSeconds: 0 });
  await until(() => !existsSync(task.sandboxPath));
  expect(agent.tasks()).toEqual([]);
});

testWith("root")("directories that their owner may not write to are removed too", async () => {
  const workDir = newWorkDir();
  chownSync(workDir, NOBODY, NOBODY);
  const child = startChild(
    async ({ startAgent, say }, options) => {
      const agent = await startAgent(options);
      const command = ["sh", "-c", "mkdir -p a/b && touch a/b/c && chmod 500 a/b && chmod 0 a"];
      say(await (await agent.launch({ id: "t", command, resources: "cpus:1" })).finished);
      setInterval(() => undefined, 1000);
    },
    { workDir, resources: PLENTY, isolation: "none", keepFinishedSeconds: 0 },
    { uid: NOBODY },
  );
  expect((await child.said()).state).toBe("TASK_FINISHED");
  await until(() => readdirSync(join(workDir, "tasks")).length === 0);
});
