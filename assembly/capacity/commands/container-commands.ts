import { Counter, GPUS, NONE, NO_CONSTRAINTS, Status } from "../../../src/engine/kernel/protocol";
import { AskFlag, ContainerFlag, MAX_CONTAINERS } from "../../../src/engine/kernel/queue-protocol";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { answer, answerInsufficient, answerWith } from "../../wire/answers";
import { readBundle } from "../../wire/codec";
import { count, counters } from "../../wire/counters";
import { input, output } from "../../wire/words";
import { setPreempted } from "../ledger/leaving";
import { enter, giveUp, reserve } from "../ledger/ledger";
import { activate, applyTerms, reviewAsks, takeFromPending } from "../ledger/lifecycle";
import { Terms } from "../ledger/terms";
import { placement } from "../placement/agent-index";
import { Shape } from "../room/shape";
import { advanceTo } from "../schedule/clock";
import { Application } from "../state/application";
import { Ask } from "../state/ask";
import { Container } from "../state/container";
import { containers } from "../state/container-table";
import { Mark, marks } from "../state/marks";
import { policy } from "../state/policy";
import { QueueAgent } from "../state/queue-agent";
import { findAskOf, knownAgent, knownApplication } from "./look-ups";

const bundle = new MutableBundle();
const wanted = new MutableBundle();

export function release(): void {
  const now = input.number();
  const container = containers.find(input.number());
  output.flag(container !== null);
  if (container === null) return;
  advanceTo(now);
  giveUp(container);
}

/** A container as a call describes it. */
class Description {
  readonly id: f64 = input.number();
  readonly applicationSlot: i32 = input.int();
  readonly askId: i32 = input.int();
  readonly agentSlot: i32 = input.int();
  readonly shape: Shape = new Shape(FrozenBundle.of(readBundle(bundle)), input.number(), NO_CONSTRAINTS);
  readonly locality: i32 = input.int();
  readonly isMaster: bool = input.flag();
  readonly gpuIndices: StaticArray<i32> | null = readGpuIndices();
}

export function readGpuIndices(): StaticArray<i32> | null {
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
  const taken = stated.gpuIndices === null ? NONE : agent.space.firstTakenGpu(stated.shape, stated.gpuIndices!);
  if (taken !== NONE) return answerWith(Status.GpuTaken, taken);
  if (!agent.space.fits(stated.shape)) {
    bundle.copy(agent.free);
    bundle.setLane(GPUS, floor(min(bundle.lane(GPUS), agent.space.gpuRoom)));
    wanted.copy(stated.shape.bundle);
    wanted.setLane(GPUS, ceil(wanted.lane(GPUS)));
    return answerInsufficient(wanted, bundle);
  }
  if (containers.size >= MAX_CONTAINERS) return answer(Status.TooManyContainers);
  advanceTo(now);
  const container = make(stated, application, agent);
  container.id = stated.id === NONE ? count(Counter.LastContainerId) : stated.id;
  container.startedAt = now;
  container.endsAt = now + container.ask.estimateMs;
  if (agent.partition.isShared && container.ask.partition.isDefault) container.flags = ContainerFlag.Borrowed;
  container.noteIfBare();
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
  if (isReserved && !policy.isHeartbeat) return answer(Status.BadPlan);
  if (isReserved) {
    reserve(askOf(stated, application, agent), agent);
  } else {
    const container = make(stated, application, agent);
    container.id = stated.id;
    container.flags = flags & (ContainerFlag.Borrowed | ContainerFlag.Bare);
    container.startedAt = input.number();
    container.endsAt = input.number();
    const markedAt = input.number();
    const markedFor = findAskOf(input.int(), input.int());
    agent.take(container);
    enter(container);
    if (markedAt !== Infinity)
      restoreMark(marks.of(container), markedAt, markedFor, (flags & ContainerFlag.Preempted) !== 0);
  }
  answer(Status.Ok);
}

function restoreMark(mark: Mark, markedAt: f64, markedFor: Ask | null, isPreempted: bool): void {
  mark.markedAt = markedAt;
  mark.markedFor = markedFor;
  if (markedFor !== null) markedFor.application.hasClaimed = true;
  if (isPreempted) setPreempted(mark);
}

/** A container whose ask is unknown gets one that wants nothing more. */
function askOf(stated: Description, application: Application, agent: QueueAgent): Ask {
  const known = application.findAsk(stated.askId);
  if (known !== null) return known;
  const terms = new Terms(stated.askId, stated.shape.resources, agent.partition);
  terms.gpuShare = stated.shape.gpuShare;
  terms.flags = stated.isMaster ? AskFlag.Master : 0;
  const ask = applyTerms(application, terms, false);
  reviewAsks(application);
  return ask;
}

function make(stated: Description, application: Application, agent: QueueAgent): Container {
  const ask = askOf(stated, application, agent);
  const gpuIndices = stated.gpuIndices;
  const container = Container.make(
    ask,
    stated.shape,
    agent,
    gpuIndices === null ? placement.pickGpus(agent, agent.space, stated.shape) : gpuIndices,
  );
  container.locality = stated.locality;
  return container;
}
