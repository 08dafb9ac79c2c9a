import { readdirSync } from "node:fs";
import type { Warning } from "../../../engine/common/warning.js";
import { messageOf } from "../../../system/failures.js";
import { runProgram } from "../../../system/programs.js";
import type { Gpu } from "../types.js";
import { parseNvidiaXml } from "./nvidia-xml.js";

export interface Discovery {
  gpus: Gpu[];
  /** The N of each /dev/nvidiaN, which may be more than nvidia-smi lists. */
  deviceMinors: number[];
  warnings: Warning[];
}

export function findDeviceMinors(devices = "/dev"): number[] {
  return readdirSync(devices).flatMap((name) => /^nvidia(\d+)$/.exec(name)?.slice(1).map(Number) ?? []);
}

export async function discoverGpus(
  program: string,
  timeoutSeconds: number,
  deviceMinors: number[],
): Promise<Discovery> {
  const failed = (problem: string): Discovery => {
    const message = `no GPUs were found, since ${program} ${problem}`;
    return { gpus: [], deviceMinors, warnings: [{ code: "GPU_DISCOVERY_FAILED", message }] };
  };
  const { stdout, failure, isMissing } = await runProgram(program, ["-q", "-x"], timeoutSeconds);
  if (isMissing && deviceMinors.length === 0) return { gpus: [], deviceMinors, warnings: [] };
  if (isMissing) return failed(`is missing, though there is /dev/nvidia${deviceMinors[0] ?? ""}; install it`);
  if (failure !== undefined) return failed(failure);
  try {
    const gpus = parseNvidiaXml(stdout);
    return { gpus, deviceMinors, warnings: gpus.flatMap(warningsOf) };
  } catch (error) {
    return failed(messageOf(error));
  }
}

function warningsOf({ index, uuid, mig, minor }: Gpu): Warning[] {
  const gpu = `GPU ${index} (${uuid})`;
  if (mig) return [{ code: "GPU_IN_MIG_MODE", message: `${gpu} is split by MIG, and so is not offered` }];
  if (minor !== undefined) return [];
  return [{ code: "GPU_MINOR_UNKNOWN", message: `${gpu} has no minor number, so other tasks may be able to open it` }];
}
