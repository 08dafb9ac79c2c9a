// What was written, from etcd's own history. An agent refuses what does not fit, so only this shows a leader that asks
// too much.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { Resources } from "fairlot";
import { expect } from "vitest";
import { CPUS } from "./stream.js";

const LEADER = "/fairlot/cluster/-/leader";
const LEADERS_KINDS = ["task", "outcome", "assignment", "agent"];

const textOf = (base64) => String(Buffer.from(base64 ?? "", "base64"));

/** Every change so far, in order. A removal has no value. */
async function changesIn(etcd) {
  const mark = randomUUID();
  etcd.control("put", "/mark", mark);
  const words = [`--endpoints=${etcd.urls}`, "watch", "--rev=1", "--prefix", "--write-out=json", "/"];
  const child = spawn("etcdctl", words, {
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, ETCDCTL_API: "3" },
  });
  const changes = [];
  try {
    for await (const line of createInterface(child.stdout)) {
      for (const { kv } of JSON.parse(line).Events) {
        const [key, text] = [textOf(kv.key), textOf(kv.value)];
        if (text === mark) return changes;
        if (key === "/mark") continue;
        changes.push({
          key,
          value: text ? JSON.parse(text) : undefined,
          revision: kv.mod_revision,
          version: kv.version,
        });
      }
    }
    throw new Error("etcd's history ended early");
  } finally {
    child.kill("SIGKILL");
  }
}

/** Resolves to the names of the leaders, term by term. */
export async function checkHistory(etcd) {
  const changes = await changesIn(etcd);
  const writers = new Map(
    changes.flatMap(({ key, value, revision }) => (key === LEADER && value ? [[revision, value.name]] : [])),
  );
  const [leaders, faults, assigned, standing] = [[], [], new Set(), new Map()];
  let leader;
  for (const [at, { key, value, revision, version }] of changes.entries()) {
    const [, , , owner, kind, attempt] = key.split("/");
    const fault = (text) => faults.push(`${key} at ${revision}: ${text}`);
    if (key === LEADER && !value) leader = undefined;
    if (key === LEADER && version === 1) leaders.push((leader = value.name));
    if (LEADERS_KINDS.includes(kind) && (leader === undefined || writers.get(revision) !== leader)) {
      fault("written by one that did not lead");
    }
    if (kind === "report" && value?.reason === "REASON_INSUFFICIENT_RESOURCES") fault("refused for lack of room");
    if (kind === "assignment" && version === 1) {
      if (assigned.has(attempt)) fault("assigned twice");
      assigned.add(attempt);
      standing.set(key, { owner, cpus: Resources.parse(value.launch.resources).get("cpus") });
    }
    if (kind === "assignment" && !value) standing.delete(key);
    if (changes[at + 1]?.revision === revision) continue;
    const used = {};
    for (const each of standing.values()) used[each.owner] = (used[each.owner] ?? 0) + each.cpus;
    if (Math.max(...Object.values(used)) > CPUS) fault(`overcommitted: ${JSON.stringify(used)}`);
  }
  expect(faults).toEqual([]);
  expect(assigned.size).toBeGreaterThan(10);
  return leaders;
}
