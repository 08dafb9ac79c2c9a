// The pod lists of Alibaba's cluster-trace-gpu-v2023.
import type { Ask } from "../../index.js";
import type { Column } from "../table-header.js";
import { type TableTrace, amountIn, idIn, optionalAmountIn, textIn } from "./columns.js";

const MILLI = 1000;

export const openb: TableTrace = {
  matches: (names) => names.includes("numgpu") && names.includes("gpumilli"),

  rowReader(columns, metadata) {
    const need = (title: string): Column => columns.need(title, title.replace("_", ""));
    const [name, cpu, mem, gpus, part] = [
      need("name"),
      need("cpu_milli"),
      need("memory_mib"),
      need("num_gpu"),
      need("gpu_milli"),
    ];
    const [models, created, scheduled] = [
      columns.find("gpuspec"),
      columns.find("creationtime"),
      columns.find("scheduledtime"),
    ];
    const deleted = created && need("deletion_time");
    metadata.hasTimes = created !== undefined;
    return (row) => {
      const id = idIn(row, name);
      const [count, milli] = [amountIn(row, gpus), amountIn(row, part)];
      const isShare = count === 1 && milli > 0 && milli < MILLI;
      if (!Number.isInteger(count)) throw row.fault(gpus, `${count} is not a whole number`);
      if (count > 0 && !isShare && milli !== MILLI)
        throw row.fault(part, `${count} GPUs cannot have ${milli} thousandths each`);
      const resources = { cpus: amountIn(row, cpu) / MILLI, mem: amountIn(row, mem), gpus: isShare ? 0 : count };
      if (count + resources.cpus + resources.mem === 0) return { skipped: "no resources" };
      const ask: Ask = { resources: `cpus:${resources.cpus};mem:${resources.mem};gpus:${resources.gpus}` };
      if (isShare) ask.gpuShare = milli / MILLI;
      const allowed = textIn(row, models)
        ?.split("|")
        .map((model) => model.trim());
      if (allowed)
        ask.constraints = [...new Set(allowed)].sort().map((model) => [{ attribute: "model", equals: model }]);

      const submitSeconds = created ? amountIn(row, created) : 0;
      // A pod that was never scheduled is taken to want all of its lifetime.
      const durationSeconds = deleted
        ? amountIn(row, deleted) - (optionalAmountIn(row, scheduled) ?? submitSeconds)
        : 0;
      if (durationSeconds < 0) return { skipped: "deleted before it started" };
      return { id, submitSeconds, durationSeconds, asks: [ask] };
    };
  },
};
