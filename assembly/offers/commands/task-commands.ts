import { NONE, Status } from "../../../src/engine/kernel/protocol";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { answer, answerInsufficient } from "../../wire/answers";
import { readBundle } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { end, losses, openTask, tasks } from "../holdings";
import { findFree, hold } from "../ledger";
import { roles } from "../role";
import { knownAgent, knownFramework } from "./look-ups";

const wanted = new MutableBundle();
const besideTasks = new MutableBundle();

export function release(): void {
  const task = tasks.find(input.int());
  output.int(task === null ? NONE : task.task);
  if (task !== null) end(task);
}

/** A restored task need not fit, since its agent may have shrunk. */
export function adopt(mustFit: bool): void {
  const slot = input.int();
  const framework = knownFramework(input.int());
  if (framework === null) return;
  const role = roles.get(input.int());
  const agent = knownAgent(input.int());
  if (agent === null) return;
  readBundle(wanted);
  if (tasks.find(slot) !== null) return answer(Status.DuplicateId);
  if (mustFit && !agent.free.contains(wanted)) {
    findFree(agent, besideTasks, false);
    if (!besideTasks.contains(wanted)) return answerInsufficient(wanted, besideTasks);
    losses.takeFromAgent(agent, false);
  }
  losses.report();
  hold(openTask(slot, agent, framework.join(role), FrozenBundle.of(wanted)));
}
