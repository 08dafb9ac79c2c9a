import { describe, expect, it } from "vitest";
import { launch, setUp } from "../support/examples.js";

function sampleName({ name, labels }) {
  const pairs = Object.entries(labels).map(([label, value]) => `${label}=${value}`);
  return pairs.length === 0 ? name : `${name}{${pairs.sort().join(",")}}`;
}

const samples = (allocator) =>
  Object.fromEntries(allocator.metrics().map((metric) => [sampleName(metric), metric.value]));

/** A task and a refusal on a1, a rescinded offer on a2, and a live one on a3. */
function setUpBusy() {
  const example = setUp({
    agents: { a1: "cpus:4", a2: "cpus:4", a3: "cpus:8" },
    frameworks: { f: "eng" },
    quotas: { eng: { limits: "cpus:12" }, ads: { guarantees: "cpus:2" } },
  });
  example.allocator.allocate();
  example.allocator.accept(1, [launch("t", "cpus:1")]);
  example.allocator.deactivateAgent("a2");
  return example;
}

describe("metrics", () => {
  it("count what has happened and measure what is", () => {
    expect(samples(setUpBusy().allocator)).toMatchObject({
      fairlot_cycles_total: 1,
      fairlot_offers_made_total: 3,
      fairlot_offers_rescinded_total: 1,
      fairlot_tasks_started_total: 1,
      "fairlot_agents{state=active}": 2,
      "fairlot_agents{state=inactive}": 1,
      fairlot_frameworks: 1,
      fairlot_offers: 1,
      fairlot_tasks: 1,
      fairlot_refusals: 1,
      "fairlot_cluster_resources{resource=cpus}": 16,
      "fairlot_held_resources{resource=cpus}": 5,
      "fairlot_headroom_resources{resource=cpus}": 2,
      "fairlot_role_dominant_share{role=eng}": 0.3125,
      "fairlot_role_consumed_resources{resource=cpus,role=eng}": 5,
      "fairlot_role_guaranteed_resources{resource=cpus,role=ads}": 2,
      "fairlot_role_limit_resources{resource=cpus,role=eng}": 12,
    });
  });

  it("follow Prometheus' naming, with no sample twice", () => {
    const metrics = setUpBusy().allocator.metrics();
    for (const { name, type } of metrics) {
      expect(name).toMatch(/^fairlot(_[a-z]+)+$/);
      expect(type, name).toBe(name.endsWith("_total") ? "counter" : "gauge");
    }
    expect(new Set(metrics.map(sampleName)).size).toBe(metrics.length);
  });

  it("stop counting a refusal when it ends", () => {
    const { allocator, clock } = setUpBusy();
    clock.nowMs = 5000;
    expect(samples(allocator).fairlot_refusals).toBe(0);
  });

  it("go on across a snapshot", () => {
    const { allocator } = setUpBusy();
    expect(samples(setUp({ restore: allocator.snapshot() }).allocator)).toEqual(samples(allocator));
  });
});
