import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

const FOLDER = new URL("../fixtures/mesos/", import.meta.url);
const SUFFIX = ".jsonl.gz";

/** The cases of one recording, such as "resources" or "quota". */
export function readRecording(name) {
  const text = gunzipSync(readFileSync(new URL(name + SUFFIX, FOLDER))).toString("utf8");
  return text
    .split("\n")
    .filter((line) => line !== "")
    .map((line) => JSON.parse(line));
}

/** The recordings whose cases are runs of an allocator. */
export const allocatorRecordings = readdirSync(FOLDER)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length))
  .filter((name) => name !== "resources");
