import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import * as fairlot from "fairlot";
import { expect, onTestFinished, test } from "vitest";

test("exports only what is promised", () => {
  expect(Object.keys(fairlot).sort()).toEqual([
    "FairlotError",
    "Resources",
    "createAllocator",
    "createAllocatorSync",
    "createDispatcher",
    "createScheduler",
    "createSchedulerSync",
    "hadoopOptions",
  ]);
});

test.each([
  ["fairlot/agent", ["startAgent"]],
  ["fairlot/cluster", ["createCluster"]],
  ["fairlot/simulate", ["readTrace", "simulate", "sweep"]],
])("%s exports only what is promised", async (name, promised) => {
  expect(Object.keys(await import(name)).sort()).toEqual(promised);
});

test("as Node loads them, the entries share their classes", () => {
  const script = `import { FairlotError, Resources } from "fairlot";
    import { simulate } from "fairlot/simulate";
    import { Resources as Shared } from "./dist/engine/resources/resources.js";
    const error = await simulate(7).catch((error) => error);
    console.log([error instanceof FairlotError, Resources === Shared].join());`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "--eval", script], { encoding: "utf8" });
  expect(printed).toBe("true,true\n");
});

test("its published files alone give a strict TypeScript program its types and its worker", () => {
  const folder = mkdtempSync(join(tmpdir(), "fairlot-package-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { files, dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const modules = join(folder, "node_modules");
  for (const name of [...files.filter((name) => !name.startsWith("!")), "package.json"]) {
    cpSync(name, join(modules, "fairlot", name), { recursive: true });
  }
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(resolve("node_modules", name), join(modules, name));
  }
  writeFileSync(
    join(folder, "main.mts"),
    `import { type Offer, createAllocator } from "fairlot";
     import type { Agent } from "fairlot/agent";
     import type { Cluster } from "fairlot/cluster";
     import { sweep } from "fairlot/simulate";
     export type Host = [Agent, Cluster];
     const allocator = await createAllocator();
     await allocator.addAgent({ id: "a", resources: { cpus: 2 } });
     await allocator.addFramework({ id: "f", roles: ["r"] });
     const offers: Offer[] = await allocator.allocate();
     // @ts-expect-error: a capability is one of a few names
     await allocator.addFramework({ id: "g", roles: [], capabilities: ["GPU"] }).catch(() => undefined);
     const trace = [{ id: "j", submitSeconds: 0, durationSeconds: 7, asks: [{ resources: "cpus:1" }] }];
     const [result] = await sweep([{ agents: [{ id: "a", resources: "cpus:1" }], trace }]);
     console.log(offers[0].resources.get("cpus"), result.makespanSeconds);`,
  );
  const run = (...args) => execFileSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
  run(resolve("node_modules/typescript/bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "main.mts");
  expect(run("main.mjs")).toBe("2 7\n");
});

test.each(["start", "pack"])("npm %s in a fresh clone installs first, and says why if it cannot", (command) => {
  const folder = mkdtempSync(join(tmpdir(), "fairlot-clone-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ["package.json", "package-lock.json", "scripts"])
    cpSync(name, join(folder, name), { recursive: true });
  const env = { ...process.env, npm_config_offline: "true", npm_config_cache: join(folder, "empty-cache") };
  const { status, stderr } = spawnSync("npm", [command], { cwd: folder, env, encoding: "utf8" });
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining("ENOTCACHED") });
});
