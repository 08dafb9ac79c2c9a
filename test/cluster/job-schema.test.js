// The order of a job's fields is part of two stored forms.
import { expect, test } from "vitest";
import { readJobsFile } from "../../dist/cli/run/jobs-file.js";
import { checkJob } from "../../dist/runtime/cluster/job-request.js";
import { scratchFile } from "../files/scratch.js";

const PROGRAM = '"env":{"B":"1","A":"2"},"cwd":"/","timeoutSeconds":9,"graceSeconds":8';
const QUEUEING = '"queue":"default","user":"u","priority":1,"count":2,"gang":true,"retries":3';
const PLACE = '"partition":"","constraints":[[{"equals":"r1","attribute":"rack"}]]';
const SPEC = JSON.parse(`{${PLACE},"maxProcesses":6,"estimateSeconds":7,${PROGRAM},${QUEUEING},
  "gpuShare":0.5,"resources":{"mem":"1GiB"},"command":["true"],"id":"a"}`);

test("a job is stored as format 1 has it", () => {
  expect(JSON.stringify(checkJob(SPEC))).toBe(
    `{"id":"a","program":{"command":["true"],${PROGRAM},"maxProcesses":6},"resources":"mem:1024",` +
      `${QUEUEING},"estimateSeconds":7,"gpuShare":0.5,${PLACE}}`,
  );
  expect(JSON.stringify(checkJob({ id: "b", command: ["true"], gpuShare: 1, timeoutSeconds: Infinity }))).toBe(
    '{"id":"b","program":{"command":["true"]},"resources":"","user":"default","count":1,"gang":false,"retries":0,"gpuShare":1}',
  );
});

test("a file's job keeps the order from which the digest of a run is made", async () => {
  const { jobs } = await readJobsFile(scratchFile("j.json", JSON.stringify({ jobs: [SPEC] })));
  expect(Object.keys(jobs[0]).join(" ")).toBe(
    "id command resources gpuShare queue user priority count gang retries " +
      "env cwd timeoutSeconds graceSeconds estimateSeconds maxProcesses partition constraints",
  );
});
