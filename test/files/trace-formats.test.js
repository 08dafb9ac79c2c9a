import { describe, expect, test } from "vitest";
import { lines, read, refusal, swfRow } from "./traces.js";

describe("SWF", () => {
  test("a job is a gang of its requested processors, else its allocated, and ends at its estimate", async () => {
    const { jobs, summary } = await read(
      lines(
        "; MaxNodes: 4",
        "; MaxProcs: 16",
        swfRow({ job: 1, submit: 3, run: 100, allocated: 4, requested: 2, estimate: 60, user: 7, queue: 0 }),
        swfRow({ job: 2, submit: 9, run: 100, allocated: 4 }),
      ),
    );
    const gang = (count, estimateSeconds) => [{ resources: "cpus:1", count, gang: true, estimateSeconds }];
    expect(jobs).toEqual([
      { id: "1", submitSeconds: 3, durationSeconds: 60, user: "7", queue: "0", asks: gang(2, 60) },
      { id: "2", submitSeconds: 9, durationSeconds: 100, asks: gang(4, 100) },
    ]);
    expect(summary).toMatchObject({ format: "swf", jobs: 2, agents: [{ resources: "cpus:16" }] });
  });

  test.each([
    [["; MaxProcs: 16", "; MaxNodes: 4"], "cpus:16"],
    [["; MaxProcs: -1", "; MaxNodes: 4"], "cpus:4"],
    [["; Computer: unknown"], undefined],
  ])("the header %j gives the machine %s", async (header, resources) => {
    const { summary } = await read(lines(...header, swfRow({})));
    expect(summary.agents?.[0].resources).toBe(resources);
  });

  test("counts the rows that it skips, by reason", async () => {
    const rows = [{}, { run: 0 }, { run: -1 }, { allocated: -1 }, { submit: -1 }].map(swfRow);
    const { summary } = await read(lines(...rows));
    expect(summary.jobs).toBe(1);
    expect(summary.skipped).toEqual({ "no processors": 1, "no run time": 2, "no submit time": 1 });
  });

  test.each([
    ["2 0 5 10", /^3: expected the 18 numbers of a job, but found "2 0 5 10"/],
    [swfRow({ run: "long" }), /^3: field 4: "long" is not a number/],
  ])("refuses the row %s", async (row, message) => {
    expect(await refusal(lines("; MaxProcs: 4", swfRow({}), row))).toMatch(message);
  });

  test("says why a file has no jobs", async () => {
    expect(await refusal(lines(swfRow({ run: 0 })))).toBe("there are no jobs in it; no run time: 1");
  });
});

describe("openb", () => {
  const header = "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,creation_time,deletion_time,scheduled_time";

  test("has whole GPUs, shares of one, and models", async () => {
    const { jobs, summary } = await read(
      lines(
        header,
        "a,1500,1024,2,1000,,LS,10,100,40",
        "b,500,0,1,250,T4|A10|T4,BE,20,50,",
        "c,1000,8,0,0,,BE,30,30,30",
      ),
    );
    const constraints = ["A10", "T4"].map((model) => [{ attribute: "model", equals: model }]);
    expect(jobs).toEqual([
      { id: "a", submitSeconds: 10, durationSeconds: 60, asks: [{ resources: "cpus:1.5;mem:1024;gpus:2" }] },
      {
        ...{ id: "b", submitSeconds: 20, durationSeconds: 30 },
        asks: [{ resources: "cpus:0.5;mem:0;gpus:0", gpuShare: 0.25, constraints }],
      },
      { id: "c", submitSeconds: 30, durationSeconds: 0, asks: [{ resources: "cpus:1;mem:8;gpus:0" }] },
    ]);
    expect(summary).toMatchObject({ format: "openb", hasTimes: true });
  });

  test("may have no times", async () => {
    const { jobs, summary } = await read(lines("name,cpu_milli,memory_mib,num_gpu,gpu_milli", "a,1000,1,1,1000"));
    expect(jobs).toMatchObject([{ submitSeconds: 0, durationSeconds: 0 }]);
    expect(summary.hasTimes).toBe(false);
  });

  test("counts the rows that it skips, by reason", async () => {
    const { summary } = await read(lines(header, "a,1,1,0,0,,,0,9,", "b,0,0,0,0,,,0,9,", "c,1,1,0,0,,,0,5,9"));
    expect(summary.skipped).toEqual({ "deleted before it started": 1, "no resources": 1 });
  });

  test.each([
    ["a,1,1,2,500,,,0,9,", "2: gpu_milli: 2 GPUs cannot have 500 thousandths each"],
    ["a,1,1,1.5,1000,,,0,9,", "2: num_gpu: 1.5 is not a whole number"],
    ["a,-1,1,0,0,,,0,9,", "2: cpu_milli: -1 is below 0"],
  ])("refuses the row %s", async (row, message) => {
    expect(await refusal(lines(header, row))).toBe(message);
  });
});

describe("sacct", () => {
  const JOB = {
    ...{ JobID: "7", JobName: "train", User: "ada", Partition: "gpu", Submit: "1970-01-02T00:00:00" },
    ...{ Start: "1970-01-02T00:01:00", End: "1970-01-02T00:11:00", Elapsed: "00:10:00", Timelimit: "01:00:00" },
    ...{ State: "COMPLETED", AllocTRES: "billing=8,cpu=8,gres/gpu=2,mem=16G,node=2" },
  };
  /** A row for each change to that job. A column that the first leaves undefined is not there. */
  const output = (...changes) => {
    const rows = changes.map((change) => ({ ...JOB, ...change }));
    const titles = Object.keys(rows[0]).filter((title) => rows[0][title] !== undefined);
    return lines(titles.join("|"), ...rows.map((row) => titles.map((title) => row[title]).join("|")));
  };
  const jobWith = async (change) => (await read(output(change))).jobs[0];
  const EXPECTED = {
    ...{ id: "7", submitSeconds: 86_400, durationSeconds: 600, queue: "gpu", user: "ada" },
    asks: [{ resources: "cpus:4;mem:8192;gpus:1", count: 2, gang: true, estimateSeconds: 3600 }],
  };

  test.each([
    ["as it is", {}],
    ["without Elapsed", { Elapsed: undefined }],
    ["with Elapsed in minutes and seconds", { Elapsed: "10:00" }],
    ["with raw fields", { Elapsed: undefined, ElapsedRaw: 600, Timelimit: undefined, TimelimitRaw: 60 }],
    ["with times as seconds", { Submit: 86_400, Start: 86_460, End: 87_060, Elapsed: undefined }],
    ["with Account for Partition", { Partition: undefined, Account: "gpu" }],
    ["with ReqTRES", { AllocTRES: "", ReqTRES: "cpu=8,gres/gpu=2,mem=16384M,node=2" }],
    ["with typed GPUs too", { AllocTRES: "cpu=8,gres/gpu:a100=2,gres/gpu=2,gres/gpumem=0,mem=16.00G,node=2" }],
    ["with typed GPUs only", { AllocTRES: "cpu=8,gres/gpu:a100=1,gres/gpu:t4=1,mem=16G,node=2" }],
    ["with quotes in its name", { JobName: '"a" b"' }],
    ["with | in its name", { JobName: "a | b|" }],
    ["with | in its name and an empty last cell", { JobName: "a|b", QOS: "" }],
    ["with | in neighbouring texts", { JobName: undefined, Constraints: "a100|h100", QOS: "x", Comment: "a|b" }],
    ["with | in the first of two texts", { JobName: "a|b", Comment: "" }],
    ["with | in the second of two texts", { Comment: "a|b|" }],
    ["with | in texts on both sides", { JobName: "a||b", Constraints: "a100|h100", SubmitLine: "x | y" }],
    ["from --parsable", { JobName: "a|b", "": "" }],
  ])("a job %s is a gang of its nodes", async (_, change) => {
    expect(await jobWith(change)).toEqual(EXPECTED);
  });

  test.each([
    ["1000Mc", "cpus:4;mem:4000;gpus:0"],
    ["2Gn", "cpus:4;mem:2048;gpus:0"],
    ["1.50T", "cpus:4;mem:786432;gpus:0"],
    ["0?", "cpus:4;mem:0;gpus:0"],
  ])("without trackable resources, a ReqMem of %s gives each node %s", async (ReqMem, resources) => {
    const { asks } = await jobWith({ AllocTRES: undefined, NCPUS: 8, NNodes: 2, ReqMem });
    expect(asks).toMatchObject([{ resources, count: 2 }]);
  });

  test("a count may be shortened", async () => {
    const { asks } = await jobWith({ AllocTRES: undefined, AllocCPUS: 4096, NNodes: "2K" });
    expect(asks).toMatchObject([{ resources: "cpus:2;mem:0;gpus:0", count: 2048 }]);
  });

  test.each([
    ["2-03:00:00", 183_600],
    ["00:09:00", 600],
    ...["UNLIMITED", "Partition_Limit", "INVALID", ""].map((word) => [word, 600]),
  ])("the limit %j is an estimate of %i s", async (Timelimit, estimateSeconds) => {
    expect((await jobWith({ Timelimit })).asks).toMatchObject([{ estimateSeconds }]);
  });

  test("tasks of arrays and parts of heterogeneous jobs are jobs, and the rest is counted", async () => {
    const { jobs, summary } = await read(
      output(
        ...["10", "9_10", "9_2", "11+0", "10.batch", "10.0", "9_2.extern", "11+0.0", "12.0+1"].map((JobID) => ({
          JobID,
        })),
        { JobID: "9_[11-20%2]", Start: "Unknown", End: "Unknown", State: "PENDING", AllocTRES: "" },
        { Start: "None", State: "CANCELLED by 1000" },
        { End: "Unknown", State: "RUNNING" },
        { State: "SUSPENDED" },
        { Elapsed: "00:00:00" },
        { AllocTRES: "" },
      ),
    );
    expect(jobs.map(({ id }) => id)).toEqual(["9_2", "9_10", "10", "11+0"]);
    expect(summary.format).toBe("sacct");
    expect(summary.skipped).toEqual({
      ...{ "a job's step": 5, "never started": 2, "still running": 2, "no run time": 1, "no processors": 1 },
    });
  });

  test("a | that could belong to either of two texts is refused", async () => {
    const text = lines("JobID|JobName|User|Comment|Submit|Elapsed|NCPUS", "1|a|b|c|d|2025-01-31T14:05:00|10:00|1");
    expect(await refusal(text)).toMatch(/^2: .*"JobName" or "Comment" holds a "\|"; export without/);
  });

  test("each run of a requeued job is a job", async () => {
    const { jobs } = await read(
      lines(
        "JobID|State|Submit|Elapsed|NCPUS",
        "7|COMPLETED|2025-01-31T14:10:00|10:00|1",
        "7|REQUEUED|2025-01-31T14:05:00|05:00|1",
      ),
    );
    expect(jobs.map(({ id, durationSeconds }) => `${id}: ${durationSeconds}`)).toEqual(["7: 300", "7: 600"]);
  });

  test("tells of GPUs that it does not read", async () => {
    const { summary } = await read(output({ AllocTRES: undefined, NCPUS: 8, AllocGRES: "gpu:2" }));
    expect(summary.ignoredColumns).toEqual(["AllocGRES"]);
  });

  test("may have been saved again with quotes", async () => {
    expect((await read(output({}).replace(/[^|\n]+/g, '"$&"'))).jobs).toEqual([EXPECTED]);
  });

  test.each([
    [{ Submit: undefined }, /^1: there is no column Submit; export with: sacct /],
    [{ AllocTRES: undefined }, /^1: there is no column AllocTRES or NCPUS/],
    [{ Submit: "Ystday 12:00" }, /^2: Submit: "Ystday 12:00" is not a time/],
    [{ Submit: "45670.4167" }, /^2: Submit: "45670.4167" looks like a spreadsheet's number for a date/],
    [{ AllocTRES: "cpu=many" }, /^2: AllocTRES: "many" is not an amount/],
    [{ JobName: "two\nlines" }, /^2: the row has 2 cells and the header 11; .* line break/],
  ])("refuses %j", async (change, message) => {
    expect(await refusal(output(change))).toMatch(message);
  });
});

describe("plain CSV", () => {
  test("a row is a job with one ask", async () => {
    const { jobs, summary } = await read(
      lines(
        "id,submitSeconds,durationSeconds,estimateSeconds,queue,user,priority,count,gang,cpus,mem,gpuShare,resources,note",
        "a,1.5,60,90,prod,ada,-2,3,yes,2,1GiB,0.5,,first",
        ",2,1-01:00:30,,,,,,,,,,fpgas:1,",
      ),
    );
    expect(jobs).toEqual([
      {
        ...{ id: "a", submitSeconds: 1.5, durationSeconds: 60, queue: "prod", user: "ada", priority: -2 },
        asks: [{ resources: "cpus:2;mem:1024", count: 3, gang: true, gpuShare: 0.5, estimateSeconds: 90 }],
      },
      { id: "line 3", submitSeconds: 2, durationSeconds: 90_030, asks: [{ resources: "fpgas:1", gang: false }] },
    ]);
    expect(summary).toMatchObject({ format: "csv", ignoredColumns: ["note"] });
  });

  test.each(["1970-01-02T01:00:00", "1970/01/02 1:00", "1970-01-02T03:00:00+02:00", "1970-01-02 01:00:00 UTC"])(
    "reads the time %s",
    async (time) => {
      const { jobs } = await read(lines("Submit Time,Run Time,Cores", `${time},5,1`));
      expect(jobs[0].submitSeconds).toBe(90_000);
    },
  );

  test("is not taken for Slurm's for a column or two", async () => {
    const { summary } = await read(lines("job_id,submit,duration,cpus,exit_code", "1,0,5,1,0"));
    expect(summary.format).toBe("csv");
  });

  test("takes any number from a column that says seconds", async () => {
    expect((await read(lines("submitSeconds,duration,cpus", "45670.5,5,1"))).jobs[0].submitSeconds).toBe(45_670.5);
  });

  test.each([
    ["id,submit,cpus", "1: there is no column durationSeconds"],
    ["id,submit,duration", "1: there is no column resources, cpus, mem or gpus"],
    ["submit,duration,cpus,cores", '1: the columns "cpus" and "cores" both give cpus; keep one'],
    ["submit,duration,cpus,user,User", '1: there are two columns "User"'],
    ["id,cpus,mem", "1: expected a header with submitSeconds, durationSeconds and cpus"],
  ])("refuses the header %s", async (header, message) => {
    expect(await refusal(lines(header, "1,1,1"))).toContain(message);
  });

  test.each([
    ["Total,9,9,9,9,", 'id: "Total" looks like a row of totals'],
    ["#a,0,5,1,1,", 'id: "#a" looks commented out'],
    ["a,01/02/2025 10:00,5,1,1,", 'submit: "01/02/2025 10:00" is not a time'],
    ["a,2025-02-31T10:00:00,5,1,1,", 'submit: "2025-02-31T10:00:00" is not a time'],
    ["a,45670.4167,5,1,1,", 'submit: "45670.4167" looks like a spreadsheet\'s number for a date'],
    ["a,0,1:30,1,1,", 'duration: "1:30" is ambiguous'],
    ['a,0,"7,200",1,1,', 'duration: "7,200" is ambiguous'],
    ["a,0,n/a,1,1,", 'duration: "n/a" is not a duration'],
    ["a,0,,1,1,", "duration: the cell is empty"],
    ["a,0,5,,1,", "cpus: the cell is empty; write 0 for none"],
    ["a,0,5,1", "gpus: the row ends before this column"],
    ["a,0,5,1,1,maybe", 'gang: expected true or false, not "maybe"'],
    ["a,0,5,0,0,", "a container must use some resources"],
  ])("refuses the row %s", async (row, message) => {
    expect(await refusal(lines("id,submit,duration,cpus,gpus,gang", row))).toContain(`2: ${message}`);
  });
});

describe("JSON Lines", () => {
  const times = '"submitSeconds": 0, "durationSeconds": 5';

  test("a line is a job, with its asks or the fields of its only one", async () => {
    const { jobs, summary } = await read(
      lines(
        "# exported by hand",
        `{ "id": 1, ${times}, "queue": null, "user": "", "resources": "cpus:1", "count": 2 }`,
        `{ ${times}, "user": 1000, "asks": [{ "resources": { "gpus": 1 } }] }`,
      ),
    );
    expect(jobs).toEqual([
      { id: "1", submitSeconds: 0, durationSeconds: 5, asks: [{ resources: "cpus:1", count: 2 }] },
      { id: "line 3", submitSeconds: 0, durationSeconds: 5, user: "1000", asks: [{ resources: { gpus: 1 } }] },
    ]);
    expect(summary.format).toBe("jsonl");
  });

  test.each([
    [`{ ${times},`, /^2: expected a whole job as JSON on each line/],
    ['{ "submitSeconds": 0, "resources": "cpus:1" }', /^2: durationSeconds of job "line 2" must be/],
    [`{ ${times}, "resource": "cpus:1" }`, /^2: an ask has no field "resource"/],
  ])("refuses %s", async (line, message) => {
    expect(await refusal(lines("", line))).toMatch(message);
  });
});

test("a stated format is not detected", async () => {
  expect(await refusal(lines("submit,duration,cpus", "0,5,1"), { format: "jsonl" })).toMatch(
    /^1: expected a whole job/,
  );
  await expect(read("", { format: "xml" })).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
});
