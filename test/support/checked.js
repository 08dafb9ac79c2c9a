// Schedulers on the checked build of the kernel, which recounts its totals and scans its indexes after every command.
import { readFileSync } from "node:fs";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { KernelInstance } from "../../dist/engine/kernel/instance.js";
import { openSchedulerSync } from "../../dist/engine/scheduler/create.js";

const kernel = new WebAssembly.Module(readFileSync(new URL("../../build/kernel.wasm", import.meta.url)));

export const createCheckedScheduler = (options) =>
  openSchedulerSync(new DirectChannel(new KernelInstance(kernel)), options);
