// `ports:2` in a job asks for any two of its agent's ports.
import { invalidResources } from "../../engine/resources/kind.js";
import { Resources, type ResourcesInput } from "../../engine/resources/resources.js";

const MOST_PICKED = 1000;

/** How many ports are to be picked, and what is asked for besides. */
export function splitPorts(input: ResourcesInput): { count: number; rest: Resources } {
  const resources = Resources.parse(input);
  const entries = resources.get("ports") > 0 ? resources.toJSON() : [];
  const count =
    entries.find(({ name, scalar, reservations }) => name === "ports" && scalar && !reservations?.length)?.scalar
      ?.value ?? 0;
  return { count, rest: count > 0 ? resources.subtract({ ports: count }) : resources };
}

export function checkPorts(resources: string, gpuShare: number | undefined): void {
  const { count, rest } = splitPorts(resources);
  const details = { path: ["resources"] };
  if (!Number.isInteger(count) || count > MOST_PICKED) {
    invalidResources(
      `ports must be a whole number up to ${MOST_PICKED}, or a range such as [31000-31001], not ${count}`,
      details,
    );
  }
  if (count > 0 && rest.get("ports") > 0) invalidResources("a task either names its ports or counts them", details);
  if (count > 0 && rest.isEmpty && gpuShare === undefined) {
    invalidResources("a task needs more than a number of ports; add cpus or mem", details);
  }
}

export function rangesOfPorts(resources: Resources): { begin: number; end: number }[] {
  if (resources.get("ports") === 0) return [];
  return resources
    .toJSON()
    .flatMap(({ name, ranges, reservations }) => (name === "ports" && !reservations?.length && ranges?.range) || []);
}

export function asPorts(ranges: readonly { begin: number; end: number }[]): Resources {
  return Resources.parse({ ports: `[${ranges.map(({ begin, end }) => `${begin}-${end}`).join()}]` });
}
