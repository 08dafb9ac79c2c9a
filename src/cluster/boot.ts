import { readFileSync } from "node:fs";

/** It differs between machines, even clones of one, and after each reboot. Empty where the system has none. */
export function bootId(): string {
  try {
    return readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim();
  } catch {
    return "";
  }
}
