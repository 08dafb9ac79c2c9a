// Which cgroups an agent uses, and what it says of the rest.
import { FairlotError } from "../../engine/errors.js";
import type { Hierarchy } from "./cgroups/hierarchies.js";
import type { Layout } from "./cgroups/layout.js";
import { type SetUp, setUpCgroups, tearDown } from "./cgroups/set-up.js";
import type { AgentSettings } from "./options.js";
import type { Isolation, IsolationFeature } from "./types.js";

const FEATURES: IsolationFeature[] = ["cpu", "memory", "pids", "kill", "devices", "perf"];
const NO_CGROUPS: SetUp = { layout: [], causes: new Map() };

/** `layout` is for new tasks, and `roots` is all that was made. */
export function isolate(
  { isolation: wanted, perf, warn }: AgentSettings,
  name: string,
  hierarchies: readonly Hierarchy[],
  hasGpuDevices: boolean,
): { isolation: Isolation; layout: Layout; roots: Layout } {
  const setUp = wanted === "none" ? NO_CGROUPS : setUpCgroups(name, hierarchies);
  const isolation = describe(setUp, hierarchies);
  const isNeeded = (feature: string): boolean => feature !== "devices" || hasGpuDevices;
  const lacking = isolation.missing.filter(({ feature }) => isNeeded(feature) && feature !== "perf");
  const refuse = (code: "ISOLATION_UNAVAILABLE" | "PERF_UNAVAILABLE", message: string): never => {
    tearDown(setUp.layout);
    throw new FairlotError(code, message);
  };
  if (perf && !isolation.enforced.includes("perf")) {
    const cause = setUp.causes.get("perf") ?? 'isolation is "none"';
    refuse("PERF_UNAVAILABLE", `perfEvents needs a cgroup for each task, but ${cause}`);
  }
  const [first] = lacking;
  if (first) {
    const problem = `cgroups for ${lacking.map(({ feature }) => feature).join(", ")} (${first.cause}); ${first.mend}`;
    if (wanted === "cgroups") refuse("ISOLATION_UNAVAILABLE", `there can be no ${problem}`);
    warn({ code: "ISOLATION_UNAVAILABLE", message: `tasks run without ${problem}` });
  }
  return { isolation, layout: setUp.layout.filter(({ features }) => features.some(isNeeded)), roots: setUp.layout };
}

function describe({ layout, causes }: SetUp, hierarchies: readonly Hierarchy[]): Isolation {
  const enforced = FEATURES.filter((feature) => layout.some(({ features }) => features.includes(feature)));
  const missing = FEATURES.flatMap((feature) => {
    const cause = causes.get(feature);
    return cause === undefined ? [] : [{ feature, cause, mend: mendFor(feature, hierarchies) }];
  });
  if (layout.length === 0) return { mode: "none", enforced, missing };
  const versions = new Set(layout.map(({ version }) => version));
  return { mode: "cgroups", version: versions.size > 1 ? "hybrid" : versions.has(1) ? "v1" : "v2", enforced, missing };
}

function mendFor(feature: IsolationFeature, hierarchies: readonly Hierarchy[]): string {
  if (hierarchies.length === 0) return "that needs Linux, with cgroups mounted";
  const isRoot = process.getuid?.() === 0;
  const isV2 = hierarchies.every(({ controllers }) => !controllers.includes("memory"));
  if (!isV2 || feature === "devices")
    return isRoot ? "in a container, give it privileges and writable cgroups" : "run as root";
  return `start node itself in a cgroup of its own: systemd-run ${isRoot ? "" : "--user "}--scope -p Delegate=yes node …`;
}
