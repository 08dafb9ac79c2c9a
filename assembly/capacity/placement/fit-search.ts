import { QueueAgent } from "../agents/queue-agent";
import { Shape } from "../work/shape";
import { FitBlock, FitEntry } from "./fit-block";
import { Gate } from "./gate";

/** The lanes in 32 bits. Rounding keeps their order, so a test on these errs only towards yes. */
export function narrowLanes(low: v128, high: v128): v128 {
  return v128.shuffle<f32>(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high), 0, 1, 4, 5);
}

/** A search for the best agent, over any number of trees. */
export class FitSearch {
  private best: FitEntry | null = null;
  private wanted: v128 = f32x4.splat(0);
  private group: u32 = 0;
  private shape: Shape | null = null;
  private gate: Gate | null = null;

  @inline
  get found(): QueueAgent | null {
    const best = this.best;
    return changetype<QueueAgent | null>(best === null ? usize(0) : best.target);
  }

  begin(shape: Shape, gate: Gate | null): void {
    this.best = null;
    this.wanted = narrowLanes(shape.neededLow, shape.bundle.high);
    this.group = 1 << shape.constraints;
    this.shape = shape;
    this.gate = gate;
  }

  @inline
  mayFind(entry: FitEntry): bool {
    return i32x4.all_true(f32x4.ge(entry.most, this.wanted)) && (entry.groups & this.group) !== 0;
  }

  @inline
  isBetter(entry: FitEntry): bool {
    const best = this.best;
    return best === null || entry.precedes(best);
  }

  /** Goes through a block in order. Returns true once nothing later can be better. */
  search(block: FitBlock): bool {
    for (let i = 0; i < block.count; i++) {
      const entry = block.at(i);
      if (!this.mayFind(entry)) continue;
      if (!this.isBetter(entry) || (block.holdsAgents ? this.consider(entry) : this.search(entry.block))) return true;
    }
    return false;
  }

  private consider(entry: FitEntry): bool {
    const agent = changetype<QueueAgent>(entry.target);
    const shape = changetype<Shape>(this.shape);
    const gate = this.gate;
    if (!agent.accepts(shape) || (gate !== null && !gate.admits(agent, shape))) return false;
    this.best = entry;
    return true;
  }
}
