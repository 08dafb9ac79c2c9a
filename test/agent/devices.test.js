import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { openAgent, scratch, testWith, uuidOf, withGpus } from "../support/agents.js";

const test = testWith("devices", "deviceNodes");

/** Makes a node for each of four GPUs. A granted one, without a driver, fails to open with another error. */
function probe() {
  const cwd = scratch();
  for (const minor of "0123") execFileSync("mknod", [`${cwd}/${minor}`, "c", "195", minor]);
  const script = `for n in 0 1 2 3; do
    case $( (: <$n) 2>&1) in *"not permitted"*) ;; *) printf $n ;; esac
  done
  head -c1 /dev/zero >/dev/null && echo " $CUDA_VISIBLE_DEVICES"`;
  return async ({ run }, spec) => (await run(script, { cwd, env: { LC_ALL: "C" }, ...spec })).stdout.split(/[ \n]/, 2);
}

test("a task can open only its own GPUs, whose minors are not their indices", async () => {
  const opens = probe();
  const agent = await openAgent(withGpus(1, 2, 3, 0));
  expect(await opens(agent, { resources: "gpus:1", gpuIndices: [0] })).toEqual(["1", uuidOf(0)]);
  expect(await opens(agent, { resources: "gpus:2", gpuIndices: [3, 1] })).toEqual(["02", `${uuidOf(3)},${uuidOf(1)}`]);
  expect(await opens(agent, { gpuShare: 0.5, gpuIndices: [2] })).toEqual(["3", uuidOf(2)]);
  expect((await opens(agent, { resources: "gpus:4" }))[0]).toBe("0123");
  expect(await opens(agent, {})).toEqual(["", ""]);
});

test("cards that are not offered are denied too", async () => {
  const agent = await openAgent({ ...withGpus(1, 2, { minor: 3, mig: true }, 0), gpuDevices: [1, 3] });
  expect((await probe()(agent, { resources: "gpus:2" }))[0]).toBe("02");
});

test("a minor of N/A is not taken for 0", async () => {
  const agent = await openAgent(withGpus("N/A", 0, 1));
  expect(await probe()(agent, { resources: "gpus:1", gpuIndices: [0] })).toEqual(["23", uuidOf(0)]);
});
