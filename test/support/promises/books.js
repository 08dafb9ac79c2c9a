// What runs where and what has run, counted without asking the scheduler.
import assert from "node:assert/strict";

const SLACK = 1e-9;

export const sizeOf = ({ resources, gpuShare }) => ({ ...resources, ...(gpuShare && { gpus: gpuShare }) });

export const amountIn = (containers, name) => containers.reduce((all, { size }) => all + (size[name] ?? 0), 0);

export const isIn = (job, queue) => `${job.queue}.`.startsWith(`${queue}.`);

/** A filter of containers. What is not stated does not matter. */
const matching =
  ({ queue, user, partition }) =>
  ({ job, agent }) =>
    (queue === undefined || isIn(job, queue)) &&
    (user === undefined || job.user === user) &&
    (partition === undefined || agent.partition === partition);

/** Whether neither the agent nor one of its cards is overfilled by the containers. */
export function fitOn(agent, containers) {
  const names = containers.flatMap(({ size }) => Object.keys(size));
  const loadOf = (card) =>
    containers.reduce((all, { ask, gpuIndices }) => all + (gpuIndices.includes(card) ? (ask.gpuShare ?? 1) : 0), 0);
  return (
    names.every((name) => amountIn(containers, name) <= (agent.resources[name] ?? 0) + SLACK) &&
    containers.flatMap(({ gpuIndices }) => gpuIndices).every((card) => loadOf(card) <= 1 + SLACK)
  );
}

export class Books {
  running = new Map();
  /** Every container so far, in the order of placing. */
  all = [];
  #queues;

  constructor(queues) {
    this.#queues = queues;
  }

  on = (agent) => [...this.running.values()].filter((container) => container.agent === agent);

  held = (name, where = {}) => amountIn([...this.running.values()].filter(matching(where)), name);

  mean(name, where, from, to) {
    const overlap = ({ startedAt, endedAt = to }) => Math.max(0, Math.min(to, endedAt) - Math.max(from, startedAt));
    const used = this.all.filter(matching(where)).map((each) => (each.size[name] ?? 0) * overlap(each));
    return used.reduce((all, each) => all + each, 0) / (to - from);
  }

  enter(container) {
    const { id, agent, job } = container;
    this.running.set(id, container);
    this.all.push(container);
    assert(agent.isActive, `${job.id} is placed on the drained ${agent.id}`);
    assert(fitOn(agent, this.on(agent)), `${job.id} overfills ${agent.id}`);
    this.#checkMaximums(container);
  }

  leave(container, now) {
    this.running.delete(container.id);
    container.endedAt = now;
  }

  /** Only maximums that are stated as amounts. */
  #checkMaximums({ job, agent: { partition }, size }) {
    let [queues, path] = [this.#queues, []];
    for (const step of job.queue.split(".")) {
      path = [...path, step];
      for (const [name, most] of Object.entries(queues[step].maximum ?? {})) {
        const held = size[name] ? this.held(name, { queue: path.join("."), partition }) : 0;
        assert(held <= most + SLACK, `${job.id} takes ${path.join(".")} to ${held} ${name}, beyond ${most}`);
      }
      queues = queues[step].queues;
    }
  }
}
