import { readTrace } from "fairlot/simulate";
import { scratchFile } from "./scratch.js";

/** The jobs and the summary of a file with this content. Its name tells nothing of its format. */
export async function read(content, options) {
  const trace = readTrace(scratchFile("trace", content), options);
  const jobs = [];
  for await (const job of trace) jobs.push(job);
  return { jobs, summary: await trace.summary() };
}

/** The message of its refusal, from the line on. */
export async function refusal(content, options) {
  const error = await read(content, options).then(
    () => new Error("it was accepted"),
    (each) => each,
  );
  if (error.code !== "INVALID_FILE") throw error;
  return error.message.replace(/^.*?trace:\s?/, "");
}

export function lines(...texts) {
  return `${texts.join("\n")}\n`;
}

export function swfRow({ job = 1, submit = 0, run = 10, allocated = 1, requested = -1, estimate = -1, ...rest }) {
  const { user = -1, queue = -1 } = rest;
  return [job, submit, 5, run, allocated, -1, -1, requested, estimate, -1, 1, user, 1, -1, queue, -1, -1, -1].join(" ");
}
