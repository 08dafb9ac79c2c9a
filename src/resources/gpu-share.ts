import { checkBetween } from "../checks.js";
import { UNIT } from "./amount.js";

/** Keeps a share such as 1 - 0.9, whose float is a little less, from losing a thousandth. */
const FLOAT_SLACK = 1e-6;

/** In thousandths, rounded down so that n shares of 1/n fit on one GPU. */
export function checkGpuShare(share: unknown): number {
  return Math.floor(checkBetween("gpuShare", share, 1 / UNIT, 1) * UNIT + FLOAT_SLACK);
}
