import { availableParallelism, cpus, totalmem } from "node:os";
import { formatSize, plural } from "../../wording/text.js";

/** What a benchmark ran on. It has no host name, since figures get pasted in public. */
export interface Machine {
  cpu: string;
  /** Those that this process may use. */
  cores: number;
  memoryMiB: number;
  platform: string;
  node: string;
}

export function thisMachine(): Machine {
  return {
    cpu: cpus()[0]?.model.trim() || "an unknown processor",
    cores: availableParallelism(),
    memoryMiB: Math.round(totalmem() / 2 ** 20),
    platform: `${process.platform} ${process.arch}`,
    node: process.versions.node,
  };
}

export function describeMachine({ cpu, cores, memoryMiB, platform, node }: Machine): string {
  return `Node ${node}, ${platform}, ${plural(cores, "core")} of ${cpu}, ${formatSize(memoryMiB)} of memory`;
}
