import { Counter, GPUS, NONE, NO_CONSTRAINTS, Status } from "../../../src/kernel/protocol";
import { AskFlag, ContainerFlag } from "../../../src/kernel/queue-protocol";
import { count, counters } from "../../counters";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { answer, answerInsufficient, answerWith } from "../../wire/answers";
import { readBundle } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { QueueAgent } from "../agents/queue-agent";
import { WHOLE_GPU } from "../agents/space";
import { pickGpus } from "../placement/agent-index";
import { history } from "../work/preemption-history";
import { Application } from "../work/application";
import { Ask } from "../work/ask";
import { Container } from "../work/container";
import { containers, end, enter, reserve } from "../work/ledger";
import { activate, applyTerms, takeFromPending } from "../work/lifecycle";
import { Shape } from "../work/shape";
import { Terms } from "../work/terms";
import { knownAgent, knownApplication } from "./look-ups";

const bundle = new MutableBundle();

export function release(): void {
  const container = containers.find(input.number());
  if (container !== null) end(container);
  output.flag(container !== null);
}

/** A container as a call describes it. */
class Description {
  readonly id: f64 = input.number();
  readonly applicationSlot: i32 = input.int();
  readonly askId: i32 = input.int();
  readonly agentSlot: i32 = input.int();
  readonly shape: Shape = new Shape(FrozenBundle.of(readBundle(bundle)), input.int(), NO_CONSTRAINTS);
  readonly locality: i32 = input.int();
  readonly isMaster: bool = input.flag();
  readonly gpuIndices: StaticArray<i32> | null = readGpuIndices();
}

function readGpuIndices(): StaticArray<i32> | null {
  const length = input.int();
  if (length === NONE) return null;
  const indices = new StaticArray<i32>(length);
  for (let i = 0; i < length; i++) indices[i] = input.int();
  return indices;
}

/** It must fit its agent, but no queue's or user's limit. */
export function adopt(): void {
  const now = input.number();
  const stated = new Description();
  const application = knownApplication(stated.applicationSlot);
  if (application === null) return;
  const agent = knownAgent(stated.agentSlot);
  if (agent === null) return;
  if (containers.find(stated.id) !== null) return answer(Status.DuplicateId);
  const taken = stated.gpuIndices === null ? NONE : firstTakenGpu(agent, stated.shape, stated.gpuIndices!);
  if (taken !== NONE) return answerWith(Status.GpuTaken, taken);
  if (!agent.space.fits(stated.shape)) {
    bundle.copy(agent.free);
    bundle.setLane(GPUS, min(bundle.lane(GPUS), agent.space.gpuRoom));
    return answerInsufficient(stated.shape.bundle, bundle);
  }
  const container = make(stated, application, agent, now);
  container.id = stated.id === NONE ? count(Counter.LastContainerId) : stated.id;
  container.startedAt = now;
  container.endsAt = now + container.ask.estimateMs;
  if (agent.partition.isShared && container.ask.partition.isDefault) container.flags = ContainerFlag.Borrowed;
  counters[Counter.LastContainerId] = max(counters[Counter.LastContainerId], container.id);
  count(Counter.TasksStarted);
  agent.take(container);
  enter(container);
  if (!application.isActive) {
    takeFromPending(application);
    activate(application);
  }
  answer(Status.Ok);
  container.write();
}

/** It need not fit, since its agent may have shrunk. */
export function restoreContainer(): void {
  const stated = new Description();
  const flags = input.int();
  const application = knownApplication(stated.applicationSlot);
  if (application === null) return;
  const agent = knownAgent(stated.agentSlot);
  if (agent === null) return;
  const isReserved = (flags & ContainerFlag.Reserved) !== 0;
  if (isReserved ? agent.reservation !== null : containers.find(stated.id) !== null) return answer(Status.DuplicateId);
  if (isReserved) {
    reserve(askOf(stated, application, agent, 0), agent);
  } else {
    const container = make(stated, application, agent, 0);
    container.id = stated.id;
    container.flags = flags;
    container.startedAt = input.number();
    container.endsAt = input.number();
    const markedAt = input.number();
    if (markedAt !== Infinity) history.mark(container, markedAt);
    agent.take(container);
    enter(container);
  }
  answer(Status.Ok);
}

/** A container whose ask is unknown gets one that wants nothing more. */
function askOf(stated: Description, application: Application, agent: QueueAgent, now: f64): Ask {
  const known = application.findAsk(stated.askId);
  if (known !== null) return known;
  const terms = new Terms(stated.askId, stated.shape.resources, agent.partition);
  terms.gpuShare = stated.shape.gpuShare;
  terms.flags = stated.isMaster ? AskFlag.Master : 0;
  return applyTerms(application, terms, false, now);
}

function make(stated: Description, application: Application, agent: QueueAgent, now: f64): Container {
  const ask = askOf(stated, application, agent, now);
  const gpuIndices = stated.gpuIndices;
  const container = Container.make(
    ask,
    stated.shape,
    agent,
    gpuIndices === null ? pickGpus(agent, stated.shape) : gpuIndices,
  );
  container.locality = stated.locality;
  return container;
}

function firstTakenGpu(agent: QueueAgent, shape: Shape, indices: StaticArray<i32>): i32 {
  const wanted = shape.gpuShare > 0 ? shape.gpuShare : WHOLE_GPU;
  for (let i = 0; i < indices.length; i++) {
    if (indices[i] >= agent.space.gpuCount || agent.space.freeOfGpu(indices[i]) < wanted) return indices[i];
  }
  return NONE;
}
