import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { formatFindings } from "../../dist/cli/doctor/report.js";
import { Resources } from "../../dist/index.js";
import { rowsIn, session } from "./session.js";

/** Runs it with these shell scripts ahead of the machine's programs. */
function doctorWith(programs, ...args) {
  const { start, write, folder } = session();
  for (const [name, script] of Object.entries(programs)) write(name, `#!/bin/sh\n${script}\n`, 0o755);
  return start(["doctor", ...args], { env: { PATH: `${folder}:${process.env.PATH}` } }).ended;
}

test("it accounts for every feature, runs a task, and leaves nothing", async () => {
  const { fairlot, folder } = session();
  const { status, stdout, stderr } = await fairlot("doctor", "--json");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  const { agent, trial } = JSON.parse(stdout);
  const features = [...agent.isolation.enforced, ...agent.isolation.missing.map(({ feature }) => feature)];
  expect(features.sort()).toEqual(["cpu", "devices", "kill", "memory", "perf", "pids"]);
  expect(Resources.parse(agent.resources).get("cpus")).toBeGreaterThan(0);
  expect(trial.ok).toBe(true);
  expect(readdirSync(folder)).toEqual([]);
});

test("it lists the GPUs", async () => {
  const memory = "<fb_memory_usage><total>81920 MiB</total></fb_memory_usage>";
  const gpu = `<gpu id="0"><product_name>A100</product_name><uuid>GPU-1a</uuid><minor_number>3</minor_number>${memory}</gpu>`;
  const { stdout } = await doctorWith({
    "nvidia-smi": `echo '<nvidia_smi_log><attached_gpus>1</attached_gpus>${gpu}</nvidia_smi_log>'`,
  });
  expect(rowsIn(stdout)[2]).toEqual(["0", "A100", "GPU-1a", "3", "80GiB"]);
  expect(stdout).toMatch(/^Resources: .* gpus:1 .* ports:\[31000-32000\]$/m);
});

test("a broken nvidia-smi or perf is reported, and is no failure", async () => {
  const { status, stdout } = await doctorWith({ "nvidia-smi": "echo no driver >&2; exit 9", perf: "exit 1" });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Warning: no GPUs were found, .*no driver/m);
  expect(stdout).toMatch(/^Perf: cannot count events.*\n {2}cause: .+\n {2}mend: .+/m);
});

test("a failed trial gives status 1", async () => {
  const { status, stdout } = await doctorWith({ echo: "printf broken >&2; exit 7" });
  expect(status).toBe(1);
  expect(stdout).toContain("Trial task: failed: it exited with 7; broken\n");
});

test("what is not enforced comes with its cause and its mend", () => {
  const isolation = {
    version: "v2",
    enforced: ["cpu"],
    missing: [{ feature: "devices", cause: "no right", mend: "be root" }],
  };
  const agent = { id: "n", resources: Resources.parse("cpus:1"), gpuDevices: [], isolation };
  const text = formatFindings({
    agent,
    warnings: [],
    perf: { ok: true },
    trial: { ok: true, usage: { wallSeconds: 1 } },
  });
  expect(text).toMatch(
    /^Cgroups: v2\n +cpu +enforced .*\n +devices +NOT enforced .*\n +cause: no right\n +mend: be root\n/m,
  );
});
