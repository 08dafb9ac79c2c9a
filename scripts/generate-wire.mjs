// Writes both sides' readers and writers from the descriptions in protocol/.
import { mkdirSync, writeFileSync } from "node:fs";
import { format } from "prettier";
import * as allocator from "../protocol/allocator.js";
import * as scheduler from "../protocol/scheduler.js";
import * as symbols from "../protocol/symbols.js";
import { hostSide } from "./wire/host-side.mjs";
import { kernelDispatch, kernelSide } from "./wire/kernel-side.mjs";

const protocols = [
  { name: "symbols", ...symbols, handlers: "commands", link: { type: "Connection", module: "../kernel/channel.js" } },
  {
    ...{ name: "allocator", ...allocator, handlers: "offers/commands" },
    link: { type: "AllocatorLink", module: "../allocator/link.js" },
  },
  {
    ...{ name: "scheduler", ...scheduler, handlers: "capacity/commands" },
    link: { type: "SchedulerLink", module: "../scheduler/link.js" },
  },
];
protocols.flatMap(({ commands }) => Object.values(commands)).forEach((command, index) => (command.opcode = index));

async function write(folder, name, code) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/${name}.ts`, await format(code, { parser: "typescript", printWidth: 120 }));
}

for (const protocol of protocols) {
  await write("assembly/generated", protocol.name, kernelSide(protocol));
  await write("src/engine/generated", protocol.name, hostSide(protocol));
}
await write("assembly", "dispatch.generated", kernelDispatch(protocols));
