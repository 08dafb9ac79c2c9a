import { tolerating } from "../../../system/failures.js";
import { type Subsystem, clampWhole } from "./subsystem.js";

/** The kernel's default, on both versions. */
const PERIOD_MICROS = 100_000;
const LEAST_QUOTA_MICROS = 1000;
const MOST_QUOTA_MICROS = 2 ** 44 - 1;

export const cpu: Subsystem = {
  v1Controller: "cpu",
  v2Controller: "cpu",

  limit(group, { cpus, cpuQuota }) {
    if (group.version === 1) group.write("cpu.shares", clampWhole(cpus * 1024, 2, 262_144));
    else group.write("cpu.weight", clampWhole(cpus * 100, 1, 10_000));
    if (!cpuQuota || cpus === 0) return;
    const quota = clampWhole(cpus * PERIOD_MICROS, LEAST_QUOTA_MICROS, MOST_QUOTA_MICROS);
    if (group.version === 2) group.write("cpu.max", `${quota} ${PERIOD_MICROS}`);
    // v1 refuses more than an ancestor has, and that lower quota then holds anyway.
    else tolerating(["EINVAL"], () => group.write("cpu.cfs_quota_us", quota));
  },

  usage: (group) => ({
    throttledSeconds:
      group.version === 1
        ? group.number("cpu.stat", "throttled_time", 1e9)
        : group.number("cpu.stat", "throttled_usec", 1e6),
  }),

  allowance(group) {
    const files = group.version === 1 ? ["cpu.cfs_quota_us", "cpu.cfs_period_us"] : ["cpu.max"];
    const [quota = NaN, period = NaN] = files.flatMap((file) => group.words(file)).map(Number);
    return quota > 0 ? quota / period : undefined;
  },
};

export const cpuAccounting: Subsystem = {
  v1Controller: "cpuacct",
  prefersV2: true,
  usage: (group) => ({
    cpuSeconds:
      group.version === 1 ? group.number("cpuacct.usage", undefined, 1e9) : group.number("cpu.stat", "usage_usec", 1e6),
  }),
};
