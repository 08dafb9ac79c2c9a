// Where Node itself resolves the modules. Piscina starts its threads from its own files, which a bundle lacks.
import type * as piscina from "piscina";
import type { StartThread } from "./thread.js";

export const startThread: StartThread = async ({ source, onEnd }) => {
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const { Piscina } = require("piscina") as typeof piscina;
  const pool = new Piscina({
    filename: require.resolve("./piscina-entry.cjs"),
    workerData: source,
    minThreads: 1,
    maxThreads: 1,
    idleTimeout: Infinity,
    // Otherwise the thread would block to wait for another task.
    atomics: "disabled",
    // The program's own flags, such as --input-type, would be applied to the worker's file.
    execArgv: [],
    recordTiming: false,
  });
  pool.on("error", onEnd);
  pool.threads[0]?.on("exit", () => onEnd(new Error("its worker thread died")));
  return Promise.resolve({
    run: (task, transferList = []) => pool.run(task, { transferList: transferList as never }),
    stop: () => pool.destroy(),
  });
};
