// Rebuilds a scheduler from the state that snapshot.ts stored. Limits are not checked again, since they may have changed.
import {
  checkBetween,
  checkBoolean,
  checkFinite,
  checkId,
  checkChoice,
  checkRecord,
  checkWholeBetween,
  isRecord,
  mismatch,
} from "../checks.js";
import { checkConstraints } from "../common/constraints.js";
import { MAX_COUNT, Restorer, type Row, checkCount, checkTime, rowsOf } from "../common/restorer.js";
import { type Subject, expectOk } from "../common/status.js";
import type { Outcome } from "../kernel/channel.js";
import { Counter, NONE } from "../kernel/protocol.js";
import { ContainerFlag, MAX_PATTERNS, QueueOp } from "../kernel/queue-protocol.js";
import type { WordWriter } from "../kernel/words.js";
import { bundleOf } from "../resources/resources.js";
import { addAgent } from "./agents.js";
import { checkApplicationId } from "./applications.js";
import { checkAsk, writeTerms } from "./asks.js";
import { checkContainer, writeContainer } from "./containers.js";
import type { SchedulerLink } from "./link.js";
import { COUNTERS } from "./metrics.js";
import { checkPriority } from "./queue-checks.js";
import { checkAskName, restorePartition } from "./restore-partition.js";
import { YIELDS } from "./snapshot.js";

/** A second that is doubled this often is longer than any clock runs. */
const MAX_LIFTINGS = 1100;
/** Deeper than any settings that the checks accept. */
const MAX_SETTINGS_DEPTH = 600;

/** No setting can be null, so each null was an Infinity. */
export function reviveSettings(value: unknown, depth = 0): unknown {
  if (!isRecord(value) || depth > MAX_SETTINGS_DEPTH) return value ?? Infinity;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, reviveSettings(item, depth + 1)]));
}

function pick(row: Row, fields: readonly string[]): Row {
  return Object.fromEntries(fields.map((field) => [field, row[field]]));
}

export class SchedulerRestorer extends Restorer<SchedulerLink> {
  protected addAgent(row: Row): Outcome<void> {
    return addAgent(this.link, { ...pick(row, ["id", "attributes", "partition"]), resources: this.resourcesOf(row) });
  }

  protected restoreRest(content: Row): void {
    const isHeartbeat = checkChoice("decidedBy", content.decidedBy, ["schedule", "heartbeat"]) === "heartbeat";
    const steppedAt = checkTime("steppedAt", content.steppedAt, -Infinity);
    this.#post(this.link.beginQueueOp(QueueOp.RestoreDriver).flag(isHeartbeat).push(steppedAt));
    for (const row of rowsOf(content, "applications")) this.#restoreApplication(row);
    for (const row of rowsOf(content, "containers")) this.#restoreContainer(row);
    for (const row of rowsOf(content, "partitions")) restorePartition(this.link, row, (subject) => this.#end(subject));
    this.#restoreHistory(content);
    this.restoreCounters(content, COUNTERS);
  }

  #post(writer: WordWriter): void {
    writer.end();
    this.outcomes.push(this.link.channel.post());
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
    const [lastTurn, servedAt] = [checkFinite("lastTurn", row.lastTurn), checkFinite("servedAt", row.servedAt)];
    this.countNext(Counter.ApplicationsSubmitted, "an application's serial", row.serial);
    const slot = link.applications.claim(applicationId);
    const writer = link.beginQueueOp(QueueOp.RestoreApplication).push(slot).flag(isActive);
    writer.push(link.item(queue)).push(link.item(user)).push(priority).push(lastTurn).push(servedAt);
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
    const waiting = [
      checkFinite("waitingSince", row.waitingSince),
      checkTime("heldSince", row.heldSince),
      checkTime("endlessBefore", row.endlessBefore, -Infinity),
      checkWholeBetween("liftings", row.liftings, 0, MAX_LIFTINGS),
      YIELDS.indexOf(checkChoice("yielded", row.yielded, YIELDS)),
    ];
    const writer = link.beginQueueOp(QueueOp.RestoreAsk).push(link.applications.find(applicationId));
    writeTerms(link, terms);
    for (const word of [...waiting, ...counts]) writer.push(word);
    this.#end({ applicationId });
  }

  #restoreContainer(row: Row): void {
    const flagOf = (field: string, flag: ContainerFlag): number => (checkBoolean(field, row[field]) ? flag : 0);
    const reserved = flagOf("reserved", ContainerFlag.Reserved);
    const flags =
      reserved |
      flagOf("borrowed", ContainerFlag.Borrowed) |
      flagOf("preempted", ContainerFlag.Preempted) |
      flagOf("bare", ContainerFlag.Bare);
    const fields = pick(row, ["applicationId", "askId", "agentId", "gpuShare", "locality"]);
    const own = reserved ? {} : { id: checkCount("a container's id", row.id), gpuIndices: row.gpuIndices ?? null };
    const description = checkContainer({ ...fields, ...own, resources: this.resourcesOf(row) }, MAX_COUNT);
    const times = [
      checkFinite("startedAt", row.startedAt),
      checkTime("endsAt", row.endsAt),
      checkTime("markedAt", row.markedAt),
    ];
    const beneficiary = row.for === undefined ? [NONE, NONE] : checkAskName(this.link, checkRecord("for", row.for));
    this.reach(Counter.LastContainerId, description.subject.containerId);
    const writer = this.link.beginQueueOp(QueueOp.RestoreContainer);
    writeContainer(this.link, description);
    for (const word of [flags, ...times, ...beneficiary]) writer.push(word);
    this.#end(description.subject);
  }

  #restoreHistory(content: Row): void {
    const link = this.link;
    const [preemption, workload] = [
      checkRecord("its preemption", content.preemption),
      checkRecord("its workload", content.workload),
    ];
    const times = [
      checkTime("lastRoundAt", preemption.lastRoundAt, -Infinity),
      Number(checkBoolean("hasNews", preemption.hasNews)),
      checkTime("maturesAt", preemption.maturesAt),
    ];
    const [seen, period] = [
      checkCount("seenSinceWeighing", workload.seenSinceWeighing),
      checkCount("period", workload.period, 1),
    ];
    const patterns = rowsOf(workload, "patterns").map((row) => ({
      bundle: bundleOf(this.resourcesOf(row)),
      words: [
        checkBetween("gpuThousandths", row.gpuThousandths, 0, Number.MAX_SAFE_INTEGER),
        link.symbols.selector(checkConstraints(row.constraints)).id,
        checkCount("seen", row.seen, 1),
        checkCount("weight", row.weight),
      ],
    }));
    if (patterns.length > MAX_PATTERNS) mismatch("the number of patterns", `${MAX_PATTERNS} at most`, patterns.length);
    const writer = link.beginQueueOp(QueueOp.RestoreHistory);
    for (const word of [...times, seen, period, patterns.length]) writer.push(word);
    for (const { bundle, words } of patterns) {
      link.writeBundle(bundle);
      for (const word of words) writer.push(word);
    }
    // The host that was told to kill may have gone with the first engine.
    this.#post(writer.flag(!this.isReplay));
  }
}
