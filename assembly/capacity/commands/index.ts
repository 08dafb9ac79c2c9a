// A function for each command of protocol/scheduler.js.
export * from "./agent-commands";
export * from "./application-commands";
export * from "./configure";
export * from "./container-commands";
export * from "./decisions";
export * from "./dispatcher-commands";
export * from "./forecast-commands";
export * from "./plan-commands";
export * from "./reports";
export * from "./snapshot-commands";
