// A second entry of the kernel, for tests and benchmarks. It runs the resource arithmetic on its own.
import { MutableBundle } from "../../assembly/resources/mutable-bundle";
import { Quantities } from "../../assembly/resources/quantities";
import { beginResults, readBundle, readQuantities, writeBundle } from "../../assembly/wire/codec";
import { input, output } from "../../assembly/wire/words";

const result = new MutableBundle();
const limits = new Quantities();

/** Each of these runs on a batch of operand pairs, and returns the number of words in its results. */
export function contains(): i32 {
  for (beginResults(); input.hasCommand();) output.flag(readBundle().contains(readBundle()));
  return output.length;
}

export function combine(): i32 {
  for (beginResults(); input.hasCommand();) {
    const first = readBundle();
    const second = readBundle();
    output.flag(first.contains(second));
    result.copy(first);
    result.add(second);
    writeBundle(result);
    result.copy(first);
    result.subtract(second);
    writeBundle(result);
  }
  return output.length;
}

export function shrink(): i32 {
  for (beginResults(); input.hasCommand();) {
    result.copy(readBundle());
    limits.clearLimits();
    result.shrink(readQuantities(limits));
    writeBundle(result);
  }
  return output.length;
}
