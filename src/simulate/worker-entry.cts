// Piscina would `require` the worker's module, and Node 20 aborts the process if a thread is ended while it does that.
import type { WorkerReply, WorkerRequest } from "./worker.js" with { "resolution-mode": "import" };

export = async (request: WorkerRequest): Promise<WorkerReply> => (await import("./worker.js")).default(request);
