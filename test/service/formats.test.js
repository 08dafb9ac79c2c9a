// What other programs read, checked by their tools.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@seriousme/openapi-schema-validator";
import parseMetrics from "parse-prometheus-text-format";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, MAIN, startServer, temporaryFolder } from "../support/service.js";

const PARTITION = 'a"b\\c\n} 1';
const has = (program) => spawnSync(program, ["--version"]).status === 0;
let server;

beforeAll(async () => {
  const agent = { partition: PARTITION, resources: "cpus:3;mem:1024;gpus:0" };
  server = await startServer({ config: { queues: { lab: { accessiblePartitions: "*" } }, agent } });
  await server.ended((await server.submit({ id: "private-name", partition: PARTITION })).id);
  await server.submit({ resources: "cpus:100" });
  await server.request("GET", "/private-name");
});
afterAll(cleanUp);

test("the description is valid OpenAPI 3.1, whose references all resolve", async () => {
  const document = await server.get("/openapi.json");
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  const { paths } = validator.resolveRefs();
  const submit = paths["/v1/jobs"].post;
  expect(submit.requestBody.content["application/json"].schema.required).toEqual(["command"]);
  expect(Object.keys(submit.responses)).toEqual(["200", "201", "default"]);
  expect(paths["/v1/jobs"].get.parameters.find(({ name }) => name === "limit")).toMatchObject({
    required: false,
    schema: { type: "integer", maximum: 1000 },
  });
  expect(Object.keys(paths["/v1/jobs/{id}/logs"].get.responses[200].content)).toEqual(["text/plain"]);
  expect(paths["/v1/tokens/{id}"].delete.responses[204].content).toBeUndefined();
  expect(paths["/health"].get.security).toEqual([]);
});

test("the description lets answers gain fields, but not requests, and has each type once", async () => {
  const { paths, components } = await server.get("/openapi.json");
  const { JobSpec, ...answered } = components.schemas;
  const responses = Object.values(paths).flatMap((path) => Object.values(path).map((route) => route.responses));
  expect(JSON.stringify([responses, answered])).not.toContain('"additionalProperties":false');
  expect(JobSpec.additionalProperties).toBe(false);
  expect(Object.keys(answered).filter((name) => name.endsWith("Input"))).toEqual([]);
});

test("the description is the one in api/", async () => {
  const { info, ...rest } = await server.get("/openapi.json");
  // A release alone changes nothing.
  const text = `${JSON.stringify({ info: { ...info, version: "any" }, ...rest }, undefined, 2)}\n`;
  await expect(text).toMatchFileSnapshot("../../api/openapi.json");
});

test("the metrics tell the cluster's state, with labels as text", async () => {
  const text = await server.get("/metrics");
  const families = parseMetrics(text);
  const samples = (name) => families.find((family) => family.name === `fairlot_${name}`).metrics;
  expect(samples("jobs")).toContainEqual({ labels: { state: "finished" }, value: "1" });
  expect(samples("jobs")).toContainEqual({ labels: { state: "pending" }, value: "1" });
  expect(samples("cluster_agents")).toContainEqual({ labels: { state: "ready" }, value: "1" });
  for (const name of ["leader", "store_up", "containers_started_total"])
    expect(samples(name)).toEqual([{ value: "1" }]);
  expect(samples("queue_maximum_resources")).toContainEqual({
    labels: { queue: "root.lab", partition: PARTITION, resource: "cpus" },
    value: "3",
  });
  expect(text).toContain('fairlot_http_request_duration_seconds_count{method="POST",route="/v1/jobs",status="201"} 2');
  expect(text).not.toContain("private-name");
  expect(families.filter(({ name, help }) => help === name)).toEqual([]);
});

test.runIf(has("promtool"))("promtool accepts the metrics", async () => {
  const input = await server.get("/metrics");
  expect(spawnSync("promtool", ["check", "metrics"], { input, encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: "",
  });
});

const unitsOfManual = () =>
  [...readFileSync("docs/service.md", "utf8").matchAll(/```ini\n(.*?)```/gs)].map(([, unit]) => unit);

test("the manual's units leave tasks, and the limits on them, to the agent", () => {
  // As in systemd, a key counts only in its section, and its last value stands.
  const services = unitsOfManual().map((unit) => {
    const section = unit.split(/^(?=\[)/m).find((each) => each.startsWith("[Service]"));
    return Object.fromEntries([...section.matchAll(/^(\w+)=(.*)$/gm)].map(([, key, value]) => [key, value]));
  });
  const needed = {
    TasksMax: "infinity",
    Delegate: "yes",
    KillMode: "process",
    OOMPolicy: "continue",
    Restart: "always",
  };
  expect(services).toMatchObject([needed, needed]);
});

test.runIf(has("systemd-analyze"))("systemd accepts the manual's units", () => {
  const units = unitsOfManual();
  expect(units).toHaveLength(2);
  for (const unit of units) {
    const file = join(temporaryFolder(), "fairlot.service");
    writeFileSync(file, unit.replace("/usr/local/bin/fairlot", `${process.execPath} ${MAIN}`));
    const { status, stderr } = spawnSync("systemd-analyze", ["verify", file], { encoding: "utf8" });
    // Before version 254 that key is unknown, as the manual says.
    const faults = stderr.split("\n").filter((line) => line.includes("fairlot") && !line.includes("DelegateSubgroup"));
    expect({ status, faults }).toEqual({ status: 0, faults: [] });
  }
});
