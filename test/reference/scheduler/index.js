// The model under the package's name for a scheduler, for checks that take either.
import { ReferenceScheduler } from "./scheduler.js";

export const createSchedulerSync = (options) => new ReferenceScheduler(options);
