import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { discoverGpus } from "../../dist/runtime/agent/gpu/discover.js";
import { GpuInventory } from "../../dist/runtime/agent/gpu/inventory.js";
import { parseNvidiaXml } from "../../dist/runtime/agent/gpu/nvidia-xml.js";
import { FOREVER, fakeProgram, isAlive, openAgent, read, scratch, until, uuidOf, withGpus } from "../support/agents.js";

/** Without cgroups, so that the warnings are only those of GPUs. */
const open = (options) => openAgent({ isolation: "none", resources: "cpus:8;mem:4096", ...options });
const failure = (text) => [{ code: "GPU_DISCOVERY_FAILED", message: expect.stringContaining(text) }];

test("GPUs are known by UUID, each with its own minor", async () => {
  const { agent, warnings } = await open(withGpus(1, 2, 3, 0));
  expect([agent.info.resources.get("gpus"), warnings]).toEqual([4, []]);
  expect(agent.info.gpuDevices).toEqual(
    [1, 2, 3, 0].map((minor, index) => {
      return { index, uuid: uuidOf(index), name: "Test Card", minor, memoryMiB: 40960, mig: false };
    }),
  );
});

test.for(["N/A", "[Not Supported]"])("a card whose minor is %s is offered, with a warning", async (minor) => {
  const { agent, warnings } = await open(withGpus(minor));
  expect(agent.info.gpuDevices).toEqual([expect.objectContaining({ uuid: uuidOf(0), minor: undefined })]);
  expect(warnings.map(({ code }) => code)).toEqual(["GPU_MINOR_UNKNOWN"]);
});

test("a card in MIG mode is not offered, and gpuIndices skip it", async () => {
  const options = withGpus({ minor: 0, mig: true }, 1);
  const { agent, warnings, run } = await open(options);
  expect([agent.info.resources.get("gpus"), warnings.map(({ code }) => code)]).toEqual([1, ["GPU_IN_MIG_MODE"]]);
  expect((await run(["true"], { resources: "gpus:1", gpuIndices: [0] })).task.gpus).toEqual([uuidOf(1)]);
  expect((await discoverGpus(options.nvidiaSmi, 60, [])).gpus[0].memoryMiB).toBe(40960);
  await expect(open({ ...options, gpuDevices: [0] })).rejects.toThrow("MIG");
});

test("no nvidia-smi means no GPUs, which is reported only if there are devices", async () => {
  for (const program of ["no-such-nvidia-smi", join(scratch(), "nvidia-smi"), "/dev/null/nvidia-smi"]) {
    expect(await discoverGpus(program, 60, [])).toMatchObject({ gpus: [], warnings: [] });
    expect(await discoverGpus(program, 60, [0])).toMatchObject({ gpus: [], warnings: failure("/dev/nvidia0") });
  }
});

test.for([
  ["echo 'NVIDIA-SMI has failed'; exit 9", "exited with 9: NVIDIA-SMI has failed"],
  ["echo 'Failed to initialize NVML' >&2; exit 255", "Failed to initialize NVML"],
  ["echo 'No devices were found'", "No devices were found"],
  ["true", "no whole report"],
  ["echo '<nvidia_smi_log><gpu><uuid>GPU-1</uuid>'", "no whole report"],
  ["echo '<html></html>'", "no whole report"],
  ["echo '<nvidia_smi_log><gpu><uuid>N/A</uuid></gpu></nvidia_smi_log>'", "no UUID"],
  ["kill -KILL $$", "SIGKILL"],
])("an nvidia-smi that does %s is reported", async ([script, said]) => {
  const { agent, warnings } = await open({ nvidiaSmi: fakeProgram("nvidia-smi", script) });
  expect([agent.info.resources.get("gpus"), warnings]).toEqual([0, failure(said)]);
});

test.for(["wait", "exit"])("an nvidia-smi whose child hangs is given up and killed (%s)", async (last) => {
  const nvidiaSmi = fakeProgram("nvidia-smi", `sleep 600 & echo $! >"$(dirname "$0")/pid"; ${last}`);
  const { agent, warnings } = await open({ nvidiaSmi, nvidiaSmiTimeoutSeconds: 0.5 });
  expect([agent.info.gpuDevices, warnings]).toEqual([[], failure("no answer within 0.5 s")]);
  await until(() => !isAlive(read(join(dirname(nvidiaSmi), "pid")).trim() || "none"));
});

test("gpuDevices and a stated count choose among the cards", async () => {
  const offered = async (options) => {
    const { agent } = await open({ ...withGpus(1, 2, 3, 0), ...options });
    expect(agent.info.resources.get("gpus")).toBe(agent.info.gpuDevices.length);
    return agent.info.gpuDevices.map(({ index }) => index);
  };
  expect(await offered({ gpuDevices: [3, uuidOf(1)] })).toEqual([3, 1]);
  expect(await offered({ resources: "gpus:2" })).toEqual([0, 1]);
  await expect(offered({ resources: "gpus:5" })).rejects.toMatchObject({ code: "INVALID_RESOURCES" });
  await expect(offered({ resources: "gpus:1.5" })).rejects.toMatchObject({ code: "INVALID_RESOURCES" });
  await expect(offered({ gpuDevices: [4] })).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
  await expect(offered({ gpuDevices: [0, uuidOf(0)] })).rejects.toThrow("twice");
});

test("stated GPUs that cannot be found are handed out by number, with a warning", async () => {
  const { run, warnings } = await open({ resources: "gpus:2", nvidiaSmi: "no-such-nvidia-smi" });
  expect((await run("echo $CUDA_VISIBLE_DEVICES", { resources: "gpus:2" })).stdout).toBe("0,1\n");
  expect(warnings.map(({ code }) => code)).toContain("GPUS_UNCHECKED");
});

test("six sixths fit on one GPU", async () => {
  const { start } = await open(withGpus(0));
  for (let i = 0; i < 6; i++) {
    expect((await start(FOREVER, { resources: undefined, gpuShare: 1 / 6 })).gpus).toEqual([uuidOf(0)]);
  }
});

test.for([
  [[0.3334, 0.3334], 0.3334],
  [[1 / 6], 0.834],
])("beside %j, a GPU has no room for a share a hair too large", async ([shares, last]) => {
  const { start } = await open(withGpus(0));
  const share = (gpuShare) => start(FOREVER, { resources: undefined, gpuShare });
  for (const each of shares) expect((await share(each)).gpus).toEqual([uuidOf(0)]);
  expect((await share(last)).state).toBe("TASK_ERROR");
});

test("shares fill one GPU before the next, and a whole task gets none that is shared", async () => {
  const { start } = await open(withGpus(0, 1));
  const share = (gpuShare) => start(FOREVER, { resources: undefined, gpuShare });
  const tasks = [await share(0.7), await share(0.3), await share(0.1)];
  expect(tasks.map(({ gpus }) => gpus)).toEqual([[uuidOf(0)], [uuidOf(0)], [uuidOf(1)]]);
  expect((await start(FOREVER, { resources: "gpus:1" })).state).toBe("TASK_ERROR");
  expect((await start(FOREVER, { gpuShare: 0.001, gpuIndices: [0] })).state).toBe("TASK_ERROR");
  await tasks[2].kill();
  expect((await start(FOREVER, { resources: "gpus:1" })).gpus).toEqual([uuidOf(1)]);
});

test("a device that nvidia-smi does not list is denied, unless it may be the task's own", () => {
  const gpus = [0, undefined].map((minor, index) => ({ index, uuid: uuidOf(index), minor, mig: false }));
  const inventory = new GpuInventory({ gpus, deviceMinors: [0, 5], warnings: [] });
  const grants = [[], [uuidOf(0)], [uuidOf(1)]];
  expect(grants.map((granted) => inventory.minorsDeniedTo(granted))).toEqual([[0, 5], [5], [0]]);
});

test.for(["\\377\\377", "a\\001\\033[0m", "\\357\\277\\277", "R&D <x", "a\\n</process_name></gpu>", "<!--"])(
  "a process named %s hides no GPU",
  async (name) => {
    const card = (index) => `<gpu><uuid>${uuidOf(index)}</uuid><processes><process_info><pid>7</pid>
      <process_name>${name}</process_name>
      <used_memory>1 MiB</used_memory></process_info></processes><minor_number>${index}</minor_number></gpu>`;
    const nvidiaSmi = fakeProgram("nvidia-smi", `printf '<nvidia_smi_log>${card(0)}${card(1)}</nvidia_smi_log>'`);
    const { agent, warnings } = await open({ nvidiaSmi });
    expect([agent.info.gpuDevices.map(({ minor }) => minor), warnings]).toEqual([[0, 1], []]);
  },
);

test("stray bytes in another field hide no GPU", () => {
  const report = `<nvidia_smi_log><gpu><serial>\x01\uffff</serial><uuid>${uuidOf(0)}</uuid></gpu></nvidia_smi_log>`;
  expect(parseNvidiaXml(report)).toHaveLength(1);
});
