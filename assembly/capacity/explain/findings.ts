// The reasons that one `explain` has found so far.
import { NONE } from "../../../src/engine/kernel/protocol";
import { Wait } from "../../../src/engine/kernel/queue-protocol";
import { Quantities } from "../../resources/quantities";
import { output } from "../../wire/words";
import { Ask } from "../state/ask";
import { Partition } from "../state/partition";

export class Finding {
  agents: i32 = 0;
  queue: i32 = NONE;
  other: i32 = NONE;
  name: i32 = NONE;
  bound: f64 = 0;
  used: f64 = 0;
  wanted: f64 = 0;

  constructor(
    readonly wait: Wait,
    readonly ask: i32,
  ) {}

  setAmounts(name: i32, bound: Quantities, used: Quantities, wanted: Quantities): void {
    this.name = name;
    this.bound = bound.get(name);
    this.used = used.get(name);
    this.wanted = wanted.get(name);
  }
}

export const findings = new Array<Finding>(0);

export function reportFindings(user: i32): void {
  output.int(findings.length);
  for (let i = 0; i < findings.length; i++) {
    const finding = findings[i];
    output.ints(finding.wait, finding.ask, finding.agents);
    output.ints(finding.queue, user, finding.other);
    output.int(finding.name);
    output.number(finding.bound);
    output.number(finding.used);
    output.number(finding.wanted);
  }
  findings.length = 0;
}

export function noteForAll(wait: Wait, ask: Ask, partition: Partition): Finding {
  const finding = new Finding(wait, ask.id);
  finding.agents = partition.agents.length;
  finding.queue = ask.application.queue.path;
  findings.push(finding);
  return finding;
}

/** Counts one more agent for the ask's finding of that kind. */
export function noteForOne(wait: Wait, ask: Ask, name: i32 = NONE): Finding {
  let i = findings.length - 1;
  while (i >= 0 && findings[i].ask === ask.id && (findings[i].wait !== wait || findings[i].name !== name)) i--;
  if (i < 0 || findings[i].ask !== ask.id) i = findings.push(new Finding(wait, ask.id)) - 1;
  findings[i].name = name;
  findings[i].agents++;
  return findings[i];
}
