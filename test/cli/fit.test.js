import { expect, test } from "vitest";
import { fitTasks } from "../../dist/cli/allocate/fit.js";
import { Resources } from "../../dist/index.js";

const sorted = (text) => Resources.parse(text).toString();

test.each([
  ["as many as fit", "cpus:2;mem:1", "cpus:5;mem:9", ["cpus:2;mem:1", "cpus:2;mem:1"]],
  ["no more than asked", "cpus:1", "cpus:9", ["cpus:1", "cpus:1", "cpus:1"]],
  ["none without one of the resources", "cpus:1;gpus:1", "cpus:9", []],
  ["reserved resources first", "cpus:2", "cpus:3;cpus(a):3", ["cpus(a):2", "cpus(a):1;cpus:1", "cpus:2"]],
  ["only the reservation that the task names", "cpus(a):2", "cpus:9;cpus(a/b):9;cpus(a):3", ["cpus(a):2"]],
  ["a named port once", "ports:[80-80]", "ports:[70-90]", ["ports:[80-80]"]],
  ["none without the named port", "ports:[80-80]", "ports:[81-90]", []],
  ["named ports, partly reserved", "ports:[1-4]", "ports:[1-2];ports(a):[3-9]", ["ports:[1-2];ports(a):[3-4]"]],
  ["any two ports", "ports:2", "ports:[1-1,5-8]", ["ports:[1-1,5-5]", "ports:[6-7]"]],
  ["any two of a set, reserved first", "slots:2", "slots:{a,b};slots(r):{c}", ["slots:{a};slots(r):{c}"]],
])("an offer gives %s", (_, task, offer, expected) => {
  expect(fitTasks(Resources.parse(task), Resources.parse(offer), 3).map(String)).toEqual(expected.map(sorted));
});

test("a plain disk is not cut from a mounted one", () => {
  const mount = { name: "disk", type: "SCALAR", scalar: { value: 100 }, disk: { source: { type: "MOUNT" } } };
  expect(fitTasks(Resources.parse("disk:10"), Resources.parse([mount]), 1)).toEqual([]);
  expect(fitTasks(Resources.parse([mount]), Resources.parse([mount]), 2)).toHaveLength(1);
});
