/** An agent's attributes. */
export type AttributeMap = ReadonlyMap<string, string>;

/** Checked constraints. */
export interface AgentSelector {
  /** The constraints as JSON, which is equal for equal ones. */
  readonly json: string;
  admits(attributes: AttributeMap): boolean;
}
