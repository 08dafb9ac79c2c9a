import type { Resources } from "fairlot";

export interface Machines {
  count: number;
  resources: string;
}

/** Like jobs from one user. */
export interface Load {
  queue: string;
  user: string;
  /** Of each container. */
  resources: string;
  containers: number;
  gang: boolean;
  /** Averages: each job runs, and each gap lasts, between half and one and a half times as long. */
  runMinutes: number;
  /** 0 for a single job. */
  everyMinutes: number;
}

export interface Scenario {
  title: string;
  /** What to look for, and to try. */
  hint: string;
  machines: Machines;
  /** The scheduler's settings, in YAML. */
  settings: string;
  loads: Load[];
}

export interface WaitingJob {
  id: string;
  queue: string;
  user: string;
  waitSeconds: number;
  /** Its first reason. */
  code: string;
  message: string;
}

export interface LeafSample {
  path: string;
  used: Resources;
  guarantee: Resources;
  longestWaitSeconds: number;
}

/** The cluster at one moment. */
export interface Sample {
  seconds: number;
  total: Resources;
  leaves: LeafSample[];
  /** How many jobs wait, by their first reason's code. */
  reasons: Map<string, number>;
}
