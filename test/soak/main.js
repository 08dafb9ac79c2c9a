import { Option, program } from "commander";
import { ENGINES, MODES, soak } from "./soak.js";

function wholeNumber(text) {
  return Number.isSafeInteger(Number(text)) && Number(text) > 0 ? Number(text) : program.error(`${text} is no count`);
}

function print({ engine, mode, seconds, counts, early, late, grown }) {
  const done = Object.entries(counts).map(([name, count]) => `${count.toLocaleString("en")} ${name}`);
  console.log(`${engine}, ${mode}: ${done.join(", ")} in ${seconds.toFixed(0)} s`);
  for (const figure of Object.keys(early)) {
    const [before, after] = [early, late].map((memory) => `${Math.round(memory[figure] / 1024)} KiB`.padStart(10));
    console.log(`  ${figure.padEnd(12)} ${before} → ${after}${grown.includes(figure) ? "  has grown" : ""}`);
  }
}

const options = program
  .description("Checks that an engine's memory follows its live state, while names keep being new.")
  .option("--calls <count>", "for each engine and mode", wholeNumber, 10_000_000)
  .option("--early-calls <count>", "when to measure first (default: after a tenth)", wholeNumber)
  .option("--seed <number>", "of the calls", wholeNumber, 1)
  .addOption(new Option("--engine <name>", "only this one").choices(Object.keys(ENGINES)))
  .addOption(new Option("--mode <name>", "only this one").choices(MODES))
  .option("--json", "print a line of JSON for each run")
  .parse()
  .opts();

const { calls, earlyCalls = calls / 10, seed } = options;
for (const engine of options.engine ? [options.engine] : Object.keys(ENGINES)) {
  for (const mode of options.mode ? [options.mode] : MODES) {
    const start = performance.now();
    const outcome = await soak({ engine, mode, calls, earlyCalls, seed });
    const run = { engine, mode, seconds: (performance.now() - start) / 1000, ...outcome };
    if (options.json) console.log(JSON.stringify(run));
    else print(run);
    if (run.grown.length > 0) process.exitCode = 1;
  }
}
