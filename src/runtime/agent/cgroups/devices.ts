import { denyCharacterDevices } from "./device-filter.js";
import type { Subsystem } from "./subsystem.js";

const NVIDIA_MAJOR = 195;

/** Only others' GPUs are denied, so that a task can still use whatever else the machine has. */
export const devices: Subsystem = {
  v1Controller: "devices",
  limit(group, { deniedGpuMinors }) {
    if (deniedGpuMinors.length === 0) return;
    if (group.version === 2) denyCharacterDevices(group.path, NVIDIA_MAJOR, deniedGpuMinors);
    else for (const minor of deniedGpuMinors) group.write("devices.deny", `c ${NVIDIA_MAJOR}:${minor} rwm`);
  },
};
