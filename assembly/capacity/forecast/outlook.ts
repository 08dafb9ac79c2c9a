// What a forecast has learnt of the applications that it follows.
import { Table } from "../../collections/table";
import { Locality } from "../../generated/scheduler";
import { Shape } from "../room/shape";
import { Application } from "../state/application";
import { Ask } from "../state/ask";
import { Container, byId } from "../state/container";
import { QueueAgent } from "../state/queue-agent";

/** A container as it was, since its own record is used again once it has ended. */
export class FormerContainer {
  readonly id: f64;
  readonly ask: Ask;
  readonly agent: QueueAgent;
  readonly shape: Shape;
  readonly gpuIndices: StaticArray<i32>;
  readonly locality: Locality;

  constructor(container: Container) {
    this.id = container.id;
    this.ask = container.ask;
    this.agent = container.agent;
    this.shape = container.shape;
    this.gpuIndices = container.gpuIndices;
    this.locality = container.locality;
  }
}

export class Outlook {
  startsAt: f64 = Infinity;
  /** The serial of the call that starts it. */
  startedIn: f64 = Infinity;
  /** The slots of the agents of the containers that it starts with. */
  agents: Array<i32> | null = null;
  victims: Array<FormerContainer> | null = null;
  /** The serial of the latest call that left containers marked for it. */
  claimsIn: f64 = -Infinity;
  /** It has started, and nothing was marked for it then or nothing is any more. */
  isComplete: bool = false;
  /** Whether it is known that it could start at all. */
  hasHope: bool = false;

  constructor(
    readonly application: Application,
    /** How many more containers it will ask for, one as each of its own ends. */
    public backlog: i32,
  ) {}

  get hasStarted(): bool {
    return this.agents !== null;
  }

  noteStart(container: Container): void {
    if (this.agents === null) this.agents = new Array<i32>(0);
    this.agents!.push(container.agent.slot);
    this.startsAt = min(this.startsAt, container.startedAt);
  }

  noteVictim(container: Container): void {
    if (this.victims === null) this.victims = new Array<FormerContainer>(0);
    this.victims!.push(new FormerContainer(container));
  }
}

/** By the application's slot. */
export const outlooks = new Table<Outlook>();

/** One that wants nothing more has had its start, if anything of it runs. */
export function follow(application: Application, backlog: i32): Outlook {
  const outlook = new Outlook(application, backlog);
  outlooks.set(application.slot, outlook);
  if (wantsMore(application)) return outlook;
  const running = application.addHoldingsTo(new Array<Container>(0)).sort(byId);
  if (running.length > 0 && backlog > 0) return outlook;
  for (let i = 0; i < running.length; i++) outlook.noteStart(running[i]);
  outlook.isComplete = true;
  return outlook;
}

export function wantsMore(application: Application): bool {
  const asks = application.asks;
  for (let i = 0; i < asks.length; i++) if (asks.at(i).count > 0) return true;
  return false;
}
