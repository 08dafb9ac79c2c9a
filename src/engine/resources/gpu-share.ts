import { checkBetween } from "../checks.js";
import { UNIT } from "./amount.js";

export function checkGpuShare(share: unknown): number {
  return checkBetween("gpuShare", share, 1 / UNIT, 1);
}
