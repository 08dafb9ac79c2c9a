import { Shape } from "../room/shape";
import { Space } from "../room/space";
import { QueueAgent } from "../state/queue-agent";
import { AgentClasses } from "./agent-classes";
import { BestFit } from "./best-fit";
import { descent, fragmentationOf } from "./fragmentation";
import { ShapeIndex } from "./score";
import { workload } from "./workload";

/** Where fragmentation grows least, and of near ties the best fit. */
export class LeastFragmentation extends BestFit {
  ofShape(agent: QueueAgent, shape: Shape): f64 {
    // A claim may go where the shape does not fit yet, which comes last.
    return agent.space.fits(shape) ? -descend(agent, agent.space, shape) : 1;
  }

  makeIndex(): ShapeIndex | null {
    return new AgentClasses();
  }

  pickGpus(agent: QueueAgent, room: Space, shape: Shape): StaticArray<i32> {
    const picked = room.pickGpus(shape);
    if (shape.gpuShare === 0) return picked;
    descend(agent, room, shape);
    picked[0] = descent.gpuIndex;
    return picked;
  }

  noteAsked(shape: Shape, count: f64): void {
    workload.note(shape, count);
  }

  forget(): void {
    workload.clear();
  }
}

function descend(agent: QueueAgent, room: Space, shape: Shape): i32 {
  return descent.find(room, agent.attributes, fragmentationOf(room, agent.attributes), shape).score;
}
