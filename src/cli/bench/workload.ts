export interface Size {
  agents: number;
  roles: number;
}

export interface Decision {
  id: number;
  agentId: string;
}

/** A loaded engine, with more demand than its cluster can meet. */
export interface Workload<T extends Decision> {
  cycle(): Promise<T[]>;
  /** Who got it. */
  ownerOf(decision: T): string;
  giveBack(decision: T): Promise<unknown>;
  /** Empties the cluster and restores the demand, given all that is held. */
  reset(held: readonly T[]): Promise<void>;
  close(): Promise<void>;
}
