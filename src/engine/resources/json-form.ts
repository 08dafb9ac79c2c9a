// Mesos' JSON form. Objects are rebuilt with their fields in one order, since a kind's identity is their JSON.
import {
  checkChoice,
  checkFields,
  checkId,
  checkList,
  checkString,
  compareText,
  isRecord,
  mismatch,
} from "../checks.js";
import { UNIT, toAmount, toExactUnits } from "./amount.js";
import type { Bundle } from "./bundle.js";
import { type Entry, checkedRangesEntry, checkedSetEntry, scalarEntry } from "./entry.js";
import { type Kind, invalidResources, makeKind } from "./kind.js";
import type { DiskJson, DiskSourceJson, LabelsJson, ReservationJson, ResourceJson } from "./mesos-types.js";
import type { Range } from "./ranges.js";
import { checkRole } from "./role.js";

const CODE = "INVALID_RESOURCES";
const MODES = ["RW", "RO"] as const;
const VALUE_FIELDS = { SCALAR: "scalar", RANGES: "ranges", SET: "set" } as const;
const RESOURCE_FIELDS = [
  ...(["name", "type", "scalar", "ranges", "set", "reservations", "role", "reservation"] as const),
  // `allocation_info` says who an offer was for, which is no part of a resource; it is read and dropped.
  ...(["disk", "revocable", "shared", "allocation_info"] as const),
];

function optionalStrings<Field extends string>(
  from: Partial<Record<NoInfer<Field>, unknown>>,
  ...fields: Field[]
): Partial<Record<Field, string>> {
  const strings: Partial<Record<Field, string>> = {};
  for (const field of fields) if (from[field] !== undefined) strings[field] = checkString(field, from[field], CODE);
  return strings;
}

/** Sorted, since their order means nothing. */
function readLabels(value: unknown): LabelsJson | undefined {
  if (value === undefined) return undefined;
  const readLabel = (item: unknown): LabelsJson["labels"][number] => {
    const label = checkFields("a label", item, ["key", "value"], CODE);
    return { key: checkString("a label's key", label.key, CODE), ...optionalStrings(label, "value") };
  };
  const labels = checkList("labels", checkFields("labels", value, ["labels"], CODE).labels ?? [], readLabel, CODE);
  labels.sort((a, b) => compareText(JSON.stringify(a), JSON.stringify(b)));
  return labels.length > 0 ? { labels } : undefined;
}

function readReservation(value: unknown): ReservationJson {
  const fields = checkFields("a reservation", value, ["type", "role", "principal", "labels"], CODE);
  const labels = readLabels(fields.labels);
  return {
    type: checkChoice("a reservation's type", fields.type, ["STATIC", "DYNAMIC"], CODE),
    role: checkRole(fields.role),
    ...optionalStrings(fields, "principal"),
    ...(labels && { labels }),
  };
}

function readReservations(stack: unknown, olderRole: unknown, olderDetails: unknown): ReservationJson[] {
  const reservations = checkList("reservations", stack ?? [], readReservation, CODE);
  const top = reservations.at(-1);
  if (top) {
    // Mesos' endpoints write both forms at once.
    if (olderRole !== undefined && olderRole !== top.role) mismatch("role", `${top.role} or absent`, olderRole, CODE);
    return reservations;
  }
  const role = olderRole ?? "*";
  if (olderDetails === undefined) return role === "*" ? [] : [readReservation({ type: "STATIC", role })];
  const details = checkFields("reservation", olderDetails, ["principal", "labels"], CODE);
  return [readReservation({ type: "DYNAMIC", role, ...details })];
}

function readSource(value: unknown): DiskSourceJson {
  const names = ["type", "path", "mount", "id", "vendor", "profile", "metadata"] as const;
  const fields = checkFields("a disk source", value, names, CODE);
  const readRoot = (place: unknown): { root?: string } =>
    optionalStrings(checkFields("a disk's path or mount", place, ["root"], CODE), "root");
  const metadata = readLabels(fields.metadata);
  return {
    type: checkChoice("a disk source's type", fields.type, ["PATH", "MOUNT", "BLOCK", "RAW"], CODE),
    ...(fields.path !== undefined && { path: readRoot(fields.path) }),
    ...(fields.mount !== undefined && { mount: readRoot(fields.mount) }),
    ...optionalStrings(fields, "id", "vendor", "profile"),
    ...(metadata && { metadata }),
  };
}

function readDisk(value: unknown): DiskJson {
  const { source, persistence, volume } = checkFields("disk", value, ["source", "persistence", "volume"], CODE);
  const disk: DiskJson = source === undefined ? {} : { source: readSource(source) };
  if (persistence !== undefined) {
    const fields = checkFields("persistence", persistence, ["id", "principal"], CODE);
    disk.persistence = { id: checkId("a persistence id", fields.id, CODE), ...optionalStrings(fields, "principal") };
  }
  if (volume !== undefined) {
    const fields = checkFields("volume", volume, ["container_path", "host_path", "mode"], CODE);
    disk.volume = { ...optionalStrings(fields, "container_path", "host_path") };
    if (fields.mode !== undefined) disk.volume.mode = checkChoice("a volume's mode", fields.mode, MODES, CODE);
  }
  return disk;
}

function readMarker(what: string, value: unknown): boolean {
  if (value === undefined) return false;
  if (!isRecord(value) || Object.keys(value).length > 0) mismatch(what, "{} or absent", value, CODE);
  return true;
}

function readRange(value: unknown): Range {
  const { begin, end } = checkFields("a range", value, ["begin", "end"], CODE);
  if (typeof begin !== "number" || typeof end !== "number") mismatch("a range", "two numbers", value, CODE);
  return [begin, end];
}

function readValue(kind: Kind, value: unknown): Entry {
  const what = `the field ${VALUE_FIELDS[kind.type]} of ${kind.name}`;
  if (kind.type === "SCALAR") {
    return scalarEntry(kind, toAmount(kind.name, checkFields(what, value, ["value"], CODE).value));
  }
  if (kind.type === "RANGES") {
    const { range = [] } = checkFields(what, value, ["range"], CODE);
    return checkedRangesEntry(kind, checkList("range", range, readRange, CODE));
  }
  const { item = [] } = checkFields(what, value, ["item"], CODE);
  const readItem = (each: unknown): string => checkString("a set's item", each, CODE);
  return checkedSetEntry(kind, checkList("item", item, readItem, CODE));
}

function readResource(value: unknown): Entry {
  const fields = checkFields("a resource", value, RESOURCE_FIELDS, CODE);
  const kind = makeKind({
    name: checkString("a resource's name", fields.name, CODE),
    type: checkChoice("a resource's type", fields.type, ["SCALAR", "RANGES", "SET"], CODE),
    reservations: readReservations(fields.reservations, fields.role, fields.reservation),
    disk: readDisk(fields.disk ?? {}),
    revocable: readMarker("revocable", fields.revocable),
    shared: readMarker("shared", fields.shared),
  });
  const own = VALUE_FIELDS[kind.type];
  const stray = Object.values(VALUE_FIELDS).find((field) => field !== own && fields[field] !== undefined);
  if (stray) invalidResources(`${kind.name} is of type ${kind.type}, and cannot have the field ${stray}`);
  return readValue(kind, fields[own]);
}

export function parseJson(resources: unknown): Entry[] {
  return checkList("resources", resources, readResource, CODE);
}

function printResource({ kind, ranges, items }: Entry, value: number): ResourceJson {
  const { name, type, reservations, disk } = kind;
  const json: ResourceJson = { name, type };
  if (type === "SCALAR") json.scalar = { value };
  else if (type === "RANGES") json.ranges = { range: ranges.map(([begin, end]) => ({ begin, end })) };
  else json.set = { item: [...items] };
  if (reservations.length > 0) json.reservations = structuredClone([...reservations]);
  if (disk.source ?? disk.persistence) json.disk = structuredClone(disk);
  if (kind.revocable) json.revocable = {};
  if (kind.shared) json.shared = {};
  return json;
}

/** One object for each copy, none of which shares anything with the bundle. */
export function printJson(bundle: Bundle): ResourceJson[] {
  return bundle.flatMap((entry) => {
    const { kind, amount, copies } = entry;
    const isSum = kind.type === "SCALAR" && kind.divisible;
    const values = isSum ? toExactUnits(amount) : new Array<number>(copies).fill(amount / UNIT);
    return values.map((value) => printResource(entry, value));
  });
}
