export { startAgent } from "./start.js";
export type { Program } from "./program.js";
export type * from "./types.js";
export type {
  Attributes,
  DiskJson,
  DiskSourceJson,
  LabelsJson,
  ReservationJson,
  ResourceJson,
  Resources,
  ResourcesInput,
  Warning,
} from "../../index.js";
