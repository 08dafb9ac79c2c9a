import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readMachines } from "../../dist/files/machines.js";
import { scratchFile } from "./scratch.js";

async function read(content, known) {
  const file = scratchFile("m.csv", content);
  const machines = [];
  for await (const { id, count, resources, attributes } of readMachines(file, known)) {
    machines.push({ id, count, resources: resources.toString(), attributes });
  }
  return machines;
}

test("openb's columns are converted, and the model is an attribute", async () => {
  expect(await read(readFileSync(new URL("../fixtures/cli/openb-columns.csv", import.meta.url)))).toEqual([
    { id: "rack1-a", resources: "cpus:31.5;mem:131072", attributes: {} },
    { id: "rack1-b", resources: "cpus:96;gpus:8;mem:786432", attributes: { model: "V100M32" } },
    { id: "rack1-c", resources: "cpus:48;gpus:2;mem:262144", attributes: { model: "T4" } },
  ]);
});

test.each([
  "id,cpus,mem\nn,1.5,2048",
  "Hostname,CPU,Memory (GiB)\nn,1.5,2",
  "Node Name;CPU cores;RAM [GB]\nn;1,5;2",
  "id,cpus,mem\nn,1500m,2 GB",
  "id,cpus,mem_gb,gpus\nn,1.5 cores,2048Mi,",
  "id,vcpus,memory_bytes\nn,1.5,2147483648",
  ",id,cpus,mem,\n0,n,1.5,2048,",
])("%j is 1.5 cpus and 2 GiB", async (content) => {
  expect(await read(content)).toEqual([{ id: "n", resources: "cpus:1.5;mem:2048", attributes: {} }]);
});

test("other columns are resources if they hold amounts, unless they are marked or known as attributes", async () => {
  const [machine] = await read(`name,id,count,Licences,ports,slots,Rack,attr:Tier,Owner (team),IP
big,n,3,2,80-89,"{a,b}",7,01,ops,10.0.0.1`);
  expect(machine).toEqual({
    id: "n",
    count: 3,
    resources: "licences:2;ports:[80-89];slots:{a,b}",
    attributes: { name: "big", rack: "7", tier: "01", owner_team: "ops", ip: "10.0.0.1" },
  });
});

test("names that tasks and constraints use settle a column's kind and letter case", async () => {
  const known = { resources: ["FPGA"], attributes: ["cpuGen"] };
  expect(await read("id,fpga,CPUGEN\nn,1,4", known)).toEqual([
    { id: "n", resources: "FPGA:1", attributes: { cpuGen: "4" } },
  ]);
  await expect(read("id,cpus,fpga\nn,1,yes", known)).rejects.toThrow('m.csv:2: fpga: "yes" is not a number');
});

test.each([
  ["cpus,mem\n1,2", "m.csv:1: expected a header with an id column"],
  ["id,rack\nn,1", "m.csv:1: there is no resource column"],
  ["id,cpus,cpu_milli\nn,1,1000", 'm.csv:1: the columns "cpus" and "cpu_milli" both give cpus'],
  ["id,cpus,ID\nn,1,m", 'm.csv:1: there are two columns "ID"'],
  ["id,mem (pages)\nn,1", 'm.csv:1: the column "mem (pages)" has no known unit'],
  ["id,cpus\n", "m.csv: there are no machines"],
  ["id,cpus\n,1", "m.csv:2: id: the machine has no id"],
  ["id,cpus\nn,-1", "m.csv:2: cpus: cpus must be a finite number of 0 or more"],
  ["id,cpus\nn,4GiB", 'm.csv:2: cpus: "4GiB" is not in a known unit of cpus'],
  ['id,mem\nn,"1,024 GB"', 'm.csv:2: mem: "1,024" is ambiguous'],
  ["id,cpus\nn,0", "m.csv:2: the machine has no resources"],
  ["id,cpus,mem\nn,1", "m.csv:2: mem: the row ends before this column"],
  ["id,cpus,,mem\nn,1,2,3", 'm.csv:2: column 3: "2" is in a column with no title'],
  ["id,cpus,fpga\nn,1,n/a\nm,1,2", 'm.csv:3: fpga: "2" and "n/a" on line 2 mix amounts and text; if the column is'],
  ["id,cpus,swap\nn,1,8GB", 'm.csv:2: swap: "8GB" is not in a known unit of swap'],
  ["id,cpus,mem\nn,,1", "m.csv:2: cpus: the cell is empty"],
  ["id,cpus,count\nn,1,1.5", "m.csv:2: count: 1.5 is not a whole number"],
  ["id,cpus\nn,1\nTotal,1", 'm.csv:3: id: "Total" looks like a row of totals'],
  ["id,cpus\n#n,1", 'm.csv:2: id: "#n" looks commented out'],
])("%j is refused", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
