// A stream of jobs over HTTP, whose tasks write down when and where they start and end.
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { linesOf } from "../clusters.js";
import { temporaryFolder, until } from "../service.js";

/** Of each agent. */
export const CPUS = 4;
export const RESOURCES = `cpus:${CPUS};mem:1024;gpus:0`;
/** Enough to keep the agents full. Beyond it the stream slows down. */
const BACKLOG_A_SERVER = 6;

const SCRIPT = `
  note() { echo "$1 $FAIRLOT_JOB_ID $FAIRLOT_RANK $FAIRLOT_ATTEMPT $0 $FAIRLOT_SANDBOX" >>diary; }
  trap 'note killed; exit 1' TERM
  note start
  if [ "$1" = long ]; then until [ -e release ] || [ ! -e diary ]; do sleep 0.2; done; else sleep 0.3; fi
  note end`;

let streams = 0;

export class Stream {
  acknowledged = [];
  /** The answers that were not acknowledgements. */
  refusals = [];
  #folder = temporaryFolder();
  #name = `s${streams++}`;
  #longIds = [];
  #unsure = [];
  #lanes = [];
  #submitted = 0;
  #isStopped = false;

  /** The array may be changed, as servers are replaced. */
  constructor(servers) {
    this.servers = servers;
    writeFileSync(join(this.#folder, "diary"), "");
    chmodSync(join(this.#folder, "diary"), 0o666);
  }

  /** In the order of writing. */
  get diary() {
    return linesOf(join(this.#folder, "diary")).map((line) => {
      const [event, jobId, rank, attempt, cpus, sandbox] = line.split(" ");
      const workDir = sandbox.slice(0, sandbox.lastIndexOf("/tasks/"));
      return { event, jobId, rank: Number(rank), attempt: Number(attempt), cpus: Number(cpus), workDir };
    });
  }

  /** First come jobs that run until `finish`. Resolves to their starts, once the stream flows. */
  async start(longJobs) {
    for (let n = 0; n < longJobs; n++) {
      const spec = this.#specOf(`${this.#name}-long-${n}`, 1, "long");
      await until(() => this.#submit(this.servers[0], spec));
      this.#longIds.push(spec.id);
    }
    const starts = await until(() => this.diary.length === longJobs && this.diary);
    this.#lanes = this.servers.map((_, lane) => this.#pour(lane));
    await this.flows();
    return starts;
  }

  /** Resolves to whether it was acknowledged. */
  async submitOne(lane = 0) {
    const n = this.#submitted++;
    const spec = { ...this.#specOf(`${this.#name}-${n}`, n % 3 === 0 ? 2 : 1, "short"), count: n % 5 === 0 ? 2 : 1 };
    const isStored = await this.#submit(this.servers[lane], spec);
    if (!isStored) this.#unsure.push(spec);
    return isStored;
  }

  /** Resolves when jobs that are acknowledged from now on have run. */
  async flows() {
    const from = this.acknowledged.length;
    await until(() => {
      const ids = new Set(this.acknowledged.slice(from));
      return this.diary.filter(({ event, jobId }) => event === "end" && ids.has(jobId)).length >= 6;
    }, "jobs to run");
  }

  /** As "start 1", with the attempt. */
  eventsOf(id) {
    return this.diary.flatMap(({ event, jobId, attempt }) => (jobId === id ? `${event} ${attempt}` : []));
  }

  async stop() {
    this.#isStopped = true;
    writeFileSync(join(this.#folder, "release"), "");
    await Promise.all(this.#lanes);
  }

  /** Lets all end, and checks what must hold whatever has failed. Resolves to the jobs, by id. */
  async finish() {
    await this.stop();
    const [server] = this.servers;
    // As the error asks, since they may or may not be stored.
    for (const spec of this.#unsure.splice(0)) await until(() => this.#submit(server, spec));
    const jobs = new Map();
    for (const id of this.acknowledged) jobs.set(id, await server.ended(id));
    const { diary } = this;
    const nameOf = ({ jobId, rank, attempt }) => `${jobId} ${rank} ${attempt}`;
    const namesOf = (kind) => diary.filter(({ event }) => event === kind).map(nameOf);

    const tasks = [...jobs.values()].flatMap(({ id, tasks }) => tasks.map((task) => ({ ...task, jobId: id })));
    const ends = new Set(namesOf("end"));
    const hasRun = (task) => task.state === "TASK_FINISHED" && ends.has(nameOf({ ...task, rank: task.index }));
    expect(
      tasks.filter((task) => !hasRun(task)),
      "acknowledged tasks that did not run",
    ).toEqual([]);
    const starts = namesOf("start");
    expect(
      starts.filter((name, at) => starts.indexOf(name) < at),
      "attempts that started twice",
    ).toEqual([]);
    const repeated = tasks.flatMap(({ earlier }) => earlier).filter(({ state }) => state !== "TASK_LOST");
    expect(repeated, "attempts that were repeated, and not for a loss").toEqual([]);

    // One that was paused and replaced is killed with no chance to say so.
    const closed = new Set([...ends, ...namesOf("killed")]);
    const used = new Map();
    for (const entry of diary.filter((each) => closed.has(nameOf(each)))) {
      const { event, workDir, cpus } = entry;
      used.set(workDir, (used.get(workDir) ?? 0) + (event === "start" ? cpus : -cpus));
      expect(used.get(workDir), `the cpus in use at the start of ${nameOf(entry)}`).toBeLessThanOrEqual(CPUS);
    }
    return jobs;
  }

  /** That the long jobs ran through it all. */
  expectLongJobsUndisturbed(jobs) {
    for (const id of this.#longIds) {
      expect([this.eventsOf(id), jobs.get(id).tasks[0].attempt]).toEqual([["start 1", "end 1"], 1]);
    }
  }

  #specOf(id, cpus, length) {
    return {
      id,
      command: ["sh", "-c", SCRIPT, String(cpus), length],
      cwd: this.#folder,
      resources: `cpus:${cpus};mem:64`,
    };
  }

  async #pour(lane) {
    while (!this.#isStopped) {
      const isStored = await this.submitOne(lane);
      const waiting = this.acknowledged.length - new Set(this.diary.map(({ jobId }) => jobId)).size;
      await sleep(isStored && waiting < BACKLOG_A_SERVER * this.servers.length ? 20 : 500);
    }
  }

  async #submit(server, spec) {
    // A server that is dead gives no answer.
    const answer = await server.request("POST", "/v1/jobs", spec).catch(() => undefined);
    if (answer?.status < 300) this.acknowledged.push(spec.id);
    else if (answer) this.refusals.push({ status: answer.status, ...answer.body.error });
    return answer?.status < 300;
  }
}
