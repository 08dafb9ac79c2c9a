import type { Container, WaitReason, WaitReasonCode } from "./types.js";

export interface ForeseenStart {
  /** By the engine's clock: when it next gets containers. If it runs and wants no more, when the oldest started. */
  startsAt: number;
  /** Of the containers that it gets then, each agent once. */
  agentIds: string[];
  /** The containers that would be killed for it. Some may have yet to start themselves. */
  preempts: Container[];
  reasons?: undefined;
}

export interface ForecastReason extends Omit<WaitReason, "code"> {
  code: WaitReasonCode | "NO_ESTIMATE" | "TOO_FAR_AHEAD" | "NOTHING_WANTED";
}

export interface NoForeseenStart {
  /** The figures are those of the last moment that could be foreseen. */
  reasons: ForecastReason[];
  startsAt?: undefined;
  agentIds?: undefined;
  preempts?: undefined;
}

export type Forecast = ForeseenStart | NoForeseenStart;
