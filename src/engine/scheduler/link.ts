import type { EngineClock } from "../common/clock.js";
import { COMMON_INHERITANCE, type Inheritance, claimed, copied, shared } from "../common/fork.js";
import { KernelLink } from "../common/link.js";
import type { Warning } from "../common/warning.js";
import type { FairlotError } from "../errors.js";
import type { Rejection } from "../generated/scheduler.js";
import type { Channel } from "../kernel/channel.js";
import { Slots } from "../kernel/slots.js";
import { SettingsInForce } from "./in-force.js";
import { explainRejection } from "./rejections.js";
import type { Vocabulary } from "./vocabulary.js";

export class SchedulerLink extends KernelLink {
  readonly applications = new Slots();
  /** As of the latest result that has been read, which is what a snapshot needs. */
  inForce = new SettingsInForce();
  readonly warned = new Set<string>();

  constructor(
    channel: Channel,
    clock: EngineClock,
    readonly onWarning: (warning: Warning) => void,
    readonly vocabulary: Vocabulary,
  ) {
    super(channel, clock);
  }

  explainRejection(rejection: Rejection, command: object): FairlotError {
    return explainRejection(rejection, command, this.vocabulary);
  }

  warnOnce(warning: Warning): void {
    if (this.warned.has(warning.code)) return;
    this.warned.add(warning.code);
    this.onWarning(warning);
  }
}

export const INHERITANCE: Inheritance<SchedulerLink> = {
  ...COMMON_INHERITANCE,
  applications: claimed,
  inForce: shared,
  vocabulary: shared,
  warned: copied((codes) => new Set(codes)),
};
