// A team borrows an idle cluster, and gives half of it back when the other team's gang arrives.
import { createSchedulerSync } from "fairlot";

let nowMs = 0;
const scheduler = createSchedulerSync({ queues: { research: {}, prod: {} }, preemption: true, clock: () => nowMs });
for (const id of ["gpu-1", "gpu-2"]) scheduler.addAgent({ id, resources: "cpus:32;gpus:4" });

const trial = { resources: "cpus:4;gpus:1" };
scheduler.submit({ id: "sweep", queue: "research", asks: [{ ...trial, count: 20 }] });
console.log(`sweep starts ${scheduler.schedule().placed.length} trials`);

scheduler.submit({ id: "train", queue: "prod", asks: [{ resources: "cpus:8;gpus:2", count: 2, gang: true }] });
const { marked, nextAt } = scheduler.schedule();
console.log(`${marked.length} are warned, and have ${(nextAt - nowMs) / 1000} s`);

nowMs = nextAt;
for (const container of scheduler.schedule().preempted) {
  scheduler.release(container.id);
  scheduler.ask(container.applicationId, [trial], { add: true });
}
console.log(`train starts on ${scheduler.schedule().placed.flatMap((each) => each.gpuIndices).length} GPUs`);
for (const reason of scheduler.explain("sweep")) console.log(reason.message);
