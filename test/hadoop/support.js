import { FairlotError } from "../../dist/engine/errors.js";
import { hadoopOptions } from "../../dist/hadoop/options.js";
import { expect } from "vitest";

export const P = "yarn.scheduler.capacity.";
export const ONE = { "root.queues": "a", "root.a.capacity": 100 };
export const NESTED = { ...ONE, "root.a.queues": "x,y", "root.a.x.capacity": 40, "root.a.y.capacity": 60 };

/** Adds the prefix to the keys that have none. */
export function full(properties) {
  return Object.fromEntries(Object.entries(properties).map(([k, v]) => [k.startsWith("yarn.") ? k : P + k, v]));
}

export const loadRaw = (input, options) => hadoopOptions(input, { onWarning() {}, ...options });
export const load = (properties, options) => loadRaw(full(properties), options);

export function messageOf(action) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(FairlotError);
    expect(error.code).toBe("INVALID_CONFIGURATION");
    return error.message;
  }
  throw new Error("it loaded");
}
