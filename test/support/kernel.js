// The kernel's own resource arithmetic, which only a build with arithmetic.ts exports.
import { readFileSync } from "node:fs";
import { readResources, writeBundle, writeQuantities } from "../../dist/engine/kernel/codec.js";
import { Results } from "../../dist/engine/kernel/results.js";
import { Symbols } from "../../dist/engine/kernel/symbols.js";
import { WordWriter } from "../../dist/engine/kernel/words.js";
import { bundleOf, quantitiesFrom } from "../../dist/engine/resources/resources.js";

function fail() {
  throw new Error("a check of the kernel failed");
}

/** Each method takes a list of operand pairs, and runs them as one batch. */
export class KernelArithmetic {
  #definitions = new WordWriter();
  #operands = new WordWriter();
  #symbols = new Symbols({ definitions: this.#definitions });
  #exports;

  constructor(file = new URL("../../build/kernel.wasm", import.meta.url)) {
    const imports = { env: { abort: fail }, parts: { deliverPart: fail } };
    this.#exports = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(file)), imports).exports;
  }

  contains(pairs) {
    return this.#run("contains", pairs, (results) => results.flag());
  }

  combine(pairs) {
    return this.#run("combine", pairs, (results) => ({
      contains: results.flag(),
      sum: readResources(results, this.#symbols),
      difference: readResources(results, this.#symbols),
    }));
  }

  shrink(pairs) {
    return this.#run("shrink", pairs, (results) => readResources(results, this.#symbols));
  }

  #run(name, pairs, read) {
    for (const [first, second] of pairs) {
      writeBundle(this.#operands, this.#symbols, bundleOf(first));
      if (name === "shrink") writeQuantities(this.#operands, this.#symbols, quantitiesFrom("limits", second));
      else writeBundle(this.#operands, this.#symbols, bundleOf(second));
    }
    this.#send("run", this.#definitions);
    const results = this.#send(name, this.#operands);
    return pairs.map(() => read(results));
  }

  #send(name, writer) {
    const { memory, reserve, results, [name]: run } = this.#exports;
    const at = reserve(writer.length) / 8;
    writer.drainInto(new Float64Array(memory.buffer), at);
    const length = run();
    return new Results(new Float64Array(memory.buffer), results() / 8, length);
  }
}
