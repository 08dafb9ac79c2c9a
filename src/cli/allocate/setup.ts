import { type AgentGroup, agentIds, duplicateAgent } from "../../files/agent-group.js";
import { blame, type Place } from "../../files/input-error.js";
import { type Allocator, createAllocator, type ErrorCode, FairlotError, Resources } from "../../index.js";
import type { Cluster, RoleSettings, Workload } from "./cluster.js";

/** Enough calls to fill the worker's batches, without a promise alive for each of a million agents. */
const CALLS_IN_FLIGHT = 4096;

/** An allocator that knows the cluster. Its clock stands still, so a refusal lasts and the same file gives the same run. */
export async function setUpAllocator(cluster: Cluster): Promise<Allocator> {
  const allocator = await at(() => cluster.optionsPlace, createAllocator({ ...cluster.options, clock: () => 0 }));
  try {
    await finishAll(addRoles(allocator, cluster.roles));
    await finishAll(addFrameworks(allocator, cluster.workloads));
    await finishAll(addAgents(allocator, cluster.agents));
    return allocator;
  } catch (error) {
    await allocator.close();
    throw error;
  }
}

function* addRoles(allocator: Allocator, roles: readonly RoleSettings[]): Generator<Promise<void>> {
  for (const settings of roles) {
    const { role, weight, quota } = settings;
    const quotaPlace = (code: ErrorCode): Place =>
      settings.placeOf(code === "INVALID_ROLE" ? undefined : suspectOf(settings, code));
    // A call for a role with no quota still checks its name.
    if (weight === undefined || quota.guarantees !== undefined || quota.limits !== undefined) {
      yield at(quotaPlace, allocator.setQuota(role, quota));
    }
    if (weight !== undefined) {
      const weightPlace = (code: ErrorCode): Place => settings.placeOf(code === "INVALID_ROLE" ? undefined : "weight");
      yield at(weightPlace, allocator.setWeight(role, weight));
    }
  }
}

/** Which half of a refused quota is at fault, where that can be told. */
function suspectOf({ quota }: RoleSettings, code: ErrorCode): "guarantees" | "limits" | undefined {
  if (quota.guarantees === undefined) return "limits";
  if (quota.limits === undefined) return "guarantees";
  if (code !== "INVALID_RESOURCES") return undefined;
  try {
    Resources.parse(quota.guarantees);
    return "limits";
  } catch {
    return "guarantees";
  }
}

function* addFrameworks(allocator: Allocator, workloads: readonly Workload[]): Generator<Promise<void>> {
  for (const workload of workloads) {
    const placeOf = (code: ErrorCode): Place => {
      if (code === "DUPLICATE_ID") return workload.placeOf("id");
      if (code === "INVALID_RESOURCES") return workload.placeOf("task");
      const isConstrained = Object.values(workload.spec.constraints ?? {}).flat().length > 0;
      return workload.placeOf(code !== "INVALID_ROLE" && isConstrained ? "constraints" : "roles");
    };
    yield at(placeOf, allocator.addFramework(workload.spec));
  }
}

function* addAgents(allocator: Allocator, groups: readonly AgentGroup[]): Generator<Promise<void>> {
  for (const group of groups) {
    const { resources, attributes } = group;
    for (const id of agentIds(group)) {
      yield allocator.addAgent({ id, resources, attributes }).catch((error: unknown) => {
        const code = error instanceof FairlotError ? error.code : undefined;
        if (code === "DUPLICATE_ID") throw duplicateAgent(id, group, groups);
        throw blame(error, group.placeOf(code === "INVALID_ARGUMENT" ? "attributes" : "resources"));
      });
    }
  }
}

async function at<Result>(placeOf: (code: ErrorCode) => Place, call: Promise<Result>): Promise<Result> {
  try {
    return await call;
  } catch (error) {
    throw error instanceof FairlotError ? blame(error, placeOf(error.code)) : error;
  }
}

async function finishAll(calls: Iterable<Promise<void>>): Promise<void> {
  let batch: Promise<void>[] = [];
  for (const call of calls) {
    batch.push(call);
    if (batch.length < CALLS_IN_FLIGHT) continue;
    await Promise.all(batch);
    batch = [];
  }
  await Promise.all(batch);
}
