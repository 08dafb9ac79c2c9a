import { mix } from "../../collections/hash";
import { Pool } from "../../collections/pool";
import { QueueAgent } from "../agents/queue-agent";
import { Shape } from "../work/shape";
import { Gate } from "./gate";

const pool = new Pool<FitNode>();

/** The lanes in 32 bits. Rounding keeps their order, so a test on these errs only towards yes. */
export function narrowLanes(low: v128, high: v128): v128 {
  return v128.shuffle<f32>(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high), 0, 1, 4, 5);
}

/** An agent's entry in a FitTree. It is one cache line, and keeps nothing alive. */
@unmanaged
export class FitNode {
  /** In each lane, the most that is free in its subtree. */
  most: v128;
  free: v128;
  score: f64;
  serial: u32;
  /** The agent's `admitterGroups`, and the union of those in its subtree. */
  groups: u32;
  groupsBelow: u32;
  left: FitNode | null;
  right: FitNode | null;
  agent: QueueAgent;

  static make(agent: QueueAgent, score: f64): FitNode {
    const node = pool.take();
    node.most = node.free = narrowLanes(agent.free.low, f64x2.replace_lane(agent.free.high, 1, agent.space.gpuRoom));
    node.score = score;
    node.serial = u32(i64(agent.serial));
    node.groups = node.groupsBelow = agent.attributes.admitterGroups;
    node.left = node.right = null;
    node.agent = agent;
    return node;
  }

  @inline
  precedes(other: FitNode): bool {
    return this.score === other.score ? this.serial < other.serial : this.score < other.score;
  }

  @inline
  outranks(other: FitNode): bool {
    return mix(this.serial) > mix(other.serial);
  }

  @inline
  absorb(other: FitNode | null): void {
    if (other === null) return;
    this.most = f32x4.pmax(this.most, other.most);
    this.groupsBelow |= other.groupsBelow;
  }

  @inline
  sumUp(): FitNode {
    this.most = this.free;
    this.groupsBelow = this.groups;
    this.absorb(this.left);
    this.absorb(this.right);
    return this;
  }
}

/** A search for the best agent, over any number of trees. */
export class FitSearch {
  best: FitNode | null = null;
  private wanted: v128 = f32x4.splat(0);
  private group: u32 = 0;
  private shape: Shape | null = null;
  private gate: Gate | null = null;

  begin(shape: Shape, gate: Gate | null): void {
    this.best = null;
    this.wanted = narrowLanes(shape.neededLow, shape.bundle.high);
    this.group = 1 << shape.constraints;
    this.shape = shape;
    this.gate = gate;
  }

  @inline
  mayFind(top: FitNode | null): bool {
    return top !== null && i32x4.all_true(f32x4.ge(top.most, this.wanted)) && (top.groupsBelow & this.group) !== 0;
  }

  @inline
  isBetter(node: FitNode): bool {
    const best = this.best;
    return best === null || node.precedes(best);
  }

  /** Whether the agent has room, which is no sign that the gate admits it. */
  @inline
  mayTake(node: FitNode): bool {
    return i32x4.all_true(f32x4.ge(node.free, this.wanted)) && node.agent.accepts(changetype<Shape>(this.shape));
  }

  /** Goes through a subtree in order. Returns true once nothing later can be better. */
  search(top: FitNode): bool {
    for (let node = top; ; node = changetype<FitNode>(node.right)) {
      if (this.mayFind(node.left) && this.search(changetype<FitNode>(node.left))) return true;
      if (!this.isBetter(node) || this.consider(node)) return true;
      if (!this.mayFind(node.right)) break;
    }
    return false;
  }

  @inline
  consider(node: FitNode): bool {
    const gate = this.gate;
    if (!this.mayTake(node) || (gate !== null && !gate.admits(node.agent, this.shape!))) return false;
    this.best = node;
    return true;
  }
}

/** Agents by score: a treap in which each node knows the most that is free below it. */
export class FitTree {
  root: FitNode | null = null;
  first: FitNode | null = null;

  add(node: FitNode): void {
    const first = this.first;
    if (first === null || node.precedes(first)) this.first = node;
    this.root = insert(this.root, node);
  }

  remove(node: FitNode): void {
    this.root = remove(this.root!, node);
    if (node === this.first) {
      let first = this.root;
      while (first !== null && first.left !== null) first = first.left;
      this.first = first;
    }
    pool.give(node);
  }

  /** Call when there are new constraints. */
  regroup(): void {
    regroup(this.root);
  }
}

function insert(top: FitNode | null, node: FitNode): FitNode {
  if (top === null) return node;
  if (node.outranks(top)) {
    split(top, node);
    return node.sumUp();
  }
  top.absorb(node);
  if (node.precedes(top)) top.left = insert(top.left, node);
  else top.right = insert(top.right, node);
  return top;
}

/** Makes the parts of the tree before and after `at` its children. */
function split(top: FitNode | null, at: FitNode): void {
  if (top === null) {
    at.left = at.right = null;
  } else if (top.precedes(at)) {
    split(top.right, at);
    top.right = at.left;
    at.left = top.sumUp();
  } else {
    split(top.left, at);
    top.left = at.right;
    at.right = top.sumUp();
  }
}

function remove(top: FitNode, node: FitNode): FitNode | null {
  if (top === node) return merge(node.left, node.right);
  if (node.precedes(top)) top.left = remove(changetype<FitNode>(top.left), node);
  else top.right = remove(changetype<FitNode>(top.right), node);
  return top.sumUp();
}

function merge(left: FitNode | null, right: FitNode | null): FitNode | null {
  if (left === null) return right;
  if (right === null) return left;
  if (left.outranks(right)) {
    left.absorb(right);
    left.right = merge(left.right, right);
    return left;
  }
  right.absorb(left);
  right.left = merge(left, right.left);
  return right;
}

function regroup(top: FitNode | null): void {
  if (top === null) return;
  regroup(top.left);
  regroup(top.right);
  top.groups = top.agent.attributes.admitterGroups;
  top.sumUp();
}
