import { constraintsDefined } from "../../agents/attributes";
import { QueueAgent } from "../agents/queue-agent";
import { Shape } from "../work/shape";
import { FitNode, FitSearch, FitTree } from "./fit-tree";
import { Gate } from "./gate";

const RATIOS = 16;
/** The first shelf has all agents with less than 2^5 MiB free for each core. */
const FIRST_RATIO = 4;

const search = new FitSearch();

/**
 * Agents by score, in a tree for each ratio of free mem to free cpus, with and without GPUs. In one tree, an agent
 * with only cpus left beside one with only mem would look like room, and a full cluster would be searched whole.
 */
export class Shelves {
  private trees: StaticArray<FitTree> = new StaticArray<FitTree>(2 * RATIOS);
  private inUse: u32 = 0;
  private constraintsKnown: u32 = 0;

  constructor() {
    for (let i = 0; i < this.trees.length; i++) this.trees[i] = new FitTree();
  }

  add(agent: QueueAgent, score: f64): void {
    const node = FitNode.make(agent, score);
    const shelf = shelfOf(node);
    agent.node = node;
    this.trees[shelf].add(node);
    this.inUse |= 1 << shelf;
  }

  remove(agent: QueueAgent): void {
    const node = agent.node;
    if (node === null) return;
    const shelf = shelfOf(node);
    agent.node = null;
    this.trees[shelf].remove(node);
    if (this.trees[shelf].root === null) this.inUse &= ~(1 << shelf);
  }

  find(shape: Shape, gate: Gate | null): QueueAgent | null {
    if (this.constraintsKnown !== constraintsDefined) {
      this.constraintsKnown = constraintsDefined;
      for (let i = 0; i < this.trees.length; i++) this.trees[i].regroup();
    }
    search.begin(shape, gate);
    // The trees' first agents mostly settle it, and otherwise bound the search of the rest.
    let unsettled: u32 = 0;
    for (let shelves = this.inUse; shelves !== 0; shelves &= shelves - 1) {
      const tree = unchecked(this.trees[ctz(shelves)]);
      const first = changetype<FitNode>(tree.first);
      if (!search.isBetter(first) || !search.mayFind(tree.root)) continue;
      if (gate !== null || !search.consider(first)) unsettled |= 1 << ctz(shelves);
    }
    for (; unsettled !== 0; unsettled &= unsettled - 1) {
      const tree = unchecked(this.trees[ctz(unsettled)]);
      if (search.isBetter(changetype<FitNode>(tree.first))) search.search(changetype<FitNode>(tree.root));
    }
    const best = search.best;
    return best === null ? null : best.agent;
  }
}

function shelfOf(node: FitNode): i32 {
  const doublings = (i32x4.extract_lane(node.free, 1) - i32x4.extract_lane(node.free, 0)) >> 23;
  return max(0, min(RATIOS - 1, doublings - FIRST_RATIO)) + (i32x4.extract_lane(node.free, 3) === 0 ? 0 : RATIOS);
}
