// FAIRLOT_TEST_MODEL holds the plain model to the promises, in the place of the kernel.
const isModel = Boolean(process.env.FAIRLOT_TEST_MODEL);

export const { createSchedulerSync } = await (isModel
  ? import("../../reference/scheduler/index.js")
  : import("fairlot"));
