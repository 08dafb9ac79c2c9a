import { Op } from "../src/engine/kernel/protocol";
import { QueueOp } from "../src/engine/kernel/queue-protocol";
import { defineAttributes, defineConstraints } from "./agents/attributes";
import { dispatchToScheduler } from "./capacity/commands/dispatch";
import { definePartition } from "./capacity/commands/configure";
import { measureMemory } from "./heap";
import { dispatchToAllocator } from "./offers/commands/dispatch";
import { defineRole } from "./offers/role";
import { runCombine, runContains, runShrink } from "./arithmetic";
import { forget, listSymbols } from "./sweep";
import { defineKind } from "./wire/codec";

/** An engine's first command configures one of the two policies, which then also gets the commands on agents. */
let isScheduler = false;

export function dispatch(op: Op): void {
  if (op > Op.Shrink) {
    if (op === Op.FirstQueueOp + QueueOp.Configure) isScheduler = true;
    return isScheduler ? dispatchToScheduler(op) : dispatchToAllocator(op);
  }
  // prettier-ignore
  switch (op) {
    case Op.DefineKind: return defineKind();
    case Op.DefineRole: return defineRole();
    case Op.DefineAttributes: return defineAttributes();
    case Op.DefineConstraints: return defineConstraints();
    case Op.DefinePartition: return definePartition();
    case Op.Forget: return forget();
    case Op.ListSymbols: return listSymbols();
    case Op.MeasureMemory: return measureMemory();
    case Op.Combine: return runCombine();
    case Op.Contains: return runContains();
    case Op.Shrink: return runShrink();
    default: unreachable();
  }
}
