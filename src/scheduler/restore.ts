// Rebuilds a scheduler from the state that snapshot.ts stored. Limits are not checked again, since they may have changed.
import {
  checkBetween,
  checkBoolean,
  checkFinite,
  checkId,
  checkList,
  checkRecord,
  isRecord,
  mismatch,
} from "../checks.js";
import { checkConstraints } from "../engine/constraints.js";
import { MAX_COUNT, Restorer, type Row, checkCount, rowsOf } from "../engine/restorer.js";
import { type Subject, expectOk } from "../engine/status.js";
import type { Outcome } from "../kernel/channel.js";
import { Counter } from "../kernel/protocol.js";
import { ContainerFlag, MAX_PATTERNS, QueueOp } from "../kernel/queue-protocol.js";
import { bundleOf } from "../resources/resources.js";
import { addAgent } from "./agents.js";
import { checkApplicationId } from "./applications.js";
import { checkAsk, writeTerms } from "./asks.js";
import { checkContainer, writeContainer } from "./containers.js";
import type { SchedulerLink } from "./link.js";
import { COUNTERS } from "./metrics.js";
import { checkPriority } from "./queue-checks.js";

/** Deeper than any settings that the checks accept. */
const MAX_SETTINGS_DEPTH = 600;

/** No setting can be null, so each null was an Infinity. */
export function reviveSettings(value: unknown, depth = 0): unknown {
  if (!isRecord(value) || depth > MAX_SETTINGS_DEPTH) return value ?? Infinity;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, reviveSettings(item, depth + 1)]));
}

function checkTime(what: string, value: unknown, never = Infinity): number {
  return value === null ? never : checkFinite(what, value);
}

function pick(row: Row, fields: readonly string[]): Row {
  return Object.fromEntries(fields.map((field) => [field, row[field]]));
}

export class SchedulerRestorer extends Restorer<SchedulerLink> {
  protected addAgent(row: Row): Outcome<void> {
    return addAgent(this.link, { ...pick(row, ["id", "attributes", "partition"]), resources: this.resourcesOf(row) });
  }

  protected restoreRest(content: Row): void {
    for (const row of rowsOf(content, "applications")) this.#restoreApplication(row);
    for (const row of rowsOf(content, "containers")) this.#restoreContainer(row);
    for (const row of rowsOf(content, "holds")) this.#restoreHold(row);
    this.#restoreHistory(
      checkRecord("its preemption", content.preemption),
      checkRecord("its workload", content.workload),
    );
    this.restoreCounters(content, COUNTERS);
  }

  #end(subject: Subject): void {
    const link = this.link;
    link.channel.commands.end();
    this.outcomes.push(link.channel.call((results) => expectOk(link, results, subject)));
  }

  #restoreApplication(row: Row): void {
    const link = this.link;
    const applicationId = checkApplicationId(row.id);
    const [queue, user] = [checkId("a queue", row.queue), checkId("a user", row.user)];
    const [isActive, priority] = [checkBoolean("active", row.active), checkPriority("priority", row.priority)];
    const lastContainerId = checkCount("lastContainerId", row.lastContainerId);
    this.countNext(Counter.ApplicationsSubmitted, "an application's serial", row.serial);
    const slot = link.applications.claim(applicationId);
    const writer = link.beginQueueOp(QueueOp.RestoreApplication).push(slot).flag(isActive);
    writer.push(link.item(queue)).push(link.item(user)).push(priority).push(lastContainerId);
    this.#end({ applicationId, queue });
    for (const ask of rowsOf(row, "asks")) this.#restoreAsk(applicationId, ask);
  }

  #restoreAsk(applicationId: string, row: Row): void {
    const link = this.link;
    const fields = [
      "id",
      "gpuShare",
      "count",
      "order",
      "partition",
      "constraints",
      "gang",
      "master",
      "relaxLocality",
      "prefer",
    ];
    const terms = checkAsk({ ...pick(row, fields), resources: this.resourcesOf(row) });
    terms.estimateMs = checkBetween("estimateMs", row.estimateMs ?? Infinity, 0, Infinity);
    const counts = ["opportunities", "retries", "borrowAttempts"].map((field) => checkCount(field, row[field]));
    const waitingSince = checkFinite("waitingSince", row.waitingSince);
    const writer = link.beginQueueOp(QueueOp.RestoreAsk).push(link.applications.find(applicationId));
    writeTerms(link, terms);
    for (const word of [waitingSince, ...counts]) writer.push(word);
    this.#end({ applicationId });
  }

  #restoreContainer(row: Row): void {
    const flagOf = (field: string, flag: ContainerFlag): number => (checkBoolean(field, row[field]) ? flag : 0);
    const reserved = flagOf("reserved", ContainerFlag.Reserved);
    const flags = reserved | flagOf("borrowed", ContainerFlag.Borrowed) | flagOf("preempted", ContainerFlag.Preempted);
    const fields = pick(row, ["applicationId", "askId", "agentId", "gpuShare", "locality"]);
    const own = reserved ? {} : { id: checkCount("a container's id", row.id), gpuIndices: row.gpuIndices ?? null };
    const description = checkContainer({ ...fields, ...own, resources: this.resourcesOf(row) }, MAX_COUNT);
    const times = [
      checkFinite("startedAt", row.startedAt),
      checkTime("endsAt", row.endsAt),
      checkTime("markedAt", row.markedAt),
    ];
    this.reach(Counter.LastContainerId, description.subject.containerId);
    const writer = this.link.beginQueueOp(QueueOp.RestoreContainer);
    writeContainer(this.link, description);
    for (const word of [flags, ...times]) writer.push(word);
    this.#end(description.subject);
  }

  #restoreHold(row: Row): void {
    const link = this.link;
    const applicationId = checkApplicationId(row.applicationId);
    const [ask, overtaken] = [link.item(checkId("an askId", row.askId)), checkCount("overtaken", row.overtaken)];
    const hasWay = checkBoolean("hasWay", row.hasWay);
    const writer = link.beginQueueOp(QueueOp.RestoreHold).push(link.applications.find(applicationId));
    writer.push(ask).push(overtaken).flag(hasWay);
    this.#end({ applicationId });
  }

  #restoreHistory(preemption: Row, workload: Row): void {
    const link = this.link;
    const lastRoundAt = checkTime("lastRoundAt", preemption.lastRoundAt, -Infinity);
    const [hasNews, maturesAt] = [
      checkBoolean("hasNews", preemption.hasNews),
      checkTime("maturesAt", preemption.maturesAt),
    ];
    const promised = checkList("promised", preemption.promised, (id) => link.agents.find(checkId("an agent's id", id)));
    const [seen, period] = [
      checkCount("seenSinceWeighing", workload.seenSinceWeighing),
      checkCount("period", workload.period, 1),
    ];
    const patterns = rowsOf(workload, "patterns").map((row) => ({
      bundle: bundleOf(this.resourcesOf(row)),
      words: [
        link.symbols.selector(checkConstraints(row.constraints)).id,
        checkCount("seen", row.seen, 1),
        checkCount("weight", row.weight),
      ],
    }));
    if (patterns.length > MAX_PATTERNS) mismatch("the number of patterns", `${MAX_PATTERNS} at most`, patterns.length);
    const writer = link
      .beginQueueOp(QueueOp.RestoreHistory)
      .push(lastRoundAt)
      .flag(hasNews)
      .push(maturesAt)
      .list(promised);
    writer.push(seen).push(period).push(patterns.length);
    for (const { bundle, words } of patterns) {
      link.writeBundle(bundle);
      for (const word of words) writer.push(word);
    }
    writer.end();
    this.outcomes.push(link.channel.post());
  }
}
