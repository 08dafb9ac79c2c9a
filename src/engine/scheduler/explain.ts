// The kernel's findings, as reasons.
import { mostAgentsFirst } from "../common/reasons.js";
import * as wire from "../generated/scheduler.js";
import type { Outcome } from "../kernel/channel.js";
import { toUnits } from "../kernel/codec.js";
import { checkApplicationId } from "./applications.js";
import type { SchedulerLink } from "./link.js";
import { REASONS, type ReasonData, phrasesOf } from "./reasons.js";
import type { WaitReason } from "./types.js";
import type { Vocabulary } from "./vocabulary.js";

function toReason(finding: wire.Finding, user: string, vocabulary: Vocabulary): WaitReason {
  const [code, fields, describe] = REASONS[finding.wait as keyof typeof REASONS];
  const scaled = finding.resource === undefined ? Number : toUnits;
  const bound = scaled(finding.bound);
  const known = {
    ...finding,
    ...{ user, used: scaled(finding.used), wanted: scaled(finding.wanted) },
    ...{ limit: bound, available: bound, seconds: bound === Infinity ? undefined : bound },
  };
  const entries = (["agents", "askId", "resource", ...fields] as const).map((field) => [field, known[field]]);
  const data = Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as ReasonData;
  return { code, message: describe(phrasesOf(data, vocabulary)), ...data };
}

export function toReasons(link: SchedulerLink, { user, findings }: wire.ExplainResult): WaitReason[] {
  return findings.map((finding) => toReason(finding, user, link.vocabulary)).sort(mostAgentsFirst);
}

export function explain(link: SchedulerLink, id: unknown): Outcome<WaitReason[]> {
  return wire.explain(link, { applicationId: checkApplicationId(id), now: link.clock.now() }, (result) =>
    toReasons(link, result),
  );
}
