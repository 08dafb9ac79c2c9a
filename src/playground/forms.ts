import type { SchedulerSettings } from "fairlot";
import { YAMLError, parse } from "yaml";
import { typedPart } from "./page.js";
import type { Load, Machines, Scenario } from "./types.js";

const field = (section: string, name: string): HTMLInputElement =>
  typedPart(`${section} [name=${name}]`, HTMLInputElement);
const settingsField = (): HTMLTextAreaElement => typedPart("#settings textarea", HTMLTextAreaElement);

export function fillForms({ machines, settings, loads }: Scenario): void {
  settingsField().value = settings;
  for (const [name, value] of Object.entries(machines)) field("#machines", name).value = String(value);
  field("#load", "queue").value = loads[0]?.queue ?? "";
}

/** A key with nothing after its colon is an empty mapping, such as a queue with the defaults. */
export function readSettings(): SchedulerSettings {
  try {
    const settings: unknown = parse(settingsField().value, (_key, value) => value ?? {}, { logLevel: "error" });
    if (typeof settings === "object") return settings as SchedulerSettings;
  } catch (error) {
    // An alias that names nothing is a ReferenceError.
    throw error instanceof ReferenceError ? new YAMLError("YAMLParseError", [0, 0], "BAD_ALIAS", error.message) : error;
  }
  throw new YAMLError("YAMLParseError", [0, 0], "UNEXPECTED_TOKEN", "expected settings, such as `queues:`");
}

export function readMachines(): Machines {
  return { count: field("#machines", "count").valueAsNumber, resources: field("#machines", "resources").value };
}

export function readLoad(): Load {
  const text = (name: string): string => field("#load", name).value.trim();
  return {
    ...{ queue: text("queue"), user: text("user"), resources: text("resources") },
    ...{ containers: Number(text("containers")), gang: field("#load", "gang").checked },
    ...{ runMinutes: Number(text("runMinutes")), everyMinutes: Number(text("everyMinutes")) },
  };
}
