// What piscina loads in its thread. As CommonJS, it spares the thread the start of the ES module loader.
const { workerData } = process.getBuiltinModule("node:worker_threads") as { workerData: string };
const { runInThisContext } = process.getBuiltinModule("node:vm");

export = runInThisContext(`${workerData};program.default`, { filename: "fairlot-thread.js" }) as unknown;
