import { NONE } from "../../../src/kernel/protocol";
import { constraintsDefined } from "../../agents/attributes";
import { QueueAgent } from "../agents/queue-agent";
import { Shape } from "../work/shape";
import { FitEntry } from "./fit-block";
import { FitSearch, narrowLanes } from "./fit-search";
import { FitTree } from "./fit-tree";
import { Gate } from "./gate";

const RATIOS = 16;
/** The first shelf has all agents with less than 2^5 MiB free for each core. */
const FIRST_RATIO = 4;

const search = new FitSearch();
const entry = new FitEntry();

/**
 * Agents by score, in a tree for each ratio of free mem to free cpus, with and without GPUs. In one tree, an agent
 * with only cpus left beside one with only mem would look like room, and a full cluster would be searched whole.
 */
export class Shelves {
  private readonly trees: StaticArray<u8> = new StaticArray<u8>(2 * RATIOS * i32(offsetof<FitTree>()));
  private inUse: u32 = 0;
  private constraintsKnown: u32 = 0;

  add(agent: QueueAgent, score: f64): void {
    entry.most = narrowLanes(agent.free.low, f64x2.replace_lane(agent.free.high, 1, agent.space.gpuRoom));
    entry.score = agent.shelvedScore = score;
    entry.serial = u32(i64(agent.serial));
    entry.groups = agent.attributes.admitterGroups;
    entry.target = changetype<usize>(agent);
    agent.shelf = shelfOf(entry.most);
    this.treeAt(agent.shelf).add(entry);
    this.inUse |= 1 << agent.shelf;
  }

  remove(agent: QueueAgent): void {
    const tree = this.treeAt(agent.shelf);
    entry.score = agent.shelvedScore;
    entry.serial = u32(i64(agent.serial));
    tree.remove(entry);
    if (tree.isEmpty) this.inUse &= ~(1 << agent.shelf);
    agent.shelf = NONE;
  }

  find(shape: Shape, gate: Gate | null): QueueAgent | null {
    if (this.constraintsKnown !== constraintsDefined) {
      this.constraintsKnown = constraintsDefined;
      for (let i = 0; i < 2 * RATIOS; i++) this.treeAt(i).regroup();
    }
    search.begin(shape, gate);
    // The tree that starts earliest mostly settles it, and otherwise bounds the search of the rest.
    let hopeful: u32 = 0;
    let earliest: FitTree | null = null;
    for (let shelves = this.inUse; shelves !== 0; shelves &= shelves - 1) {
      const tree = this.treeAt(ctz(shelves));
      if (!search.mayFind(tree)) continue;
      hopeful |= 1 << ctz(shelves);
      if (earliest === null || tree.precedes(earliest)) earliest = tree;
    }
    if (earliest !== null) search.search(earliest.block);
    for (; hopeful !== 0; hopeful &= hopeful - 1) {
      const tree = this.treeAt(ctz(hopeful));
      if (tree !== earliest && search.isBetter(tree)) search.search(tree.block);
    }
    return search.found;
  }

  @inline
  private treeAt(shelf: i32): FitTree {
    return changetype<FitTree>(changetype<usize>(this.trees) + shelf * offsetof<FitTree>());
  }
}

function shelfOf(free: v128): i32 {
  const doublings = (i32x4.extract_lane(free, 1) - i32x4.extract_lane(free, 0)) >> 23;
  return max(0, min(RATIOS - 1, doublings - FIRST_RATIO)) + (i32x4.extract_lane(free, 3) === 0 ? 0 : RATIOS);
}
