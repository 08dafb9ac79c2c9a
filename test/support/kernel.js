// The kernel's own resource arithmetic, which the package does not export.
import { readResources, writeBundle, writeQuantities } from "../../dist/engine/kernel/codec.js";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { Op } from "../../dist/engine/kernel/protocol.js";
import { Symbols } from "../../dist/engine/kernel/symbols.js";
import { bundleOf, quantitiesFrom } from "../../dist/engine/resources/resources.js";

/** Each method takes a list of operand pairs, and runs them as one batch. */
export class KernelArithmetic {
  #channel = new DirectChannel();
  #symbols = new Symbols(this.#channel);

  contains(pairs) {
    return this.#run(Op.Contains, pairs, (results) => results.flag());
  }

  combine(pairs) {
    return this.#run(Op.Combine, pairs, (results) => ({
      contains: results.flag(),
      sum: readResources(results, this.#symbols),
      difference: readResources(results, this.#symbols),
    }));
  }

  shrink(pairs) {
    return this.#run(Op.Shrink, pairs, (results) => readResources(results, this.#symbols));
  }

  #run(op, pairs, read) {
    const writer = this.#channel.commands;
    for (const [first, second] of pairs) {
      writeBundle(writer.begin(op), this.#symbols, bundleOf(first));
      if (op === Op.Shrink) writeQuantities(writer, this.#symbols, quantitiesFrom("limits", second));
      else writeBundle(writer, this.#symbols, bundleOf(second));
      writer.end();
    }
    return this.#channel.call((results) => pairs.map(() => read(results)));
  }
}
